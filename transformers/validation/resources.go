package validation

import (
	"math"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/transformers/validation/internal/syntax"
)

// tolerance is needed since 100m is not exactly 0.1 in floating point.
const tolerance = 1 + 1e-12

func (c *checker) resources(v manifest.Value) {
	limits := map[string]manifest.Value{}
	for name, limit := range v.Get("limits").Fields() {
		limits[name] = limit
		c.notNegative(limit)
		if n, ok := quantityOf(limit); ok && isExtended(name) && math.Abs(n-math.Round(n)) > 1e-3 {
			c.refuse(invalidValue, limit, fromChart, "%s comes only in whole units", name)
		}
	}
	c.keys(invalidName, v.Get("limits"), resourceName)
	c.keys(invalidName, v.Get("requests"), resourceName)
	for name, request := range v.Get("requests").Fields() {
		c.notNegative(request)
		limit, limited := limits[name]
		want, ok := quantityOf(request)
		ok = ok || !request.Exists()
		most, known := quantityOf(limit)
		known = known || limited && !limit.Exists() // the server reads null as zero
		exclusive := strings.HasPrefix(name, "hugepages-") || isExtended(name)
		switch {
		case !ok || isVariableKey(name):
		case known && most >= 0 && want > most*tolerance:
			c.refuse(conflictingFields, request, "lower the request or raise the limit", "the request, %s, is more than the limit, %s", request.Str(), spellQuantity(limit))
		case exclusive && (!limited || known && most > want*tolerance):
			c.refuse(conflictingFields, request, "set the limit to the same amount", "%s cannot be overcommitted, so its limit must equal its request", name)
		}
	}
}

func isExtended(resource string) bool {
	return strings.Contains(resource, "/") && !strings.Contains(resource, "kubernetes.io/")
}

func spellQuantity(v manifest.Value) string {
	if !v.Exists() {
		return "which is null and so zero"
	}
	return v.Str()
}

func (c *checker) notNegative(quantity manifest.Value) {
	if n, ok := quantityOf(quantity); ok && n < 0 {
		c.refuse(invalidValue, quantity, fromChart, "%s is negative", c.show(quantity))
	}
}

func resourceName(s string) string {
	switch {
	case s == "cpu", s == "memory", s == "ephemeral-storage", strings.HasPrefix(s, "hugepages-"):
		return ""
	case !strings.Contains(s, "/"):
		return "is not cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain, such as nvidia.com/gpu"
	}
	return syntax.QualifiedName(s)
}

func containerResource(s string) string {
	if list, name, _ := strings.Cut(s, "."); list != "limits" && list != "requests" || strings.Contains(name, "/") || resourceName(name) != "" {
		return "is not a container's resource, such as limits.cpu or requests.memory"
	}
	return ""
}

func (c *checker) resourceRef(v manifest.Value) {
	resource, divisor := v.Get("resource"), v.Get("divisor")
	c.value(resource, containerResource)
	units := []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
	if strings.HasSuffix(resource.Str(), ".cpu") {
		units = []string{"1m", "1"}
	}
	n, _ := quantityOf(divisor)
	isUnit := func(unit string) bool {
		size, _ := kube.ParseQuantity(unit)
		return math.Abs(n/size-1) < 1e-9
	}
	if n != 0 && isSet(resource) && !slices.ContainsFunc(units, isUnit) {
		c.refuse(invalidValue, divisor, fromChart, "%s is not %s", c.show(divisor), either(units))
	}
}

func (c *checker) quota(spec manifest.Value) {
	for _, amount := range spec.Get("hard").Fields() {
		c.notNegative(amount)
	}
}

func (c *checker) limitRange(v manifest.Value) {
	ascending := []string{"min", "defaultRequest", "default", "max"}
	for i, lower := range ascending {
		for name, amount := range v.Get(lower).Fields() {
			low, ok := quantityOf(amount)
			if j := slices.IndexFunc(ascending[i+1:], func(higher string) bool {
				high, known := quantityOf(v.Get(higher, name))
				return ok && known && low > high*tolerance && high >= 0
			}); j >= 0 {
				c.refuse(conflictingFields, amount, "lower it, or raise the other", "this is more than %s.%s", ascending[i+1+j], name)
			}
		}
	}
}
