package export

import (
	"fmt"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/subst"
)

// An Obstacle is one thing that stands in the way of an export.
type Obstacle struct {
	Object   *manifest.Object // nil if it is not known
	Cause    string
	Remedy   string
	Mismatch bool // the patches were written, but do not give what fix gives
}

// A RefusalError is the error of an export that would lose a repair or do harm.
type RefusalError struct {
	Form      Form
	Obstacles []Obstacle
}

func (r *RefusalError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "cannot export as %s, so nothing was written:", r.Form)
	for _, obstacle := range r.Obstacles {
		b.WriteString("\n  " + obstacle.Cause + ": " + obstacle.Remedy)
	}
	return b.String()
}

func (e *Export) refuse(obstacles ...Obstacle) error {
	if len(obstacles) == 0 {
		return nil
	}
	return &RefusalError{Form: e.form, Obstacles: obstacles}
}

const renderAndCommit = "commit the output of chartmend fix instead"

// obstacles returns all that the form cannot carry, so that one run names every cause.
func (e *Export) obstacles() []Obstacle {
	var found []Obstacle
	add := func(o *manifest.Object, cause, remedy string) {
		found = append(found, Obstacle{Object: o, Cause: o.String() + " " + cause, Remedy: remedy})
	}
	orDisable := func(o *manifest.Object) string { return ", or use --disable " + strings.Join(e.scope.rules[o], ",") }
	for _, o := range e.created {
		switch {
		case secret.Is(o):
			add(o, "is new, and a Secret is never exported", renderAndCommit+orDisable(o))
		case e.form == Kustomization:
			add(o, "is new, and patches cannot add an object", "use --as component")
		case e.form == HelmRelease:
			add(o, "is new, and a post-renderer cannot add an object",
				"deploy it beside the HelmRelease (chartmend diff shows it) and add its file to this input"+orDisable(o))
		}
	}
	for _, p := range e.patches {
		o := p.Object
		if p.deletes() {
			continue // the patch before it tests the same object
		}
		if path, ok := duplicateKey(o); ok {
			add(o, "has the key "+path.String()+" twice, which kustomize refuses before any patch runs",
				"avoid it through the chart's values, or "+renderAndCommit)
		}
		if strings.Contains(o.OriginalRef().Name, ",") {
			add(o, "has a comma in its name, so kustomize cannot patch it", renderAndCommit+orDisable(o))
		}
		if e.scope.randomName[o] {
			add(o, "gets another name in each render, so no patch can find it", withoutRandomName(o))
		}
		if p.writesSecretValue() {
			found = append(found, e.rewrittenSecret(o))
		} else if cause := p.leak(e.scope.credentials); cause != "" {
			add(o, "needs a patch that would hold "+cause, renderAndCommit+orDisable(o))
		}
		if cause := notPostRendered(o); e.form == HelmRelease && cause != "" {
			add(o, cause, "set install.crds and upgrade.crds to Skip, deploy the CRDs through a Kustomization "+
				"and render without --include-crds"+orDisable(o))
		}
	}
	return append(found, e.draggedReferences()...)
}

func withoutRandomName(o *manifest.Object) string {
	if strings.HasPrefix(o.Annotation("helm.sh/hook"), "test") {
		return "leave out the chart's tests (skipTests: true in helmCharts), or " + renderAndCommit
	}
	return "give it a constant name or switch it off in the chart's values, or " + renderAndCommit
}

// rewrittenSecret refuses a repair of a Secret's values.
func (e *Export) rewrittenSecret(o *manifest.Object) Obstacle {
	const never = ", and a Secret's value is never exported"
	encrypted := renderAndCommit + ", with the Secret encrypted"
	if o.Annotation(subst.MarkKey) == subst.MarkEscaped && o.Original().Get("metadata", "annotations", subst.MarkKey).Str() == "" {
		return Obstacle{
			Object: o,
			Cause:  o.String() + " holds both a variable of yours and the chart's own $ text, so shielding must rewrite its values" + never,
			Remedy: "move your variable to another Secret, so that an annotation can shield this one, or " + encrypted,
		}
	}
	rules := e.scope.rewriters[o]
	if rules == nil {
		rules = e.scope.rules[o]
	}
	return Obstacle{
		Object: o,
		Cause:  o.String() + " has a repair that rewrites its values" + never,
		Remedy: encrypted + ", or use --disable " + strings.Join(rules, ","),
	}
}

func duplicateKey(o *manifest.Object) (manifest.Path, bool) {
	for _, key := range o.Original().DuplicateKeys() {
		return key.Last.Path(), true
	}
	return nil, false
}
