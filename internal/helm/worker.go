package helm

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const workerVariable = "CHARTMEND_HELM_WORKER"

// exitOutOfMemory is also how the Go runtime ends a process that it cannot give heap or stack.
const exitOutOfMemory = 2

// Requests and responses travel as gob, which unlike JSON tells an int64 from a float64.
type request struct {
	Release     Release // without its Chart
	Chart       assembly
	HasDefaults bool // gob does not tell an empty map from none
	Offline     bool
	MemoryLimit int64
}

type response struct {
	Rendered Rendered
	Broken   *ChartError
	Failure  string // any other error
}

func registerValueTypes() {
	for _, value := range []any{map[string]any{}, Values{}, []any{}, json.Number("")} {
		gob.Register(value)
	}
}

var canServe atomic.Bool

// ServeIfWorker must be the first call of main, and of TestMain where tests render.
// In a process that a Client has started, it answers requests and never returns.
func ServeIfWorker() {
	if os.Getenv(workerVariable) == "" {
		canServe.Store(true)
		return
	}
	signal.Ignore(os.Interrupt)                       // a terminal sends it to the parent too, which decides
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0))) // a busy template must not starve the other goroutines
	registerValueTypes()

	// Stdin is read during a render too, since its end means that the parent has died.
	requests := make(chan request)
	go func() {
		for in := gob.NewDecoder(os.Stdin); ; {
			var r request
			if in.Decode(&r) != nil {
				os.Exit(0)
			}
			requests <- r
		}
	}()
	out, e := gob.NewEncoder(os.Stdout), newEngine()
	for r := range requests {
		var answer response
		stop := limitMemory(r.MemoryLimit)
		if err := e.render(r, &answer.Rendered); err != nil && !errors.As(err, &answer.Broken) {
			answer.Failure = err.Error()
		}
		stop()
		if out.Encode(answer) != nil {
			os.Exit(0)
		}
	}
}

// limitMemory ends the process if it holds more than the limit before stop is called.
// The collector aims lower, so that garbage does not count.
func limitMemory(limit int64) (stop func()) {
	debug.SetMemoryLimit(limit / 4 * 3)
	done := make(chan struct{})
	go func() {
		sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
		for tick := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			metrics.Read(sample)
			if sample[0].Value.Uint64()-sample[1].Value.Uint64()-sample[2].Value.Uint64() > uint64(limit) {
				os.Exit(exitOutOfMemory)
			}
		}
	}()
	return func() { close(done) }
}
