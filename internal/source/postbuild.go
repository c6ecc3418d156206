package source

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/subst"
)

// PostBuild is the variable substitution of a Flux Kustomization.
type PostBuild struct {
	Variables []string
	// Complete says that there are no other variables: every source of them was found.
	Complete bool
	// Lenient says that the controller replaces an undefined variable by nothing, and does not fail.
	Lenient bool
	// DropsBackslashes says that the controller is that of Flux 2.2 or earlier, which halves \\ and drops the \ of \/.
	DropsBackslashes bool
	// Optional says that no variable is in sight and every source is optional, so Flux may skip substitution.
	Optional bool
	// Elsewhere lists the variables that any Kustomization of the repository defines.
	Elsewhere []string

	values map[string]variable // an encrypted one is missing
	other  func(string) string // if set, it changes each
}

type variable struct {
	value      string
	fromSecret bool
}

// PostBuildOf reads a Flux Kustomization, or returns nil if Flux substitutes nothing for it.
// find returns a ConfigMap or Secret that it names, or nil. SOPS leaves their keys readable.
func PostBuildOf(kustomization *manifest.Object, find func(kind kube.Kind, namespace, name string) *manifest.Object) *PostBuild {
	spec := kustomization.Get("spec", "postBuild")
	pb := &PostBuild{Complete: true, values: map[string]variable{}}
	add := func(texts map[string]string, fromSecret bool) {
		pb.Variables = slices.AppendSeq(pb.Variables, maps.Keys(texts))
		for name, text := range texts {
			if pb.values[name] = (variable{strings.ReplaceAll(text, "\n", ""), fromSecret}); secret.IsEncrypted(text) {
				delete(pb.values, name)
			}
		}
	}
	for _, ref := range spec.Get("substituteFrom").Items() {
		kind := kube.Kind{Name: ref.Get("kind").Str()}
		var texts map[string]string
		if o := find(kind, kustomization.Namespace, ref.Get("name").Str()); o != nil {
			texts = secret.Data(o)
		}
		pb.Complete = pb.Complete && len(texts) > 0 // a controller fills one that has no keys
		add(texts, kind == kube.SecretKind)
	}
	add(spec.Get("substitute").StringMap(), false)
	if len(pb.Variables) == 0 && pb.Complete && spec.Get("substituteStrategy").Str() != "Always" {
		return nil
	}
	pb.Optional = len(pb.Variables) == 0 && spec.Get("substituteStrategy").Str() != "Always" &&
		!slices.ContainsFunc(spec.Get("substituteFrom").Items(), func(ref manifest.Value) bool { return !ref.Get("optional").IsTrue() })
	slices.Sort(pb.Variables)
	pb.Variables = slices.Compact(pb.Variables)
	return pb
}

// With returns the same variables with other values, but for those from a Secret.
func (pb *PostBuild) With(other func(value string) string) *PostBuild {
	if pb == nil {
		return nil
	}
	changed := *pb
	changed.other = other
	return &changed
}

// A Substitution is an object after Flux has substituted its variables.
type Substitution struct {
	*manifest.Object
	Values  []string // of the variables in it, but for those from a Secret
	Secrets bool     // it uses a variable from a Secret
	Unknown bool     // a variable is still in it, as ${NAME}
}

// A SubstitutionError fails a whole Flux Kustomization.
type SubstitutionError struct {
	At       manifest.Value // the text at fault
	Variable string         // that is not defined, if that is the cause
	Cause    string
}

func (e *SubstitutionError) Error() string { return e.Cause }

// Substitute does to an object what kustomize-controller does, which is nothing if pb is nil.
// A variable whose value is unknown or comes from a Secret stays as ${NAME}. The object is
// the best that can be had even with an error, which is a *SubstitutionError.
func (pb *PostBuild) Substitute(o *manifest.Object) (Substitution, error) {
	return pb.SubstituteSecrets(o, nil)
}

// SubstituteSecrets is Substitute with the values from Secrets too, each passed through as.
func (pb *PostBuild) SubstituteSecrets(o *manifest.Object, as func(value string) string) (Substitution, error) {
	s := Substitution{Object: o}
	if pb == nil || subst.OptedOut(o) {
		return s, nil
	} else if pb.Optional {
		s.Unknown = o.Root().Unknown()
		return s, nil
	}
	if !hasDollar(o.Root()) {
		return s, nil
	}
	text, err := yaml.Marshal(o.Root()) // as kustomize writes it, without the quotes that it does not need
	if err != nil {
		return s, nil //nolint:nilerr // kustomize has refused an object that cannot be written
	}
	var undefined string
	lookup := func(name string) (string, bool) {
		found, known := pb.values[name]
		s.Secrets = s.Secrets || found.fromSecret
		switch {
		case known && !found.fromSecret:
			s.Values = append(s.Values, found.value)
			s.Unknown = s.Unknown || strings.Contains(found.value, "${") // its source has a variable of its own
			if pb.other != nil {
				return pb.other(found.value), true
			}
			return found.value, true
		case known && as != nil:
			return as(found.value), true
		case pb.mayDefine(name):
			s.Unknown = true
			return "${" + name + "}", true
		}
		undefined = name
		return "", pb.Lenient
	}
	output, err := envsubst.Eval(string(text), lookup)
	if err != nil && isUnparsable(string(text)) {
		s.Unknown = true
		return s, &SubstitutionError{At: textIn(o.Root(), isUnparsable), Cause: "Flux cannot parse the $ text here: " + err.Error()}
	} else if err != nil {
		// With the variable as unknown, the rest can still be inspected.
		open := *pb
		open.Variables = append(slices.Clip(pb.Variables), undefined)
		if s.Unknown = true; !pb.mayDefine(undefined) {
			s, _ = open.SubstituteSecrets(o, as)
		}
		at := textIn(o.Root(), func(text string) bool { return strings.Contains(text, "${"+undefined) })
		return s, &SubstitutionError{At: at, Variable: undefined, Cause: fmt.Sprintf("the variable %s is not defined, and Flux substitutes strictly", undefined)}
	}
	if output == string(text) {
		return s, nil
	}
	f, err := manifest.Parse(o.String(), []byte(output))
	if err != nil || len(f.Objects()) != 1 {
		s.Unknown = true
		at := textIn(o.Root(), func(text string) bool { return strings.Contains(text, "${") })
		return s, &SubstitutionError{At: at, Cause: "the object is not valid YAML once its variables are substituted"}
	}
	s.Object = f.Objects()[0]
	return s, nil
}

func (pb *PostBuild) mayDefine(name string) bool {
	return slices.Contains(pb.Variables, name) || !pb.Complete && subst.ValidName(name)
}

// Check fails for a variable's name that Flux refuses.
func (pb *PostBuild) Check() error {
	if pb == nil {
		return nil
	}
	if i := slices.IndexFunc(pb.Variables, func(name string) bool { return !subst.ValidName(name) }); i >= 0 {
		return errors.New("Flux refuses the variable name " + pb.Variables[i] + ": use only letters, digits and _")
	}
	return nil
}

func hasDollar(root manifest.Value) bool {
	for v := range root.Walk {
		if strings.Contains(v.Str(), "$") || strings.Contains(v.Key(), "$") {
			return true
		}
	}
	return false
}

func isUnparsable(text string) bool {
	_, err := envsubst.Parse(text)
	return err != nil
}

// textIn returns the first value at or below v whose text or key matches, or else v.
func textIn(v manifest.Value, matches func(string) bool) manifest.Value {
	for found := range v.Walk {
		if matches(found.Str()) || matches(found.Key()) {
			return found
		}
	}
	return v
}
