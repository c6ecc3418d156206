package validation

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/source"
)

// quote makes a string of a scalar. Helm and kustomize print a number in their own way, 0022 as 18,
// and quoting that would turn a refusal into a wrong value that nobody sees.
func (c *checker) quote(f *finding, v manifest.Value) {
	n, isNumber := number(v)
	if !isNumber {
		f.repair("put it in quotes", v.Quote())
		return
	}
	written := c.delivery.Written(v)
	if m, ok := number(written); !ok || m != n {
		written = v
	}
	tool, text := c.respeller(written, n), written.Str()
	switch {
	case tool == "" && text == v.Str():
		f.repair("put it in quotes", v.Quote())
	case tool == "":
		f.repair("write it as its source file does, in quotes", v.Set(text))
	case strings.Contains(text, "e") && math.Abs(n) < 1e21:
		digits := strconv.FormatFloat(n, 'f', -1, 64)
		f.Message += "; " + tool + " has probably respelt it"
		f.suggest("write "+c.showDigits(v, digits), v.Set(digits))
	default:
		example := "1.10 as 1.1"
		if written.Type() == manifest.Int {
			example = "0022 as 18"
		}
		f.Message += fmt.Sprintf("; %s may have reformatted it (it prints %s)", tool, example)
		f.suggest("write "+c.showDigits(v, text), v.Quote())
	}
}

func (c *checker) showDigits(v manifest.Value, digits string) string {
	if c.show(v) != v.Str() {
		return "its digits in quotes"
	}
	return strconv.Quote(digits)
}

// respeller names the tool that may have given a number its spelling, or returns "" if its author did.
func (c *checker) respeller(v manifest.Value, n float64) string {
	o, text := v.Object(), v.Str()
	short := text == strconv.FormatFloat(n, 'g', -1, 64)
	switch {
	case c.delivery.Respelt != nil && !strings.Contains(text, "e") && !c.delivery.Respelt(n):
		return ""
	case short && (c.delivery.Applier == source.Helm || kube.FromChart(o)):
		return "Helm"
	case short && strings.Contains(text, "e"):
		return "Helm or kustomize"
	case (short || text == strconv.FormatFloat(n, 'f', -1, 64)) && mayBeBuilt(v):
		return "kustomize"
	}
	return ""
}

// mayBeBuilt reports whether the keys on the way to v are sorted, as kustomize prints them. Keys after
// the way do not count, since a repair may have appended them. Nor do those with digits or punctuation,
// for which kustomize has its own order.
func mayBeBuilt(v manifest.Value) bool {
	const mostKeys = 64
	at := v.Object().Root()
	for _, step := range v.Path() {
		previous, seen := "", 0
		for key := range at.Fields() {
			if !strings.ContainsFunc(key, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' }) {
				if key < previous {
					return false
				}
				previous = key
			}
			if seen++; key == step.Key || seen == mostKeys {
				break
			}
		}
		at = at.At(manifest.Path{step})
	}
	return true
}
