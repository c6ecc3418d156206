package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// A Release is all that a render depends on.
type Release struct {
	Name, Namespace string
	Chart           *Chart
	Version         string // if set, it replaces the chart's own, as Flux does with 1.0.0+1

	// Numbers reach the templates with the Go type that they have here.
	Defaults Values // if not nil, they take the place of the chart's values.yaml
	Values   Values

	KubeVersion string   // by default, that of the built-in schemas
	APIVersions []string // exactly these, and none of Helm's defaults
	OwnCRDs     bool     // add the APIs of the chart's crds/, as a real install sees them

	Upgrade  bool   // render revision 2, with .Release.IsUpgrade
	Live     []byte // a YAML stream of the objects that lookup finds
	FindsAll bool   // lookup finds an empty object under any other name
	NoSchema bool   // do not check the values against the chart's schema
}

// Rendered is the engine's text, not parsed, with hooks among the rest. Each list is sorted
// by name, and leaves out NOTES.txt, partials, empty files and disabled subcharts.
type Rendered struct{ Templates, CRDs []File }

// A File is named as by Helm: chart/templates/x.yaml, or chart/charts/sub/crds/x.yaml.
type File struct {
	Name string
	Text []byte
}

// Render renders a release in a worker. Besides a *ChartError or a *LimitError,
// it can give any error of Find for a dependency that is not in charts/.
func (c *Client) Render(ctx context.Context, r Release) (*Rendered, error) {
	chart := r.Chart
	parts, err := c.assemble(ctx, chart, nil)
	if err != nil {
		return nil, err
	}
	r.Chart = nil
	answer, err := c.workers.ask(ctx, request{Release: r, Chart: parts, HasDefaults: r.Defaults != nil})
	if limit, ok := errors.AsType[*LimitError](err); ok {
		limit.Chart = chart.Name
		return nil, limit
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("rendering chart %s: %w", chart.Name, err)
	case answer.Broken != nil:
		return nil, answer.Broken
	case answer.Failure != "":
		return nil, errors.New(answer.Failure)
	}
	return &answer.Rendered, nil
}

// An assembly is a chart, and the charts that a worker adds to its charts/ in memory.
// "helm dependency build" would write into the user's repository.
type assembly struct {
	Path    string
	Without omitted
	Added   []assembly

	reads *Reads
}

func (c *Client) assemble(ctx context.Context, chart *Chart, dependents []*Chart) (assembly, error) {
	s := chart.summary()
	parts := assembly{Path: chart.real, Without: chart.without, reads: s.reads}
	if s.err != nil {
		return parts, s.err
	}
	if slices.ContainsFunc(dependents, func(other *Chart) bool { return other.real == chart.real }) {
		return parts, &ChartError{Message: fmt.Sprintf("chart %s depends on itself", chart.Name)}
	}
	for _, d := range s.missing {
		var sub *Chart
		var err error
		if dir, ok := folderOf(d, chart.Path); ok {
			sub, err = c.Open(dir)
		} else if d.Repository != "" {
			sub, err = c.Find(ctx, Ref{Repository: d.Repository, Name: d.Name, Version: d.Version})
		} else {
			err = &ChartError{Message: fmt.Sprintf("chart %s depends on %s, which is not in its charts/ folder and has no repository", chart.Name, d.Name)}
		}
		if err != nil {
			return parts, err
		}
		added, err := c.assemble(ctx, sub, append(dependents, chart))
		if err != nil {
			return parts, err
		}
		parts.Added = append(parts.Added, added)
	}
	return parts, nil
}
