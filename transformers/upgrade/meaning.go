package upgrade

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

// A comparison returns where the server finds two values of a field to differ.
type comparison func(before, after manifest.Value) []compare.Difference

// plainly compares a field in which a zero value is as good as none.
func plainly(before, after manifest.Value) []compare.Difference {
	return slices.DeleteFunc(certain(before, after), func(d compare.Difference) bool { return isZero(d.Before) && isZero(d.After) })
}

func isZero(v manifest.Value) bool {
	return !v.Exists() || v.Equal("") || v.Equal(false) || (v.Type() == manifest.Map || v.Type() == manifest.List) && v.Len() == 0
}

// orDefault compares a field that has a default.
func orDefault(value any) comparison {
	return func(before, after manifest.Value) []compare.Difference {
		filled := func(v manifest.Value) manifest.Value {
			if !v.Exists() || v.Equal("") {
				return valueOf(value)
			}
			return v
		}
		return certain(filled(before), filled(after))
	}
}

// typed compares a field as the server does: decoded into its Go type, which settles whether
// false or {} is the same as nothing. prepare fills in defaults and clears what may change.
func typed[T any](prepare func(before, after *T)) comparison {
	return func(before, after manifest.Value) []compare.Difference {
		if before.Equal(after) {
			return nil
		}
		var a, b T
		if before.Decode(&a) != nil || after.Decode(&b) != nil { // as when a number is a variable
			return slices.DeleteFunc(certain(before, after), func(d compare.Difference) bool { return !d.Before.Exists() || !d.After.Exists() })
		}
		if prepare != nil {
			prepare(&a, &b)
		}
		return certain(valueOf(a), valueOf(b))
	}
}

// both is a prepare function that treats the two sides alike.
func both[T any](fill func(*T)) func(before, after *T) {
	return func(before, after *T) {
		fill(before)
		fill(after)
	}
}

// certain leaves out the differences that a variable may undo, and two spellings of one quantity.
func certain(before, after manifest.Value) []compare.Difference {
	return slices.DeleteFunc(compare.Values(before, after), func(d compare.Difference) bool {
		a, b := d.Before.Str(), d.After.Str()
		if isVariable(d.Before) || isVariable(d.After) {
			return true
		}
		x, isQuantity := kube.ParseQuantity(a)
		y, isAnother := kube.ParseQuantity(b)
		return isQuantity && isAnother && x == y && slices.ContainsFunc(d.After.Path(), func(s manifest.Step) bool {
			return slices.Contains([]string{"resources", "overhead", "sizeLimit", "divisor"}, s.Key)
		})
	})
}

// isVariable is true for one word that a variable may make anything. Two scripts differ whatever their variables are.
func isVariable(v manifest.Value) bool {
	return v.Type() == manifest.String && v.Unknown() && !strings.ContainsAny(v.Str(), " \n")
}

// valueOf is for what was decoded from a manifest or is a literal, and so marshals.
func valueOf(x any) manifest.Value {
	v, _ := manifest.ValueOf(x)
	return v
}
