package inflation

import (
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/subst"
)

// A text is a string that holds $$ or ${: a value, or the key of one.
type text struct {
	at    manifest.Value
	value string
	isKey bool
	*setting
}

// appendTexts appends the texts in v. A key comes after its value, which cannot be edited once it is renamed.
func appendTexts(texts []text, v manifest.Value) []text {
	switch v.Type() {
	case manifest.String:
		if subst.HasDollars(v.Str()) {
			texts = append(texts, text{at: v, value: v.Str(), setting: &setting{}})
		}
	case manifest.List:
		for _, item := range v.All {
			texts = appendTexts(texts, item)
		}
	case manifest.Map:
		for key, field := range v.Fields() {
			if texts = appendTexts(texts, field); subst.HasDollars(key) {
				texts = append(texts, text{at: field, value: key, isKey: true, setting: &setting{}})
			}
		}
	}
	return texts
}

// rewrite returns the edits that give each text the value with its index.
func rewrite(texts []text, values []string) []manifest.Edit {
	var edits []manifest.Edit
	for i, t := range texts {
		switch {
		case values[i] == t.value:
		case t.isKey:
			edits = append(edits, t.at.Rename(values[i]).OverVariable())
		default:
			edits = append(edits, t.at.Set(values[i]).OverVariable())
		}
	}
	return edits
}

// An escape is a set of texts with some of their hazards escaped.
type escape struct {
	values      []string // by the index of the text
	left        bool     // some hazard was not escaped
	dollarsLeft bool     // and it is a $$

	// What substitution would have done at the others.
	at         manifest.Value // the gravest place
	unparsable string         // the first reference that it cannot parse
	variables  []string
	required   bool // one of them has no default
	dollars    bool
}

func isDollars(h subst.Hazard) bool {
	return h.Kind == subst.Dollars || h.Kind == subst.EscapedVariable
}

// escapeTexts escapes each hazard that is literal text.
func escapeTexts(texts []text, literal func(text, subst.Hazard) bool) escape {
	var e escape
	seen := map[string]bool{}
	for _, t := range texts {
		e.values = append(e.values, subst.Escape(t.value, func(h subst.Hazard) bool {
			if !literal(t, h) {
				e.left, e.dollarsLeft = true, e.dollarsLeft || isDollars(h)
				return false
			}
			if !e.needed() || h.Kind == subst.Malformed && e.unparsable == "" {
				e.at = t.at
			}
			e.required = e.required || h.Kind == subst.Variable && h.Fatal
			switch {
			case isDollars(h):
				e.dollars = true
			case h.Kind == subst.Malformed && e.unparsable == "":
				e.unparsable = quoteReference(t.value[h.Start:])
			case h.Kind == subst.Variable && !seen[h.Names[0]]:
				seen[h.Names[0]], e.variables = true, append(e.variables, h.Names[0])
			}
			return true
		}))
	}
	return e
}

// holds reports whether the texts have such a hazard.
func holds(texts []text, matches func(text, subst.Hazard) bool) bool {
	return escapeTexts(texts, matches).needed()
}

// quoteReference returns the ${...} at the start of s if it is one short word, and otherwise only its opening.
func quoteReference(s string) string {
	const longest = 40
	if end := strings.IndexAny(s[:min(len(s), longest)], "} \t\r\n"); end > 0 && s[end] == '}' {
		return s[:end+1]
	}
	return "a ${"
}

// needed reports whether anything was escaped.
func (e escape) needed() bool { return e.at.Object() != nil }

// effect says what substitution would do to the escaped texts. It lists the variables,
// so that users can spot their own. In a Secret even a name is part of a value.
func (e escape) effect() string {
	const mostVariables = 8
	if kube.KindOf(e.at.Object()) == kube.SecretKind {
		if e.unparsable != "" {
			return "Flux's substitution fails on text in this Secret"
		}
		return "Flux's substitution acts on text in this Secret"
	}
	var effects []string
	if e.unparsable != "" {
		effects = append(effects, "fails on "+e.unparsable)
	}
	if len(e.variables) == 1 {
		effects = append(effects, "reads ${"+e.variables[0]+"} as a variable")
	} else if len(e.variables) > 1 {
		effects = append(effects, "reads "+phrase.ListUpTo(mostVariables, e.variables)+" as variables")
	}
	if e.dollars {
		effects = append(effects, "turns $$ into $")
	}
	return "Flux's substitution " + phrase.List(effects)
}
