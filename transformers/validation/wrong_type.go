package validation

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/schema"
	"github.com/chartmend/chartmend/internal/source"
)

func fits(v manifest.Value, t *schema.Type) bool {
	switch have := v.Type(); t.Form {
	case schema.String, schema.Bytes, schema.Time:
		return have == manifest.String
	case schema.Int32, schema.Int64:
		return isWhole(v)
	case schema.Number:
		return have == manifest.Int || have == manifest.Float
	case schema.Bool:
		return have == manifest.Bool
	case schema.IntOrString:
		return have == manifest.String || isWhole(v)
	case schema.Quantity:
		return have == manifest.String || have == manifest.Int || have == manifest.Float
	case schema.List:
		return have == manifest.List
	case schema.Map, schema.Struct:
		return have == manifest.Map
	}
	return true
}

func describe(t *schema.Type) string {
	switch t.Form {
	case schema.Int32, schema.Int64:
		return manifest.Int.String()
	case schema.Number:
		return manifest.Float.String()
	case schema.Bool:
		return manifest.Bool.String()
	case schema.IntOrString:
		return "an integer or a string"
	case schema.Quantity:
		return "a quantity"
	case schema.List:
		return manifest.List.String()
	case schema.Map, schema.Struct:
		return manifest.Map.String()
	}
	return manifest.String.String()
}

func (c *checker) wrongType(v manifest.Value, t *schema.Type) {
	if c.leftToPortSpelling(v) {
		return
	}
	f := c.refuse(wrongType, v, fromChart, "this is %s, but Kubernetes expects %s", v.Type(), describe(t))
	have, s := v.Type(), v.Str()
	word := strings.ToLower(s)
	isScalar := have != manifest.List && have != manifest.Map
	switch {
	case t.Form == schema.String && isScalar:
		c.quote(f, v)
		if labels := v.Parent().Path(); len(labels) == 2 && labels[1].Key == "labels" && c.delivery.Repository && (c.delivery.Applier == source.Flux || c.delivery.Applier == "") {
			// The object is applied, and its labels may change what selects it once they arrive.
			f.Severity, f.Suggestion = rule.Warning, true
			f.Message = "this is " + have.String() + " and not a string, so Flux applies the object without any of its labels"
		}
	case t.Form == schema.Bytes && isScalar:
		f.Remedy = "encode it in base64, and put it in quotes"
	case have == manifest.String && spells(s, t.Form, v.Key()):
		f.repair("remove the quotes", v.Unquote())
	case t.Form == schema.Bool && c.delivery.Applier == source.Helm && slices.Contains([]string{"yes", "on", "no", "off"}, word):
		value := word == "yes" || word == "on" // the chart's bare word, which Flux's post-renderer has quoted
		f.repair("write "+strconv.FormatBool(value), v.Set(value))
	case t.Form == schema.List && (s == "" && v.Len() == 0):
		f.suggest("write []", v.Set([]string{}))
	case t.Form > schema.List && (s == "" && v.Len() == 0):
		f.suggest("write {}", v.Set(struct{}{}))
	case t.Form == schema.List && fits(v, t.Elem) && !v.Unknown() && !strings.Contains(s, " "):
		f.suggest("make it a list of one item", v.Set([]manifest.Value{v}))
	}
}

var (
	decimal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?$`) })
	octal   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^0[0-7]{3}$`) })
)

// spells reports whether a text, without its quotes, is a value of the form and
// can mean nothing else. A leading zero makes a number octal, which only a file's mode is sure to be.
func spells(s string, form schema.Form, key string) bool {
	switch form {
	case schema.Bool:
		return slices.Contains([]string{"true", "True", "TRUE", "false", "False", "FALSE"}, s)
	case schema.Int32, schema.Int64:
		if key == "mode" || key == "defaultMode" {
			return octal().MatchString(s) || s == "420" // "400" may be either base, but 420 is the default
		}
		return decimal().MatchString(s) && !strings.Contains(s, ".")
	case schema.Number:
		return decimal().MatchString(s)
	}
	return false
}

// leftToPortSpelling reports whether the rule port-spelling repairs the value.
func (c *checker) leftToPortSpelling(v manifest.Value) bool {
	switch c.owner().Name {
	case "core.v1.ContainerPort", "core.v1.ServicePort", "core.v1.HTTPGetAction", "core.v1.TCPSocketAction", "core.v1.GRPCAction",
		"networking.v1.NetworkPolicyPort", "networking.v1.ServiceBackendPort":
	default:
		return false
	}
	s, ok := text(v)
	if !ok || c.object.Kind == "PodTemplate" {
		return false
	}
	switch v.Key() {
	case "protocol":
		return slices.Contains([]string{"TCP", "UDP", "SCTP"}, strings.ToUpper(s))
	case "scheme":
		return slices.Contains([]string{"HTTP", "HTTPS"}, strings.ToUpper(s))
	}
	n, err := strconv.Atoi(s)
	return err == nil && 0 < n && n <= maxPort && v.Key() != "name"
}
