package export

import (
	"fmt"
	"slices"
	"strings"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/chartmend/chartmend/internal/manifest"
)

// verify checks that the export gives the repaired objects. kustomize takes quadratic
// time, so it runs only where it does more than apply each patch to its object.
func (e *Export) verify() error {
	if e.empty() {
		return nil
	}
	if err := e.refuse(e.unbuildable()...); err != nil {
		return err
	}
	renames := slices.ContainsFunc(e.patches, Patch.renames)
	base := e.scope.base
	mayBeRandom := base != nil && base.charts && !e.scope.knowsRandom // the build is then a second render
	if renames || mayBeRandom || !base.onlyCollects() {
		return e.VerifyByBuild()
	}
	var obstacles []Obstacle
	var entries []Entry
	for i, p := range e.patches {
		if !p.deletes() {
			entries = append(entries, p.Entry)
		}
		if i+1 < len(e.patches) && e.patches[i+1].Object == p.Object {
			continue
		}
		var after manifest.Value
		if !p.Object.Removed() {
			after = p.Object.Root()
		}
		if err := Gives(entries, p.Object.Original(), after); err != nil {
			obstacles = append(obstacles, e.mismatch(p.Object, fmt.Errorf("%s: %w", p.Object, err)))
		}
		entries = nil
	}
	return e.refuse(obstacles...)
}

// renames reports whether kustomize will carry a new name into the objects that refer to this one.
func (p Patch) renames() bool { return p.Object.Name != p.Object.OriginalRef().Name }

// unbuildable returns the changed objects that kustomize refuses before any patch runs.
func (e *Export) unbuildable() []Obstacle {
	var found []Obstacle
	for _, o := range e.scope.changed {
		ref := o.OriginalRef()
		var cause string
		switch {
		case ref.Name == "":
			cause = "it has no name"
		case ref.Kind == "":
			cause = "it has no kind"
		case e.scope.hasTwice(ref):
			cause = "it is in the input twice"
		case !o.IsNew() && !fitsJSON(o.Original().Node()):
			cause = "it has a key that is not a string, or a number that JSON cannot hold"
		default:
			continue
		}
		found = append(found, Obstacle{Object: o, Cause: fmt.Sprintf("kustomize refuses %s, since %s", o, cause), Remedy: "correct that, or " + renderAndCommit})
	}
	return found
}

func fitsJSON(n *kyaml.Node) bool {
	for i, child := range n.Content {
		isKey := n.Kind == kyaml.MappingNode && i%2 == 0
		if tag := child.ShortTag(); isKey && tag != kyaml.NodeTagString && tag != "!!timestamp" || !fitsJSON(child) {
			return false
		}
	}
	word := strings.ToLower(strings.TrimLeft(n.Value, "+-"))
	return n.ShortTag() != kyaml.NodeTagFloat || word != ".inf" && word != ".nan"
}

func (e *Export) mismatch(o *manifest.Object, err error) Obstacle {
	remedy := "this is a bug in chartmend; until it is fixed, " + renderAndCommit
	if slices.ContainsFunc(e.patches, Patch.renames) {
		remedy = "kustomize also renames the references to a renamed object, so " + renderAndCommit
	} else if base := e.scope.base; !base.onlyCollects() {
		remedy = "the patches run before the kustomization's own patches, labels and name prefix, so " +
			"list " + base.Dir + " under the resources of a new one, and export from that"
	}
	cause := "the exported patches do not give the same objects as fix (" + firstLine(err) + ")"
	return Obstacle{Object: o, Cause: cause, Remedy: remedy, Mismatch: true}
}
