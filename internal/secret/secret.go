// Package secret knows which values rest on a Secret, and masks them.
//
// That is known by where a value came from: it is in a Secret, or it changes when a
// Secret's value does. How a value looks is never the test.
package secret

import (
	"encoding/base64"
	"maps"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
)

// Is reports whether the object is a Secret.
func Is(o *manifest.Object) bool { return o.Kind == "Secret" && o.Group() == "" }

// Data returns the text of each key of a Secret or a ConfigMap.
func Data(o *manifest.Object) map[string]string {
	texts := map[string]string{}
	for key, text := range o.Get("data").StringMap() {
		if decoded, err := base64.StdEncoding.DecodeString(text); Is(o) && err == nil {
			text = string(decoded)
		}
		texts[key] = text
	}
	maps.Copy(texts, o.Get("stringData").StringMap())
	return texts
}

// IsEncrypted knows a value that SOPS has encrypted, and a whole file that it has.
func IsEncrypted(text string) bool { return strings.Contains(text, "ENC[AES256_GCM,") }
