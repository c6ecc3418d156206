package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/suggest"
)

// check compares a value with the Go type that it will be decoded into, and with
// the constraints in the field's jsonschema tag. encoding/json could refuse
// unknown keys, but it ignores their case and knows no lines.
func check(v manifest.Value, t reflect.Type, constraints string) error {
	if !v.Exists() || t.Kind() == reflect.Interface {
		return nil
	}
	if t.Kind() == reflect.Pointer {
		return check(v, t.Elem(), constraints)
	}
	// A section may have a short form, as reload has in true. Its long form is checked like any other.
	isSection := t.Kind() == reflect.Struct && len(fieldsOf(t)) > 0 && v.Type() != manifest.Bool
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) && !isSection {
		return validate(v, t)
	}
	if want := expectedType(t); v.Type() != want {
		hint := ""
		if want == manifest.String && v.Str() != "" {
			hint = "; put it in quotes"
		}
		return errorAt(v, fmt.Errorf("expected %s, found %s%s", want, v.Type(), hint))
	}
	var err error
	switch t.Kind() {
	case reflect.Struct:
		err = checkStruct(v, t)
	case reflect.Slice:
		err = checkAll(v.Items(), t.Elem(), constraints)
	case reflect.Map:
		for _, field := range v.Fields() {
			err = errors.Join(err, check(field, t.Elem(), ""))
		}
	default:
		err = errorAt(v, errors.Join(checkEnum(v.Str(), constraints), checkRange(v, constraints)))
	}
	if err != nil {
		return err
	}
	return validate(v, t)
}

func expectedType(t reflect.Type) manifest.Type {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return manifest.Map
	case reflect.Slice:
		return manifest.List
	case reflect.String:
		return manifest.String
	case reflect.Bool:
		return manifest.Bool
	}
	return manifest.Int
}

func checkAll(items []manifest.Value, t reflect.Type, constraints string) error {
	for _, item := range items {
		if !item.Exists() { // as a selector, it would match everything
			return errorAt(item, errors.New("the list item is empty"))
		}
		if err := check(item, t, constraints); err != nil {
			return err
		}
	}
	return nil
}

func checkStruct(v manifest.Value, t reflect.Type) error {
	fields := fieldsOf(t)
	names := slices.Sorted(maps.Keys(fields))
	if err := checkKeys(v, names); err != nil {
		return err
	}
	for _, name := range names {
		constraints := fields[name].Tag.Get("jsonschema")
		if !v.Has(name) && slices.Contains(strings.Split(constraints, ","), "required") {
			return errorAt(v, fmt.Errorf("%s is required", name))
		}
		if err := check(v.Get(name), fields[name].Type, constraints); err != nil {
			return err
		}
	}
	return nil
}

func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	// kustomize's selector inherits a field that is no part of its syntax.
	delete(fields, "isClusterScoped")
	return fields
}

func checkKeys(v manifest.Value, known []string) error {
	for key, field := range v.Fields() {
		if !slices.Contains(known, key) {
			return errorAt(field, suggest.Unknown("key", key, known))
		}
	}
	return nil
}

func constraint(constraints, name string) []string {
	var values []string
	for c := range strings.SplitSeq(constraints, ",") {
		if value, ok := strings.CutPrefix(c, name+"="); ok {
			values = append(values, value)
		}
	}
	return values
}

func checkEnum(value, constraints string) error {
	if allowed := constraint(constraints, "enum"); allowed != nil && !slices.Contains(allowed, value) {
		return suggest.Unknown("value", value, allowed)
	}
	return nil
}

func checkRange(v manifest.Value, constraints string) error {
	n, ok := v.Int()
	for name, sign := range map[string]int{"minimum": -1, "maximum": 1} {
		for _, text := range constraint(constraints, name) {
			if bound, _ := strconv.Atoi(text); ok && sign*n > sign*bound {
				return fmt.Errorf("%d is beyond the %s of %d", n, name, bound)
			}
		}
	}
	return nil
}

// validate runs the checks that a type makes for itself.
func validate(v manifest.Value, t reflect.Type) error {
	decoded := reflect.New(t).Interface()
	err := v.Decode(decoded)
	if err == nil {
		switch typed := decoded.(type) {
		case interface{ Validate() error }:
			err = typed.Validate()
		case *types.Selector:
			_, err = kube.NewTarget(*typed)
		}
	}
	var inner interface {
		Place(manifest.Value) manifest.Value
	}
	if errors.As(err, &inner) {
		v = inner.Place(v)
	}
	return errorAt(v, err)
}

// errorAt gives err, unless it is nil, the place of v.
func errorAt(v manifest.Value, err error) error {
	if err == nil {
		return nil
	}
	e := &manifest.Error{File: "config", Line: v.Line(), Cause: err.Error()}
	if path := v.Path(); len(path) > 0 {
		e.Cause = path.String() + ": " + e.Cause
	}
	if o := v.Object(); o != nil {
		e.File = o.File().Name
	}
	return e
}
