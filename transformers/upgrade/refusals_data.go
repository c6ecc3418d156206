package upgrade

import (
	"maps"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// sealedData checks a ConfigMap or Secret that has set immutable.
func (u *update) sealedData() {
	before, after := u.field("immutable")
	if !before.IsTrue() {
		return
	}
	u.compare(before, after, plainly)
	if !secret.Is(u.after.Object) {
		u.fixed("data", certainKeys)
		u.fixedMap("binaryData", certainKeys)
		return
	}
	if u.before.Encrypted() || u.after.Encrypted() || maps.Equal(secret.Data(u.before.Object), secret.Data(u.after.Object)) {
		return
	}
	u.fixed("data", certainKeys)
	u.fixed("stringData", certainKeys)
}

// certainKeys compares maps of text, in which an empty text counts. Its differences all have a key.
func certainKeys(before, after manifest.Value) []compare.Difference {
	return certain(valueOf(texts(before)), valueOf(texts(after)))
}

func texts(v manifest.Value) map[string]string {
	all := map[string]string{}
	maps.Copy(all, v.StringMap())
	return all
}
