package flux

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
)

// A ValuesReference is an entry of valuesFrom.
type ValuesReference struct {
	Reference
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Literal    bool   `json:"literal"`
}

// Values are a release's values, and what is not known of them.
type Values struct {
	helm.Values
	FromSecret bool   // some of them come from a Secret
	Unknown    bool   // some of them are placeholders, which read as variables
	Missing    string // why a whole file of them is left out, if one is
}

// A Finder returns a ConfigMap or Secret of the cluster. It returns nil for one that the
// repository lacks, and says whether an operator will create it.
type Finder func(Reference) (found *manifest.Object, expected bool)

// placeholder stands for a value that is encrypted or only in the cluster.
const placeholder = "${unknown}"

// MergeValues merges as helm-controller does: valuesFrom in order and then the inline values. As there,
// an entry with a targetPath wins over those only where it is set in a map that they alone have.
// Each text from a Secret goes through as. The error is a *SpecError.
func (s HelmRelease) MergeValues(release *manifest.Object, find Finder, as func(string) string) (Values, error) {
	v := Values{Values: helm.Values{}}
	inline := s.Values.Map(func(scalar any) any {
		if text, ok := scalar.(string); ok && secret.IsEncrypted(text) {
			scalar, v.Unknown = placeholder, true
		}
		return scalar
	})
	for i, from := range s.ValuesFrom {
		ref, key := from.From(release), cmp.Or(from.ValuesKey, "values.yaml")
		var data map[string]string
		found, expected := find(ref)
		if found != nil {
			data = secret.Data(found)
		}
		text, ok := data[key]
		var err error
		switch {
		case !ok && from.Optional && !expected:
		case !ok && found != nil && found.Get("binaryData").Has(key): // kustomize puts a UTF-16 file there
			err = fmt.Errorf("Flux does not read %s from binaryData; save that file as UTF-8", key) //nolint:staticcheck // a name
		case !ok && len(data) > 0: // a controller fills one that has no keys
			err = fmt.Errorf("there is no key %s", key)
		case !ok:
			err = v.addUnknown(from, inline, ref.String()+", which is not in the repository")
		case secret.IsEncrypted(text):
			err = v.addUnknown(from, inline, ref.String()+", which is encrypted")
		case ref.Kind == "Secret":
			v.FromSecret, err = true, v.add(from, inline, text, as)
		default:
			err = v.add(from, inline, text, secret.Itself)
		}
		if err != nil {
			return v, &SpecError{fmt.Sprint("/spec/valuesFrom/", i), fmt.Sprintf("its values in %s cannot be used: %v", ref, err)}
		}
	}
	v.Values = v.Merge(inline)
	return v, nil
}

func (v *Values) addUnknown(from ValuesReference, inline helm.Values, what string) error {
	if from.TargetPath == "" {
		v.Missing = cmp.Or(v.Missing, "some of its values come from "+what)
		return nil
	}
	v.Unknown, from.Literal = true, true
	return v.add(from, inline, placeholder, secret.Itself)
}

func (v *Values) add(from ValuesReference, inline helm.Values, text string, as func(string) string) error {
	if from.TargetPath == "" {
		added, err := helm.ParseValues([]byte(text))
		v.Values = v.Merge(added.Map(func(scalar any) any { return secret.Scalar(scalar, as) }))
		return err
	}
	v.Values = v.Merge(inline)
	mode := helm.SetTyped
	switch {
	case from.Literal:
		mode = helm.SetLiteral
	case text != "" && strings.ContainsAny(text[:1], `'"`) && strings.HasSuffix(text, text[:1]):
		mode, text = helm.SetString, strings.Trim(text, `'"`)
	}
	return v.Set(from.TargetPath, as(text), mode)
}
