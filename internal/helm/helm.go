// Package helm finds charts and renders them. Helm's engine is linked in, and runs in
// worker processes under a time and a memory limit. The helm program only pulls.
package helm

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// The limits of one render, unless Options say otherwise. A pull has the same time.
const (
	DefaultTimeout     = time.Minute
	DefaultMemoryLimit = 1 << 30
)

// maxPulls is higher than the number of cores, since a pull mostly waits.
const maxPulls = 8

// Options say where charts come from. The zero Options pull into the user's cache.
type Options struct {
	Charts      string        // a folder of charts to use instead of pulling them
	Offline     bool          // use that folder and the cache only, and follow no URL in a values schema
	Cache       string        // where pulled charts are kept
	Timeout     time.Duration // for each render and each pull
	MemoryLimit int64         // in bytes, for each worker
}

// A Client is safe for concurrent use. It bounds how many processes run at once,
// and pulls and reads each chart only once.
type Client struct {
	options Options
	local   []*Chart
	workers *pool

	pulls        chan struct{}
	pulled       once[Ref, *Chart]
	opened       once[string, *Chart]
	updated      once[string, struct{}]
	repositories once[struct{}, map[string]string]
	silent       sync.Map // the hosts that have timed out
}

// New returns a client, which must be closed. It fails if the folder of charts cannot be read.
func New(options Options) (*Client, error) {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.MemoryLimit = cmp.Or(options.MemoryLimit, DefaultMemoryLimit)
	options.Cache = cmp.Or(options.Cache, defaultCache())
	c := &Client{options: options, pulls: make(chan struct{}, maxPulls)}
	if options.Charts != "" {
		var err error
		if c.local, err = findCharts(options.Charts); err != nil {
			return nil, err
		}
	}
	c.workers = newPool(options)
	return c, nil
}

// Close ends every worker, and waits until they are gone.
func (c *Client) Close() { c.workers.close() }

// defaultCache is empty for a user with no home.
func defaultCache() string {
	if dir := os.Getenv("CHARTMEND_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "chartmend")
}

// A once computes each key's value one time. Other callers wait for it.
type once[K comparable, V any] struct{ results sync.Map }

func (o *once[K, V]) do(key K, compute func() (V, error)) (V, error) {
	result, _ := o.results.LoadOrStore(key, sync.OnceValues(compute))
	value, err := result.(func() (V, error))()
	if errors.Is(err, context.Canceled) { // that says nothing of the key
		o.results.Delete(key)
	}
	return value, err
}
