package validation

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/schema"
)

// A definition is what a CRD asks of its resources.
type definition struct {
	namespaced bool
	versions   []schema.Served
	patterns   patterns

	// release is set if this comes from the table of Flux's kinds, and a newer Flux may allow more.
	release string
}

func readDefinition(crd *manifest.Object) *definition {
	return &definition{
		namespaced: crd.Get("spec", "scope").Str() == "Namespaced",
		versions:   schema.ReadCRD(crd.Root()),
		patterns:   patterns{},
	}
}

// patterns holds those that have been compiled, and nil for one that we cannot judge by.
type patterns map[string]*regexp.Regexp

func (p patterns) get(source string) *regexp.Regexp {
	re, ok := p[source]
	if !ok && source != "" && !isVariableKey(source) {
		re, _ = regexp.Compile(source) // the rule invalid-pattern reports one that does not compile
		p[source] = re
	}
	return re
}

// definitions holds the CRDs of one cluster that have been read. A CRD's tree is
// freed before the other objects are known, and parsing it again costs far more
// than reading its schema. So it is read in advance if its kind seems to be in use.
type definitions struct {
	read sync.Map // *manifest.Object to *definition

	once  sync.Once
	kinds map[string]bool
}

func (d *definitions) readInAdvance(p *rule.Pass, o *manifest.Object) {
	if !o.IsCRD() {
		return
	}
	d.once.Do(func() {
		var files []*manifest.File
		for _, u := range p.Units {
			files = append(files, u.Files...)
		}
		d.kinds = likelyKinds(files)
	})
	if d.kinds[o.Get("spec", "names", "kind").Str()] {
		d.read.Store(o, readDefinition(o))
	}
}

// of parses a CRD again, once, only if likelyKinds missed its resources.
func (d *definitions) of(crd *manifest.Object) *definition {
	if known, ok := d.read.Load(crd); ok {
		return known.(*definition)
	}
	fresh := readDefinition(crd)
	_ = crd.Release() // an edit that cannot be written fails the run later
	d.read.Store(crd, fresh)
	return fresh
}

// likelyKinds returns what follows "kind: " at the margin of a document or of a list's item.
func likelyKinds(files []*manifest.File) map[string]bool {
	kinds := map[string]bool{}
	for _, f := range files {
		for line := range bytes.Lines(f.Original()) {
			if len(line) > 2 && line[1] == ' ' {
				line = line[2:]
			}
			if kind, ok := bytes.CutPrefix(line, []byte("kind: ")); ok {
				kinds[string(bytes.Trim(kind, " \"'\r\n"))] = true
			}
		}
	}
	return kinds
}
