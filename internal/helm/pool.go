package helm

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
)

// A pool starts workers on demand and keeps them. A goroutine cannot be stopped,
// and a template can loop or allocate for ever, so a worker is a process.
type pool struct {
	options Options
	slots   chan struct{}
	open    context.Context
	cancel  context.CancelFunc

	mu   sync.Mutex
	idle []*worker
}

func newPool(options Options) *pool {
	p := &pool{options: options, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
	p.open, p.cancel = context.WithCancel(context.Background())
	return p
}

var errClosed = errors.New("the Helm client is closed")

// ask has a worker answer one request. The time limit starts when it is the request's turn.
func (p *pool) ask(ctx context.Context, r request) (*response, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-p.open.Done():
		return nil, errClosed
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w, err := p.take()
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, p.options.Timeout)
	defer cancel()
	spare := context.AfterFunc(limited, w.kill)
	r.Offline, r.MemoryLimit = p.options.Offline, p.options.MemoryLimit
	var answer response
	if err = w.requests.Encode(r); err == nil {
		err = w.responses.Decode(&answer)
	}
	if spare() && err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, w)
		return &answer, nil
	}

	switch state := w.end(); {
	case ctx.Err() != nil:
		p.endIdle()
		return nil, ctx.Err()
	case p.open.Err() != nil:
		return nil, errClosed
	case limited.Err() != nil:
		return nil, &LimitError{Time: p.options.Timeout}
	case state.ExitCode() == exitOutOfMemory:
		return nil, &LimitError{Memory: p.options.MemoryLimit}
	default:
		return nil, fmt.Errorf("the worker ended (%s): %w", state, err)
	}
}

// take prefers the worker that was used last, which is likeliest to have the chart loaded.
func (p *pool) take() (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	return startWorker(p.open)
}

func (p *pool) endIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		w.end()
	}
	p.idle = nil
}

// close kills the busy workers, and takes every slot to wait for their callers.
func (p *pool) close() {
	p.cancel()
	for range cap(p.slots) {
		p.slots <- struct{}{}
	}
	p.endIdle()
	for range cap(p.slots) {
		<-p.slots
	}
}

type worker struct {
	cmd       *exec.Cmd
	stdin     io.Closer
	requests  *gob.Encoder
	responses *gob.Decoder
}

func startWorker(ctx context.Context) (*worker, error) {
	if !canServe.Load() { // the child would be a second run of this program
		return nil, errors.New("this program does not call helm.ServeIfWorker")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	registerValueTypes()
	cmd := exec.CommandContext(ctx, self) // its stderr is discarded, since Helm's warnings quote values
	cmd.Env = append(os.Environ(), workerVariable+"=1")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &worker{cmd, in, gob.NewEncoder(in), gob.NewDecoder(out)}, cmd.Start()
}

func (w *worker) kill() { _ = w.cmd.Process.Kill() } // it may have ended already

func (w *worker) end() *os.ProcessState {
	w.kill()
	_ = w.cmd.Wait() // the state says how it ended
	return w.cmd.ProcessState
}
