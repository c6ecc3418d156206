package schema

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryLineIsFoundAndParses(t *testing.T) {
	for k := range All() {
		found, ok := Lookup(k.APIVersion, k.Name)
		require.True(t, ok, k)
		assert.Equal(t, k, found)
		assert.NotNil(t, k.Type().Field("metadata"), k)
	}
	for line := range strings.Lines(structs) {
		name := strings.Fields(line)[0]
		s := Named(name)
		require.NotNil(t, s, name)
		for _, f := range s.Fields() {
			assert.Equal(t, &f, s.Field(f.Name))
			for inner := f.Type; ; inner = inner.Elem {
				require.NotNil(t, inner, "%s.%s", name, f.Name)
				if inner.Form != List && inner.Form != Map {
					break
				}
			}
		}
	}
}

func TestWhatIsNotBuiltInIsNotFound(t *testing.T) {
	for _, kind := range []string{"", "A", "Po", "Pod ", "Pods", "zzz"} {
		assert.Empty(t, slices.Collect(Versions(kind)), kind)
		assert.Nil(t, Named(kind), kind)
	}
	_, ok := Lookup("serving.knative.dev/v1", "Service")
	assert.False(t, ok)
}

func TestScopeIsKnownInAnyVersion(t *testing.T) {
	for _, c := range []struct {
		group, kind       string
		namespaced, known bool
	}{
		{"", "ConfigMap", true, true},
		{"", "Namespace", false, true},
		{"rbac.authorization.k8s.io", "ClusterRole", false, true},
		{"admissionregistration.k8s.io", "MutatingAdmissionPolicy", false, true},
		{"extensions", "Ingress", true, true},
		{"policy", "PodSecurityPolicy", false, true},
		{"projectcalico.org", "NetworkPolicy", false, false},
	} {
		namespaced, known := Namespaced(c.group, c.kind)
		assert.Equal(t, c.namespaced, namespaced, c.kind)
		assert.Equal(t, c.known, known, c.kind)
	}
}

func TestSuccessorsEndInTheTableOrInNothing(t *testing.T) {
	for _, r := range removals {
		for kind := range strings.FieldsSeq(r.kinds) {
			if next, removed := Removed(r.Successor, kind); removed {
				assert.Greater(t, next.In, r.In, "%s %s", r.apiVersion, kind)
			} else if r.Successor != "" {
				_, served := Lookup(r.Successor, kind)
				assert.True(t, served, "%s %s", r.Successor, kind)
			}
			_, served := Lookup(r.apiVersion, kind)
			assert.Equal(t, r.In > TableRelease(), served, "%s %s", r.apiVersion, kind)
		}
	}
}

func TestFieldsSayWhatTheServerEnforces(t *testing.T) {
	container := Named("core.v1.Container")
	assert.True(t, container.Field("name").Required)
	assert.Equal(t, []string{"containerPort", "protocol"}, container.Field("ports").Type.Keys)
	assert.Equal(t, "TCP", container.Field("ports").Type.Elem.Field("protocol").Default)
	assert.Equal(t, []string{"", "Always", "IfNotPresent", "Never"}, container.Field("imagePullPolicy").Type.Enum)
	assert.Equal(t, Quantity, container.Field("resources").Type.Field("limits").Type.Elem.Form)

	// OpenAPI calls these required, but the server does without them.
	assert.False(t, Named("core.v1.HTTPHeader").Field("value").Required)
	assert.False(t, Named("rbac.v1.RoleRef").Field("apiGroup").Required)
}

func TestEveryFluxKindParses(t *testing.T) {
	for line := range strings.Lines(flux) {
		versions := FluxVersions(strings.Fields(line)[0])
		require.NotEmpty(t, versions)
		for _, k := range versions {
			assert.NotEmpty(t, k.Served().Type.Field("spec").Type.Fields(), k.Name)
		}
	}
}
