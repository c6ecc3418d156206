package export

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// notPostRendered says why a HelmRelease's post-renderers may never get the object, if so.
// Helm names the source of each templated document, but in crds/ only that of a
// file's first one, so a CRD of unknown origin counts.
func notPostRendered(o *manifest.Object) string {
	source := o.Template()
	if source == "" && !o.IsCRD() || templated(source) {
		return ""
	}
	if source == "" {
		return `has no "# Source:" line that names a template, so it may come from crds/, which post-renderers never see`
	}
	if !o.IsCRD() && !slices.Contains(strings.Split(source, "/"), "crds") {
		return ""
	}
	return "comes from " + source + ", and post-renderers never see crds/"
}

// templated recognises chart/templates/..., also in a subchart, which may itself be called crds.
func templated(source string) bool {
	folders := strings.Split(source, "/")[1:]
	for len(folders) > 2 && folders[0] == "charts" {
		folders = folders[2:]
	}
	return len(folders) > 1 && folders[0] == "templates"
}

// releaseNotes names the objects that a post-renderer gets only in some setups.
func (e *Export) releaseNotes() []string {
	var notes []string
	sourced := slices.ContainsFunc(e.scope.objects, func(o *manifest.Object) bool { return o.Template() != "" })
	for _, p := range e.patches {
		switch o := p.Object; {
		case p.deletes() || !o.Changed():
		case o.Annotation(hookAnnotation) != "":
			notes = append(notes, o.String()+" is a Helm hook: its patch applies only "+
				"if helm-controller knows spec.postRenderStrategy, and that is not nohooks")
		case sourced && o.Template() == "":
			notes = append(notes, o.String()+" names no template as its source: its patch applies only if the chart renders it")
		}
	}
	return notes
}
