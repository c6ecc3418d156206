package flux_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/chartmend/chartmend/e2e/rig"
)

// refusals are the rules whose errors say that Flux or the server fails. Other errors are of things that apply, and do not work.
var refusals = strings.Fields(`duplicate-key removed-api unknown-kind wrong-type duplicate-entry unknown-field missing-field invalid-value
	invalid-name invalid-label conflicting-fields missing-volume invalid-selector invalid-crd-schema invalid-custom-resource invalid-pattern
	port-spelling probe-success-threshold duplicate-port invalid-port-name unshielded-text unprotected-crd missing-namespace`)

type report struct {
	Units    []unit
	Findings []finding
}

type unit struct {
	id
	Cluster, Status, Reason string
	Objects                 []unstructured.Unstructured
}

type finding struct {
	Rule, Severity, Message string
	Resource                id
}

func idOf(o *unstructured.Unstructured) id { return id{o.GetKind(), o.GetNamespace(), o.GetName()} }

func (u unit) holds(object id) bool {
	return slices.ContainsFunc(u.Objects, func(o unstructured.Unstructured) bool { return idOf(&o) == object })
}

// stops reports whether a finding says that a unit does not become Ready.
func (f finding) stops(u unit) bool {
	switch f.Rule {
	case "unmet-dependency":
		return f.Resource == u.id
	case "resource-before-crd": // a warning, since a live cluster may have the CRD
		return u.holds(f.Resource)
	case "stale-patch": // check judges a unit without our patches, and render with them
		return u.Status == "broken"
	}
	// A unit that cannot be substituted has no objects to go by.
	return f.Severity == "error" && slices.Contains(refusals, f.Rule) && (u.holds(f.Resource) || u.Status == "broken")
}

func (r *repository) report(args ...string) (parsed report) {
	result := r.chartmend(append(args, "-o", "json", "--cluster", r.name)...)
	require.NoError(r.t, json.Unmarshal([]byte(result.Stdout), &parsed), result.Stderr)
	return parsed
}

// reconcile commits the work tree, lets Flux apply it, and makes the suite's one assertion: a unit is Ready exactly when
// chartmend reports nothing that Flux or the server fails on, and the server then holds what render prints.
//
// It returns a line for each unit and each finding, and whether all units are Ready. What the server has of the objects
// that vary is not compared.
func (r *repository) reconcile(varying ...string) (summary string, allReady bool) {
	checked, rendered := r.report("check"), r.report("render", "--show-secrets")
	require.Len(r.t, checked.Units, len(rendered.Units))
	r.requireLoopback(rendered)
	r.commit(r.dir)
	if !r.started {
		_, err := r.cluster.Apply(r.t, rig.Read(r.t, r.dir, r.name, r.sync))
		require.NoError(r.t, err)
		r.started = true
	}
	all := r.settle()

	var lines strings.Builder
	for _, f := range checked.Findings {
		fmt.Fprintf(&lines, "%s %s: %s %s: %s\n", f.Severity, f.Rule, f.Resource.Kind, f.Resource.Name, f.Message)
	}
	findings := lines.String()
	allReady = true
	for i, u := range rendered.Units {
		live, found := all[u.id]
		delete(all, u.id)
		verdict := "Ready"
		if !live.isReady() {
			verdict, allReady = "fails: "+strings.Join(strings.Fields(live.ready().Message), " "), false
		}
		fmt.Fprintf(&lines, "%s %s (%s) %s\n", u.Kind, u.Name, checked.Units[i].Status, verdict)
		stopped := func(u unit) bool {
			return slices.ContainsFunc(checked.Findings, func(f finding) bool { return f.stops(u) })
		}
		// A unit is never created if the one that holds it fails, and one that waits fails with those that it holds.
		fails := checked.Units[i].Status == "broken" || stopped(u) || slices.ContainsFunc(rendered.Units, func(other unit) bool {
			return stopped(other) && (!found && other.holds(u.id) || live.isWaiting() && u.holds(other.id))
		})
		if u.Status != "not-inspected" && assert.Equal(r.t, !fails, live.isReady(), "%v: %s\nchartmend reports:\n%s", u.id, verdict, findings) && !fails {
			r.assertHeld(u, live, varying)
		}
	}
	for other, live := range all {
		if !live.isReady() {
			fmt.Fprintf(&lines, "%s %s fails: %s\n", other.Kind, other.Name, live.ready().Message)
		}
		assert.NotContains(r.t, []string{"Kustomization", "HelmRelease"}, other.Kind, "chartmend does not know of %v", other)
	}
	return lines.String(), allReady
}

// requireLoopback keeps a mistake in a case from sending the controllers to another host.
func (r *repository) requireLoopback(rendered report) {
	for _, u := range rendered.Units {
		for _, o := range u.Objects {
			if url, ok, _ := unstructured.NestedString(o.Object, "spec", "url"); ok {
				require.True(r.t, strings.HasPrefix(url, r.url+"/"), "%v has the URL %s", idOf(&o), url)
			}
		}
	}
}

// assertHeld applies each rendered object again under the controller's name, as a dry run. That changes nothing only if the
// controller sent the same: a field that it set and that the render lacks would go. The server's defaults are on both sides.
func (r *repository) assertHeld(u unit, live fluxObject, varying []string) {
	for _, entry := range live.Status.Inventory.Entries {
		assert.True(r.t, slices.ContainsFunc(u.Objects, func(o unstructured.Unstructured) bool {
			return strings.HasSuffix(entry.ID, strings.Join([]string{"", strings.ReplaceAll(o.GetName(), ":", "__"), o.GroupVersionKind().Group, o.GetKind()}, "_"))
		}), "%v has applied %s, which render lacks", u.id, entry.ID)
	}
	manager := map[string]string{"Kustomization": "kustomize-controller", "HelmRelease": "helm-controller"}[u.Kind]
	for _, o := range u.Objects {
		target, err := r.cluster.Path(o.GetAPIVersion(), o.GetKind(), o.GetNamespace(), o.GetName())
		require.NoError(r.t, err)
		held := r.object(http.MethodGet, target, "", nil)
		if slices.Contains(varying, o.GetKind()+"/"+o.GetName()) {
			continue
		}
		contentType, query := "application/apply-patch+yaml", "?dryRun=All&force=true&fieldManager="+manager
		if !isAppliedBy(held, manager) { // client-side, where unknown fields are dropped
			contentType, query = "application/merge-patch+json", "?dryRun=All"
		}
		assert.Equal(r.t, essence(r.object(http.MethodPatch, target+query, contentType, o.Object)), essence(held), "%v in %v", idOf(&o), u.id)
	}
}

func (r *repository) object(method, target, contentType string, content any) *unstructured.Unstructured {
	body, err := json.Marshal(content)
	require.NoError(r.t, err)
	response, err := r.cluster.Do(method, target, contentType, string(body))
	require.NoError(r.t, err, "%s %s", method, target)
	var o unstructured.Unstructured
	require.NoError(r.t, o.UnmarshalJSON(response.Body))
	return &o
}

func isAppliedBy(o *unstructured.Unstructured, manager string) bool {
	for _, entry := range o.GetManagedFields() {
		if entry.Manager == manager && entry.Operation == "Apply" {
			return true
		}
	}
	return false
}

// essence leaves out the server's bookkeeping, and the marks by which Flux and Helm know their objects.
func essence(o *unstructured.Unstructured) string {
	labels, annotations := o.GetLabels(), o.GetAnnotations()
	for _, entries := range []map[string]string{labels, annotations} {
		maps.DeleteFunc(entries, func(key, value string) bool {
			return strings.HasSuffix(key, ".toolkit.fluxcd.io/name") || strings.HasSuffix(key, ".toolkit.fluxcd.io/namespace") ||
				strings.HasPrefix(key, "meta.helm.sh/") || strings.HasPrefix(key, "reconcile.fluxcd.io/") || key == "app.kubernetes.io/managed-by" && value == "Helm"
		})
	}
	delete(o.Object, "status")
	o.Object["metadata"] = fmt.Sprint(labels, annotations)
	text, _ := json.MarshalIndent(o.Object, "", " ")
	return string(text)
}
