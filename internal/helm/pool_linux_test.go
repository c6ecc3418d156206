package helm

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	loops     = `{{ range 1000000000000000 }}{{ end }}`
	allocates = `{{ $l := list }}{{ range 1000000000000000 }}{{ $l = append $l (repeat 1000000 "x") }}{{ end }}`
)

func runsValues(t *testing.T, options Options) *Client {
	t.Helper()
	options.Charts = shop(`{{ tpl .Values.t . }}`, nil).write(t)
	return client(t, options)
}

func running(template string) Release { return Release{Values: Values{"t": template}} }

// children lists the processes that this one has started and not yet waited for.
func children() (ids []string) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		ids = append(ids, strings.Fields(string(text))...)
	}
	return ids
}

func TestAChartThatLoopsIsStoppedAndOthersGoOn(t *testing.T) {
	c := runsValues(t, Options{Timeout: 2 * time.Second})
	_, err := render(t, c, running(loops))
	assert.Equal(t, &LimitError{Chart: "shop", Time: 2 * time.Second}, err)
	assert.Equal(t, "ok", text(t, c, running("ok")))
}

func TestAChartThatAllocatesIsStoppedAndOthersGoOn(t *testing.T) {
	c := runsValues(t, Options{MemoryLimit: 96 << 20})
	for _, template := range []string{allocates, `{{ tpl .Values.t . }}`} {
		_, err := render(t, c, running(template))
		assert.Equal(t, &LimitError{Chart: "shop", Memory: 96 << 20}, err)
	}
	assert.Equal(t, "ok", text(t, c, running(`{{ range 300 }}{{ $garbage := repeat 1000000 "x" }}{{ end }}ok`)))
}

func TestAWorkerIsKeptUntilClose(t *testing.T) {
	c := runsValues(t, Options{})
	text(t, c, running("a"))
	first := children()
	text(t, c, running("b"))
	assert.Len(t, first, 1)
	assert.Equal(t, first, children())
	c.Close()
	assert.Empty(t, children())
}

func TestNoChildOutlivesAnInterruptedRender(t *testing.T) {
	for _, want := range []error{context.Canceled, errClosed} {
		c := runsValues(t, Options{})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r, done := running(loops), make(chan error)
		r.Name, r.Chart = "web", local(t, c, "shop")
		go func() {
			_, err := c.Render(ctx, r)
			done <- err
		}()
		require.Eventually(t, func() bool { return len(children()) > 0 }, time.Minute, time.Millisecond)
		map[error]func(){context.Canceled: cancel, errClosed: c.Close}[want]()
		assert.ErrorIs(t, <-done, want)
		assert.Empty(t, children())
	}
}

// A parent that dies closes its end of the pipe, and does nothing else.
func TestABusyWorkerEndsWithItsPipe(t *testing.T) {
	chart := local(t, runsValues(t, Options{}), "shop")
	w, err := startWorker(t.Context())
	require.NoError(t, err)
	r := running(loops)
	r.Name = "web"
	require.NoError(t, w.requests.Encode(request{Release: r, Chart: assembly{Path: chart.real}, MemoryLimit: DefaultMemoryLimit}))
	require.NoError(t, w.stdin.Close())
	assert.NotErrorAs(t, w.cmd.Wait(), new(*exec.ExitError))
}
