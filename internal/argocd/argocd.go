// Package argocd reads Argo CD's objects as its controllers do: what an Application asks for, with
// which values, and which Applications a set generates. It opens no file and renders no chart.
package argocd

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

const group = "argoproj.io"

// The kinds that ask for units.
var (
	ApplicationKind = kube.Kind{Group: group, Name: "Application"}
	SetKind         = kube.Kind{Group: group, Name: "ApplicationSet"}
)

// Files are those of a repository or a chart, named from its root with slashes.
type Files interface {
	Names() []string // sorted
	Read(name string) ([]byte, error)
}

// An Error is why Argo CD would fail on an object or, with Unknown, why only Argo CD can tell what it gives.
type Error struct {
	Pointer string // a JSON Pointer into the object
	Cause   string
	Remedy  string
	Unknown bool
}

func (e *Error) Error() string { return e.Cause }

func refused(pointer, format string, args ...any) *Error {
	return &Error{Pointer: pointer, Cause: fmt.Sprintf(format, args...), Remedy: "correct that, or remove it"}
}

func unknown(pointer, format string, args ...any) *Error {
	return &Error{Pointer: pointer, Cause: fmt.Sprintf(format, args...), Unknown: true}
}

func (e *Error) next(remedy string) *Error {
	e.Remedy = remedy
	return e
}

// decode reads a part of an object. Its error quotes no value.
func decode(v manifest.Value, target any) error {
	err := v.Decode(target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return refused(v.Path().Pointer()+"/"+strings.ReplaceAll(mismatch.Field, ".", "/"), "%s has the wrong type", strings.TrimPrefix(v.Path().String()+"."+mismatch.Field, "."))
	} else if err != nil {
		return refused(v.Path().Pointer(), "%s cannot be read", v.Path())
	}
	return nil
}
