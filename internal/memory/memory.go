// Package memory steers the garbage collector of the command, and ends a run that
// needs too much memory before the runtime does. Programs that import fn keep their own settings.
package memory

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// The runtime reserves 1.2 GiB of address space for itself, and the heap has gaps.
// These leave room for both under a cap of 3 GiB.
const (
	softLimit = 1100 << 20 // the collector works to stay under it
	maxLive   = 1000 << 20 // beyond it, that work would be all that a run does
)

// Manage is for main. GOGC in the environment replaces its pacing, and GOMEMLIMIT its limits.
func Manage() {
	unmapStartup()
	m := manager{paces: os.Getenv("GOGC") == ""}
	if os.Getenv("GOMEMLIMIT") == "" {
		m.maxLive, m.refuse = maxLive, refuse
	}
	m.steer()
}

// Each limit on the input holds alone. This one is for an input that is near several.
func refuse() {
	fmt.Fprintf(os.Stderr, "chartmend: memory limit: the run needs more than %d MiB; run on a part of the input at a time, or set GOMEMLIMIT\n", maxLive>>20)
	os.Exit(2)
}

var roomy atomic.Bool

// Relax lets the heap grow further between collections. It is for a repository, whose
// run makes much garbage of small objects, on a machine that is not a function's container.
func Relax() { roomy.Store(true) }

var ending struct {
	sync.Mutex
	writing bool
}

// BeginWriting lifts the limit, which must not leave output half written.
func BeginWriting() {
	ending.Lock()
	defer ending.Unlock()
	ending.writing = true
}

type manager struct {
	paces   bool
	maxLive uint64
	refuse  func() // nil for no limit
}

// steer lets the heap grow by a fixed amount plus half of what a collection
// must scan, which leaves out the input's text. It runs again after each
// collection, when an object that nothing refers to is freed.
func (m manager) steer() {
	const (
		headroom      = 2 << 20
		roomyHeadroom = 48 << 20
		first         = 250 // percent of the runtime's 4 MiB, so that a run on a small chart never collects

		// The first call after a collection may come late. Until then this bounds the heap.
		firstLimit = 20 << 20
	)
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(sample)
	live, scanned := sample[0].Value.Uint64(), sample[1].Value.Uint64()
	if m.refuse != nil && live > m.maxLive {
		ending.Lock()
		defer ending.Unlock()
		if !ending.writing {
			m.refuse()
		}
		return
	}
	if m.refuse != nil && m.paces && live == 0 {
		debug.SetMemoryLimit(firstLimit)
	} else if m.refuse != nil {
		debug.SetMemoryLimit(softLimit)
	}
	switch {
	case !m.paces:
	case roomy.Load():
		debug.SetGCPercent(int(100 + 100*roomyHeadroom/max(live, 4<<20)))
	case live == 0:
		debug.SetGCPercent(first)
	default:
		debug.SetGCPercent(max(10, int(100*(headroom+min(scanned, live)/2)/live)))
	}
	runtime.AddCleanup(new(*int), manager.steer, m)
}
