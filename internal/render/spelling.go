package render

import (
	"regexp"
	"slices"
	"strconv"
	"sync"
)

var numberValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)[:=,\[-] *["']?([-+.]?[0-9][0-9a-fA-FxXo_.+-]*)["']? *(?:\r?$|[,\]}#])`)
})

// respeltIn adds the numbers that a text writes otherwise than they are printed, as 0022 for 18.
func respeltIn(text []byte, numbers map[float64]bool) {
	for rest := text; ; {
		at := numberValue().FindSubmatchIndex(rest)
		if at == nil {
			return
		}
		written := string(rest[at[2]:at[3]])
		n, err := strconv.ParseFloat(written, 64)
		if whole, notWhole := strconv.ParseInt(written, 0, 64); notWhole == nil {
			n, err = float64(whole), nil
		}
		if rest = rest[at[3]:]; err == nil && written != strconv.FormatFloat(n, 'f', -1, 64) {
			numbers[n] = true
		}
	}
}

// respelt serves as source.Delivery.Respelt. Any file may hold the unit's values or variables.
func (u *Unit) respelt() func(float64) bool {
	p := u.cluster.pass
	own := sync.OnceValue(u.Release.respelt)
	return func(n float64) bool { return p.respeltInTree()[n] || own()[n] }
}

func (p *pass) findRespelt() map[float64]bool {
	numbers, paths := map[float64]bool{}, slices.Concat(p.manifests, p.kustomizationFiles)
	for path := range p.claimed {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		text, _ := p.read(path)
		respeltIn(text, numbers)
	}
	return numbers
}

// respelt returns those of a chart and its values. A nil release has none.
func (r *Release) respelt() map[float64]bool {
	numbers := map[float64]bool{}
	if r == nil {
		return numbers
	}
	// A template's own numbers stay as they are, unless kustomize prints them again.
	for text := range r.request.Chart.Texts(len(r.Spec.PostRenderers) > 0) {
		respeltIn(text, numbers)
	}
	for _, path := range r.source.valuesFiles {
		text, _ := r.pass.read(path) // one that is inside the chart is among its texts
		respeltIn(text, numbers)
	}
	for _, text := range r.valueTexts {
		respeltIn(text, numbers)
	}
	return numbers
}
