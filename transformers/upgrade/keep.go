package upgrade

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
)

// keptKey lists the fields in which the user chose to keep an old value. The next upgrade finds
// it in the previous state, and keeps them again unasked.
const keptKey = "chartmend.dev/kept"

func keptFields(o *manifest.Object) []string {
	return strings.FieldsFunc(o.Annotation(keptKey), func(r rune) bool { return r == ',' })
}

// keeping makes edits that keep the previous value of f.At the finding's fix. It reports whether it could.
func keeping(f *rule.Finding, c change, edits []manifest.Edit) bool {
	o, field := c.after.own, f.At.Path()
	for _, earlier := range o.History() {
		if earlier.Pinned && slices.Equal(earlier.Path, field) {
			return false // another rule has had to change it since
		}
	}
	if len(edits) == 0 || o.Encrypted() {
		return false
	}
	marks := append(keptFields(o), field.String())
	slices.Sort(marks)
	f.Fix = slices.Concat(edits, []manifest.Edit{o.Get("metadata", "annotations", keptKey).Set(strings.Join(slices.Compact(marks), ",")).Pinned()})
	f.Suggestion = !slices.Contains(keptFields(c.before.Object), field.String())
	return true
}

// restore returns the edit that gives a field its previous value, or none if that cannot be written.
func (c change) restore(before, after manifest.Value) []manifest.Edit {
	at := c.after.editable(after)
	for v := range before.Walk {
		// Substitution would change a ${ that has been through it once.
		if text := v.Str(); strings.Contains(text, secret.Placeholder) || secret.IsEncrypted(text) || c.after.unit.Delivery.PostBuild != nil && strings.Contains(text, "$") && v.Unknown() {
			return nil
		}
	}
	switch {
	case at.Type() == manifest.String && at.Unknown():
		return nil
	case !before.Exists():
		return []manifest.Edit{at.Delete().Pinned()}
	}
	return []manifest.Edit{at.Set(before).Pinned()}
}

// writesPatches reports whether repairs of the object end up in a patch, which must hold no Secret's value.
func (s state) writesPatches() bool {
	return s.unit.Delivery.Repository || s.unit.Destination == source.Patches
}

// quotesCredential reports whether a previous value repeats a Secret's, which keeping it would show in a diff or a patch.
func (h *history) quotesCredential(before manifest.Value) bool {
	if h.credentials == nil {
		var drops []string
		for _, s := range h.all {
			if !secret.Is(s.Object) {
				continue
			}
			for key, text := range secret.Data(s.Object) {
				if len(text) >= shortestSecret && credentialKey.MatchString(key) {
					drops = append(drops, text, "", encoded(text), "")
				}
			}
		}
		h.credentials = strings.NewReplacer(drops...)
	}
	for v := range before.Walk {
		isLabel := v.Key() == "name" || strings.HasSuffix(strings.ToLower(v.Parent().Key()), "labels") // where a password such as postgres is no secret
		if !isLabel && h.credentials.Replace(v.Str()) != v.Str() {
			return true
		}
	}
	return false
}
