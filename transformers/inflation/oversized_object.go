package inflation

import (
	"cmp"
	"slices"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
)

const (
	// annotationLimit is the API server's limit on all annotations of an object together.
	annotationLimit = 256 << 10
	// applierMargin is room for the copy's own key, and for what an applier adds: a namespace, a tracking id.
	applierMargin = 512
)

// Client-side apply keeps a copy of the object in an annotation. Helm and Flux keep none.
func oversizedObject(a applier) rule.Rule {
	return rule.Rule{
		ID: "oversized-object",
		Each: func(p *rule.Pass, o *manifest.Object) {
			if a != kubectl && a != argoCD || a == argoCD && !appliesClientSide(p.Unit.Delivery.SyncOptions, o) {
				return
			}
			if !oversized(o) {
				return
			}
			f := rule.Finding{
				Severity: rule.Warning,
				At:       o.Root(),
				Message:  "client-side apply would copy this object into an annotation, and exceed the API server's limit of 256 KiB",
				Remedy:   "use kubectl apply --server-side",
			}
			if a == argoCD && hasSyncOption(o, "ServerSideApply") {
				f.Remedy = "change its sync option to ServerSideApply=true"
			} else if a == argoCD {
				f = withSyncOption(f, "ServerSideApply=true")
			}
			p.Report(f)
		},
	}
}

// appliesClientSide goes by the sync options of an object and of its Application.
func appliesClientSide(application []string, o *manifest.Object) bool {
	has := func(option string) bool { return kube.HasSyncOption(o, option) || slices.Contains(application, option) }
	return !has("Replace=true") && (!has("ServerSideApply=true") || kube.HasSyncOption(o, "ServerSideApply=false"))
}

// oversized reports whether a copy of the object would take its annotations over the limit.
func oversized(o *manifest.Object) bool {
	room := annotationLimit - applierMargin
	for key, value := range o.Annotations() {
		room -= len(key) + len(value)
	}
	return roomAfter(o.Root(), room) < 0
}

// roomAfter subtracts the size of v as JSON from room. It stops once there is none.
func roomAfter(v manifest.Value, room int) int {
	switch v.Type() {
	case manifest.Map:
		for key, field := range v.Fields() {
			if room = roomAfter(field, room-jsonSize(key)-len(":,")); room < 0 {
				break
			}
		}
	case manifest.List:
		for _, item := range v.All {
			if room = roomAfter(item, room-len(",")); room < 0 {
				break
			}
		}
	case manifest.String:
		return room - jsonSize(v.Str())
	default:
		return room - len(cmp.Or(v.Str(), "null"))
	}
	if v.Len() == 0 {
		return room - len("{}")
	}
	return room - len("{}") + len(",")
}

// escapeCost is what the escape of a byte adds to a string in Go's JSON, which kubectl writes.
var escapeCost = [256]uint8{'"': 1, '\\': 1, '\n': 1, '\r': 1, '\t': 1, '<': 5, '>': 5, '&': 5}

func jsonSize(s string) int {
	size := len(s) + len(`""`)
	for i := range len(s) {
		size += int(escapeCost[s[i]])
	}
	return size
}
