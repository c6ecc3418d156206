package validation

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/schema"
	"github.com/chartmend/chartmend/transformers/validation/internal/syntax"
)

const (
	maxPort   = 65535
	unbounded = math.MaxInt
)

// scalar checks what a scalar's type says of its value.
func (c *checker) scalar(v manifest.Value, t *schema.Type) {
	if c.depth == typesOnly {
		return
	}
	switch t.Form {
	case schema.String:
		if t.Enum != nil && c.depth == everything && (v.Str() != "" || !c.isRequired(v)) {
			c.oneOf(v, t.Enum)
		}
	case schema.Int32:
		c.between(v, math.MinInt32, math.MaxInt32)
	case schema.Quantity:
		c.quantity(v)
	case schema.Bytes:
		if _, err := base64.StdEncoding.DecodeString(v.Str()); err != nil {
			c.refuse(invalidValue, v, "encode it, as Helm's b64enc does", "the value is not in base64")
		}
	case schema.Time:
		if _, err := time.Parse(time.RFC3339, v.Str()); err != nil {
			c.refuse(invalidValue, v, fromChart, "%s is not a time such as 2006-01-02T15:04:05Z", c.show(v))
		}
	}
}

// isRequired reports whether the rule missing-field speaks of v if it is empty.
func (c *checker) isRequired(v manifest.Value) bool {
	f := c.owner().Field(v.Key())
	return f != nil && f.Required && c.custom == nil
}

// enum checks a string, if it is set, whose values OpenAPI does not list.
func (c *checker) enum(v manifest.Value, allowed ...string) {
	if s, ok := text(v); ok && s != "" {
		c.oneOf(v, allowed)
	}
}

func (c *checker) oneOf(v manifest.Value, allowed []string) {
	if slices.Contains(allowed, v.Str()) || c.leftToPortSpelling(v) {
		return
	}
	if c.owner().Name == "core.v1.Toleration" && (v.Str() == "Lt" || v.Str() == "Gt") {
		return // operators from Kubernetes 1.35 on
	}
	const few = 12
	allowed = slices.DeleteFunc(slices.Clone(allowed), func(s string) bool { return s == "" })
	f := c.refuse(invalidValue, v, fromChart, "%s is none of the %d values allowed", c.show(v), len(allowed))
	if len(allowed) <= few {
		f.Message = fmt.Sprintf("%s is not %s", c.show(v), either(allowed))
	}
	meant, isNear := closest(v.Str(), allowed)
	if isNear && v.Exists() {
		f.suggest("write "+meant, v.Set(meant))
	}
	if c.custom != nil && c.custom.release != "" && (!isNear || !isTypoOf(v.Str(), meant)) {
		f.doubt("as of " + c.custom.release)
	}
	c.unlessNewer(f)
}

func (c *checker) quantity(v manifest.Value) {
	s, isText := text(v)
	if _, ok := kube.ParseQuantity(s); ok || !isText {
		return
	}
	f := c.refuse(invalidValue, v, fromChart, "%s is not a quantity such as 500m, 2 or 1.5Gi", c.show(v))
	amount := strings.TrimRight(s, " KMGTkmgtiIbB")
	unit := strings.ToUpper(strings.TrimSpace(s[len(amount):]))
	if _, err := strconv.ParseFloat(amount, 64); err == nil && unit != "" && v.Key() != "cpu" && strings.ContainsAny(unit[:1], "KMGT") {
		f.suggest("write "+amount+unit[:1]+"i", v.Set(amount+unit[:1]+"i"))
	}
}

// quantityOf returns a valid quantity's value.
func quantityOf(v manifest.Value) (float64, bool) {
	if s, ok := text(v); ok {
		return kube.ParseQuantity(s)
	}
	return number(v)
}

// between checks a number's range. It returns the finding, or nil.
func (c *checker) between(v manifest.Value, low, high int) *finding {
	n, ok := number(v)
	switch {
	case !ok || float64(low) <= n && n <= float64(high):
		return nil
	case len(c.found) > 0 && c.found[len(c.found)-1].fault == invalidValue && slices.Equal(c.found[len(c.found)-1].At.Path(), v.Path()):
		c.found = c.found[:len(c.found)-1] // the narrower range says more than that of its type
	}
	if high == unbounded {
		return c.refuse(invalidValue, v, fromChart, "%s is less than %d, the least allowed", c.show(v), low)
	}
	return c.refuse(invalidValue, v, fromChart, "%s is not between %d and %d", c.show(v), low, high)
}

// atLeast checks the lower bound of several fields.
func (c *checker) atLeast(low int, v manifest.Value, names ...string) {
	for _, name := range names {
		if v.Has(name) {
			c.between(v.Get(name), low, unbounded)
		}
	}
}

// port checks a port's number or name.
func (c *checker) port(v manifest.Value) {
	c.between(v, 1, maxPort)
	if !c.leftToPortSpelling(v) {
		c.name(v, syntax.PortName)
	}
}

// share checks a count of pods or a percentage, and returns either.
func (c *checker) share(v manifest.Value, maxPercent int) (int, bool) {
	s, isText := text(v)
	if !isText {
		c.between(v, 0, unbounded)
		return v.Int()
	}
	percent, ok := syntax.ParsePercent(s)
	switch {
	case spells(s, schema.Int32, ""):
		c.refuse(wrongType, v, "", "this is a string, but Kubernetes expects an integer or a percentage").repair("remove the quotes", v.Unquote())
	case !ok:
		c.refuse(invalidValue, v, fromChart, "%s is neither an integer nor a percentage such as 25%%", c.show(v))
	case percent > maxPercent:
		c.refuse(invalidValue, v, fromChart, "%s is more than %d%%", c.show(v), maxPercent)
	}
	return percent, ok
}

// value checks the syntax of a string that is set.
func (c *checker) value(v manifest.Value, valid syntax.Rule) { c.spelling(invalidValue, v, valid) }

// values checks the syntax of each string of a list, where none may be empty.
func (c *checker) values(list manifest.Value, valid syntax.Rule) {
	for _, item := range list.All {
		if isEmpty(item) {
			c.refuse(invalidValue, item, "set it or remove it", "the item is empty, which the API server refuses")
		}
		c.value(item, valid)
	}
}

func (c *checker) spelling(id fault, v manifest.Value, valid syntax.Rule) *finding {
	s, ok := text(v)
	if !ok || s == "" {
		return nil
	}
	flaw := valid(s)
	if flaw == "" {
		return nil
	}
	return c.refuse(id, v, fromChart, "%s %s", c.show(v), flaw)
}

// doubt lowers a finding to a warning, and says what the verdict depends on.
func (f *finding) doubt(why string) {
	if f != nil {
		f.Severity, f.Message = rule.Warning, f.Message+", "+why
	}
}
