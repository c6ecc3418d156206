package render

import (
	"errors"
	"fmt"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/flux"
	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// A fault is an error that knows the status which it gives a unit.
type fault struct {
	source.Fault
	pointer    string // into the unit's definition, unless the fault has a file
	unloadable string // as in helm.ChartError
}

func broken(format string, args ...any) *fault {
	return &fault{Fault: source.Fault{Status: source.Broken, Reason: fmt.Sprintf(format, args...)}}
}

func notInspected(format string, args ...any) *fault {
	return &fault{Fault: source.Fault{Status: source.NotInspected, Reason: fmt.Sprintf(format, args...)}}
}

func (f *fault) next(remedy string) *fault {
	f.Remedy = remedy
	return f
}

// in gives the fault a real path.
func (f *fault) in(path string, line int) *fault {
	f.File, f.Line = path, max(line, 1)
	return f
}

func (f *fault) at(pointer string) *fault {
	f.pointer = pointer
	return f
}

// faultOf tells what the applier would fail on from what only keeps us from looking.
func faultOf(err error) *fault {
	if f, ok := errors.AsType[*fault](err); ok {
		return new(*f)
	}
	if spec, ok := errors.AsType[*flux.SpecError](err); ok {
		return broken("%s", spec.Cause).at(spec.Pointer).next("correct that, or remove it")
	}
	if refusal, ok := errors.AsType[*argocd.Error](err); ok {
		f := broken("%s", refusal.Cause).at(refusal.Pointer).next(refusal.Remedy)
		if refusal.Unknown {
			f.Status = source.NotInspected
		}
		return f
	}
	if syntax, ok := errors.AsType[*manifest.Error](err); ok {
		return broken("%s", syntax.Cause).in(syntax.File, syntax.Line)
	}
	if remote, ok := errors.AsType[*kustomize.RemoteError](err); ok {
		return notInspected("it uses %s, which is not fetched", remote.URL).in(remote.File, 1).next("copy that into the repository")
	}
	f := notInspected("%s", err)
	_, noVersion := errors.AsType[*helm.NoVersionError](err)
	chart, badChart := errors.AsType[*helm.ChartError](err)
	_, notPulled := errors.AsType[*helm.PullError](err)
	limit, stopped := errors.AsType[*helm.LimitError](err)
	switch {
	case noVersion:
		f.Status, f.Remedy = source.Broken, "correct the chart's name or version"
	case badChart:
		f.Status, f.Remedy, f.unloadable = source.Broken, "correct the release's values, or the chart", chart.Unloadable
	case notPulled:
		f.Failed, f.Remedy = true, "log in with helm, or give --charts DIR"
	case stopped && limit.Time == 0:
		f.Failed, f.Remedy = true, "look for a loop in its templates"
	case stopped:
		f.Failed, f.Remedy = true, "look for a loop in its templates, or raise --helm-timeout"
	}
	return f
}

// fail records why a unit is not rendered.
func (u *Unit) fail(err error) {
	f, t := faultOf(err), u.cluster.pass.Tree
	if f.unloadable != "" && (u.Release == nil || u.Release.source.path == "" || !within(t.top, files.RealPath(f.unloadable)) && !within(u.Release.source.path, f.unloadable)) {
		f.Status, f.Failed, f.Remedy = source.NotInspected, true, "mend that copy of the chart" // the applier gets its own
	}
	f.Reason = t.Explain(f.Reason)
	switch {
	case f.File != "":
		f.File = t.Shown(f.File)
	case f.pointer != "" && u.Held.Object != nil:
		f.Location = u.Held.In.Locate(u.Held.Ref, u.Held.Root().AtPointer(f.pointer).Path())
	default:
		f.Location = u.Entry
	}
	u.Fault = &f.Fault
}
