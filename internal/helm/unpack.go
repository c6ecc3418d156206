package helm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// Unpack writes a chart into a new folder, with the dependencies that its charts/ lacks, for the helm program.
func (c *Client) Unpack(ctx context.Context, chart *Chart, dest string) error {
	parts, err := c.assemble(ctx, chart, nil)
	if err != nil {
		return err
	}
	return parts.write(dest)
}

func (a assembly) write(dest string) error {
	loaded, err := load(a.Path, a.Without)
	if err != nil {
		return err
	}
	for _, f := range loaded.Raw { // Helm's loader refuses a name that leaves the chart
		path := filepath.Join(dest, filepath.FromSlash(f.Name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.Data, 0o600); err != nil {
			return err
		}
	}
	for i, part := range a.Added {
		if err := part.write(filepath.Join(dest, "charts", fmt.Sprint("dependency-", i))); err != nil {
			return err
		}
	}
	return nil
}
