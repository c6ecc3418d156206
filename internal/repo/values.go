package repo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/helm"
)

// releaseValues are the values of a HelmRelease, and what went into them.
type releaseValues struct {
	helm.Values
	variables []string // the values of the variables in them
	secrets   []string // the strings in them that come from a Secret
	unknown   bool     // a variable is still in them
}

func (v *releaseValues) note(s substitution) {
	v.variables = append(v.variables, s.values...)
	v.secrets = append(v.secrets, s.secrets...)
	v.unknown = v.unknown || s.unknown
}

// values merges as helm-controller does: valuesFrom in order and then the inline
// values. As there, an entry with a targetPath wins over those only where it is set
// in a map that they alone have.
func (c *cluster) values(release substitution, spec releaseSpec) (releaseValues, error) {
	var v releaseValues
	v.note(release)
	inline := spec.Values
	for _, from := range spec.ValuesFrom {
		ref, key := from.from(release.Object), cmp.Or(from.ValuesKey, "values.yaml")
		found, ok := c.find(ref)
		if !ok {
			if from.Optional && !c.makesSecret(ref) {
				continue
			}
			return v, fmt.Errorf("its values come from %s, which is not in the repository", ref)
		}
		source, err := found.substituted()
		if err != nil {
			return v, err
		}
		v.note(source)
		text, ok := data(source.Object)[key]
		switch {
		case !ok && from.Optional:
			continue
		case !ok:
			return v, fmt.Errorf("its values come from %s, which has no key %s", ref, key)
		case isEncrypted(text):
			return v, fmt.Errorf("its values come from %s, which is encrypted", ref)
		}

		added := helm.Values{}
		if from.TargetPath == "" {
			added, err = helm.ParseValues([]byte(text))
			v.Values = v.Merge(added)
		} else {
			value, mode := from.setting(text)
			added["value"] = value
			v.Values = v.Merge(inline)
			err = v.Set(from.TargetPath, value, mode)
		}
		if err != nil {
			return v, fmt.Errorf("its values in key %s of %s cannot be used: %w", key, ref, err)
		}
		if ref.Kind == "Secret" {
			v.secrets = slices.Concat(v.secrets, []string{text}, added.Strings())
		}
	}
	v.Values = v.Merge(inline)
	if slices.ContainsFunc(v.Strings(), isEncrypted) {
		return v, errors.New("its values are encrypted")
	}
	return v, nil
}

// setting reads the text of an entry with a targetPath.
func (r valuesReference) setting(text string) (string, helm.SetMode) {
	if r.Literal {
		return text, helm.SetLiteral
	}
	for _, quote := range []string{`'`, `"`} {
		if strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return strings.Trim(text, `'"`), helm.SetString
		}
	}
	return text, helm.SetTyped
}

// makesSecret reports whether an operator will create the Secret, so that it is not simply left out.
func (c *cluster) makesSecret(ref reference) bool {
	for _, b := range c.builds {
		for _, o := range b.objects {
			name := cmp.Or(o.Get("spec", "target", "name").Str(), o.Name)
			if ref.Kind == "Secret" && name == ref.Name && (o.Kind == "ExternalSecret" || o.Kind == "SealedSecret") {
				return true
			}
		}
	}
	return false
}
