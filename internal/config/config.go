// Package config reads chartmend's configuration strictly, with errors that
// name the file, the line and the cause.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/suggest"
	"github.com/chartmend/chartmend/transformers"
)

// Parse reads a config file, which holds one Chartmend object or one ConfigMap.
func Parse(name string, data []byte) (transformers.Config, error) {
	root, err := parseOne(name, data)
	if err != nil {
		return transformers.Config{}, err
	}
	if !root.Exists() {
		return transformers.Config{}, &manifest.Error{File: name, Cause: "the config file is empty"}
	}
	return Decode(root)
}

// A NotConfigError says that a file is no config at all, and so may be manifests that were given in its place.
type NotConfigError struct{ error }

func (e NotConfigError) Unwrap() error { return e.error }

func parseOne(name string, data []byte) (manifest.Value, error) {
	f, err := manifest.Parse(name, data)
	if err != nil {
		return manifest.Value{}, err
	}
	switch roots := f.Documents(); len(roots) {
	case 0:
		return manifest.Value{}, nil
	case 1:
		return roots[0], nil
	default:
		return manifest.Value{}, NotConfigError{errorAt(roots[1], errors.New("config must be one document"))}
	}
}

// Embedded returns the functionConfig of a file that is a ResourceList, and
// otherwise the zero config.
func Embedded(f *manifest.File) (transformers.Config, error) {
	if list := f.ResourceList(); list != nil {
		return Decode(list.Get("functionConfig"))
	}
	return transformers.Config{}, nil
}

// Decode reads a Chartmend object or a flat ConfigMap. Null or {} is no config.
func Decode(object manifest.Value) (transformers.Config, error) {
	if duplicates := object.DuplicateKeys(); len(duplicates) > 0 {
		return transformers.Config{}, errorAt(duplicates[0].Last, errors.New("the key is given twice"))
	}
	apiVersion, kind := object.Get("apiVersion").Str(), object.Get("kind").Str()
	switch {
	case !object.Exists(), object.Type() == manifest.Map && object.Len() == 0:
		return transformers.Config{}, nil
	case apiVersion == "v1" && kind == "ConfigMap":
		return decodeFlat(object)
	case apiVersion != transformers.APIVersion || kind != transformers.Kind:
		return transformers.Config{}, NotConfigError{errorAt(object, fmt.Errorf(
			"config must have apiVersion %s and kind %s, or be a v1 ConfigMap; this has apiVersion %q and kind %q",
			transformers.APIVersion, transformers.Kind, apiVersion, kind))}
	}
	if err := checkKeys(object, []string{"apiVersion", "kind", "metadata", "spec"}); err != nil {
		return transformers.Config{}, err
	}
	return decodeSpec(object.Get("spec"))
}

func decodeSpec(spec manifest.Value) (transformers.Config, error) {
	var cfg transformers.Config
	if err := check(spec, reflect.TypeOf(cfg), ""); err != nil {
		return cfg, err
	}
	for _, key := range []string{"namespace", "kubeVersion"} {
		if v := spec.Get(key); v.Exists() {
			if err := Set(&cfg, key, v.Str()); err != nil {
				return cfg, errorAt(v, err)
			}
		}
	}
	ids := slices.Concat(spec.Get("enable").Items(), spec.Get("disable").Items())
	for _, entry := range spec.Get("accept").Items() {
		ids = append(ids, entry.Get("rule"))
	}
	for _, id := range ids {
		if err := CheckRuleIDs(id.Str()); err != nil {
			return cfg, errorAt(id, err)
		}
	}
	return cfg, spec.Decode(&cfg)
}

// decodeFlat reads the form that kpt's configMap: gives, in which all values are strings.
func decodeFlat(object manifest.Value) (transformers.Config, error) {
	var cfg transformers.Config
	data := object.Get("data")
	err := cmp.Or(
		checkKeys(object, []string{"apiVersion", "kind", "metadata", "data", "immutable"}),
		check(data, reflect.TypeFor[map[string]any](), ""),
		checkKeys(data, flatKeys),
	)
	if err == nil && data.Has("spec") {
		cfg, err = decodeSpecText(data.Get("spec"))
	}
	if err != nil {
		return cfg, err
	}
	for key, value := range data.Fields() {
		if key == "spec" {
			continue
		}
		if value.Type() == manifest.List || value.Type() == manifest.Map {
			return cfg, errorAt(value, fmt.Errorf("expected a string, found %s", value.Type()))
		}
		if err := Set(&cfg, key, value.Str()); err != nil {
			return cfg, errorAt(value, err)
		}
	}
	return cfg, nil
}

func decodeSpecText(text manifest.Value) (transformers.Config, error) {
	if text.Type() != manifest.String {
		return decodeSpec(text)
	}
	// Blank lines in front make the lines of a block scalar those of the file.
	spec, err := parseOne(text.Object().File().Name, []byte(strings.Repeat("\n", text.Line())+text.Str()))
	if err != nil {
		return transformers.Config{}, err
	}
	return decodeSpec(spec)
}

// CheckRuleIDs returns an error for the first id that no rule has.
func CheckRuleIDs(ids ...string) error {
	known := rule.IDs(transformers.Rules(transformers.Config{}))
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return suggest.Unknown("rule", id, known)
		}
	}
	return nil
}

// Validate applies the checks of a config file to a config that a program built.
func Validate(cfg transformers.Config) error {
	spec, err := manifest.ValueOf(cfg)
	if err == nil {
		_, err = decodeSpec(spec)
	}
	return err
}
