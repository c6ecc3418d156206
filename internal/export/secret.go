package export

import (
	"fmt"
	"slices"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// writesSecretValue reports whether the patch is for a Secret, and holds one of its values.
func (p Patch) writesSecretValue() bool {
	return secret.Is(p.Object) && slices.ContainsFunc(p.operations, func(o operation) bool {
		return o.value.Exists() && holdsSecretValues(o.path)
	})
}

// leak names a Secret's value that the patch would give away from another place, if there is one.
func (p Patch) leak(credentials secret.Credentials) string {
	for _, o := range p.operations {
		if c, ok := o.quotes(credentials); ok && !isName(o.path.last()) {
			return fmt.Sprintf("the value of the key %q of %s, which also stands at %q", c.Key, c.Secret, o.path)
		}
	}
	return ""
}

func holdsSecretValues(at pointer) bool {
	places := []pointer{"/data", "/stringData", annotations.key("kubectl.kubernetes.io/last-applied-configuration")}
	return slices.ContainsFunc(places, func(place pointer) bool { return at == place || at.inside(place) })
}

// isName reports whether a field names something. A default password such as
// "postgres" is no secret there.
func isName(key string) bool {
	return slices.Contains([]string{"name", "key", "image", "mountPath", "subPath", "secretName"}, key)
}

func (o operation) quotes(credentials secret.Credentials) (secret.Credential, bool) {
	if o.omit == nil {
		return quoted(o.value, credentials)
	}
	for key, field := range o.value.Fields() {
		if c, ok := quoted(field, credentials); ok && !isName(key) && !slices.Contains(o.omit, pointer("").key(key)) {
			return c, true
		}
	}
	return secret.Credential{}, false
}

func quoted(v manifest.Value, credentials secret.Credentials) (secret.Credential, bool) {
	inner := v.Items()
	for key, field := range v.Fields() {
		if !isName(key) {
			inner = append(inner, field)
		}
	}
	for _, value := range inner {
		if c, ok := quoted(value, credentials); ok {
			return c, true
		}
	}
	return credentials.In(v.Str())
}
