package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// rangeLifetime is how long the chart that a range of versions gave is used again.
const rangeLifetime = time.Hour

// A Ref names a chart in a chart repository or an OCI registry.
type Ref struct {
	Repository string // an http, https or oci URL, without the chart's name
	Name       string
	Version    string // or a range of them; empty for the newest
	Digest     string // of an OCI artifact; it wins over Version
	PlainHTTP  bool   // the registry has no TLS
}

func (r Ref) String() string {
	return strings.TrimSpace(r.Name + " " + cmp.Or(r.Version, r.Digest))
}

// Find returns the chart from the folder of charts, from the cache or else from its repository.
// A pull that fails gives a *NoVersionError or a *PullError. Any other error but a
// *ChartError means that no pull was tried.
func (c *Client) Find(ctx context.Context, ref Ref) (*Chart, error) {
	chart, others := c.Local(ref.Name, ref.Version)
	if chart != nil {
		return chart, nil
	}
	chart, err := c.pulled.do(ref, func() (*Chart, error) { return c.fetch(ctx, ref) })
	if err != nil && len(others) > 0 {
		err = fmt.Errorf("%w; %s has only version %s", err, c.options.Charts, strings.Join(others, ", "))
	}
	return chart, err
}

func (c *Client) fetch(ctx context.Context, ref Ref) (*Chart, error) {
	address, err := url.Parse(strings.TrimSuffix(ref.Repository, "/"))
	if err != nil || address.Host == "" || !slices.Contains([]string{"http", "https", "oci"}, address.Scheme) {
		return nil, fmt.Errorf("the repository of chart %s is not an http, https or oci URL", ref)
	}
	address.User = nil // it would be on Helm's command line
	ref.Repository = address.String()
	if c.options.Cache == "" {
		return nil, fmt.Errorf("there is no folder to keep chart %s in; set CHARTMEND_CACHE", ref)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q", []string{ref.Repository, ref.Name, ref.Version, ref.Digest}))
	cached := filepath.Join(c.options.Cache, "charts", fmt.Sprintf("%x.tgz", key[:16]))
	if info, err := os.Stat(cached); err == nil {
		if c.options.Offline || ref.Digest != "" || isExact(ref.Version) || time.Since(info.ModTime()) < rangeLifetime {
			if chart, err := open(cached); err == nil { // a damaged one is pulled again
				return chart, nil
			}
		}
	}
	if c.options.Offline {
		return nil, fmt.Errorf("chart %s is not on this machine, and --offline pulls nothing", ref)
	}
	err = c.pull(ctx, ref, address.Host, cached)
	switch failed, exited := errors.AsType[*exitError](err); {
	case err == nil:
		return open(cached)
	case exited && failed.lacksVersion():
		return nil, &NoVersionError{ref}
	case exited || errors.Is(err, errTimeout):
		return nil, &PullError{ref, err}
	}
	return nil, fmt.Errorf("chart %s cannot be pulled: %w", ref, err)
}

// pull puts the chart's archive at dest, whole or not at all.
func (c *Client) pull(ctx context.Context, ref Ref, host, dest string) (err error) {
	select {
	case c.pulls <- struct{}{}:
		defer func() { <-c.pulls }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// Otherwise each chart of a server that hangs would take a timeout of its own.
	if earlier, ok := c.silent.Load(host); ok {
		return earlier.(error)
	}
	defer func() {
		if errors.Is(err, errTimeout) {
			c.silent.Store(host, err)
		}
	}()

	if err := os.MkdirAll(filepath.Dir(dest), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(dest), "pull-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	args, err := c.pullArgs(ctx, ref)
	if err != nil {
		return err
	}
	if _, err := c.run(ctx, slices.Concat([]string{"pull", "--destination=" + dir}, args)...); err != nil {
		return err
	}
	pulled, err := os.ReadDir(dir)
	if err != nil || len(pulled) != 1 {
		return errors.Join(err, errors.New("helm left no archive"))
	}
	return os.Rename(filepath.Join(dir, pulled[0].Name()), dest)
}

func (c *Client) pullArgs(ctx context.Context, ref Ref) ([]string, error) {
	var flags []string
	if ref.Digest == "" && ref.Version != "" {
		flags = append(flags, "--version="+ref.Version)
	}
	if strings.HasPrefix(ref.Repository, "oci:") {
		if ref.PlainHTTP {
			flags = append(flags, "--plain-http")
		}
		return append(flags, "--", strings.TrimSuffix(ref.Repository+"/"+ref.Name+"@"+ref.Digest, "@")), nil
	}
	// Helm uses the credentials of "helm repo add" only for a repository that it is
	// given by name. The index goes to our cache, so that the user's stays as it is.
	indexes := "--repository-cache=" + filepath.Join(c.options.Cache, "indexes")
	names, err := c.repositories.do(struct{}{}, func() (map[string]string, error) { return c.listRepositories(ctx), ctx.Err() })
	name, added := names[ref.Repository]
	if !added {
		// Helm would look for the archive's URL in the index of each added repository, and fail on one that our cache lacks.
		return append(flags, indexes, "--repository-config="+os.DevNull, "--repo="+ref.Repository, "--", ref.Name), err
	}
	_, err = c.updated.do(name, func() (struct{}, error) {
		_, err := c.run(ctx, "repo", "update", indexes, "--", name)
		return struct{}{}, err
	})
	return append(flags, indexes, "--", name+"/"+ref.Name), err
}

// listRepositories returns the names that the user has given to chart repositories, by URL.
func (c *Client) listRepositories(ctx context.Context) map[string]string {
	var list []struct{ Name, URL string }
	output, _ := c.run(ctx, "repo", "list", "--output=json") // Helm fails if there are none
	_ = json.Unmarshal(output, &list)
	names := map[string]string{}
	for _, repository := range list {
		names[strings.TrimSuffix(repository.URL, "/")] = repository.Name
	}
	return names
}

var errTimeout = errors.New("helm did not finish")

// run runs the helm on PATH.
func (c *Client) run(ctx context.Context, args ...string) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	cmd := exec.CommandContext(limited, "helm", args...)
	cmd.Env = append(os.Environ(), "HELM_DEBUG=false", "HELM_NO_PLUGINS=1")
	cmd.WaitDelay = time.Second // a credential helper may outlive Helm, and hold its stderr
	output, err := cmd.Output()
	switch failed, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return output, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("there is no helm on PATH")
	case limited.Err() != nil:
		return nil, fmt.Errorf("%w in %s", errTimeout, c.options.Timeout)
	case exited:
		return nil, &exitError{cmp.Or(string(failed.Stderr), failed.String())}
	}
	return nil, fmt.Errorf("helm: %w", err)
}
