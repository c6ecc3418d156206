package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/compare"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/phrase"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
)

// An ObjectChange is what an upgrade does to one object, or why a unit's objects cannot be compared.
type ObjectChange struct {
	unit    source.ID
	object  manifest.Ref
	verb    verb
	comment string
	hunks   hunks
}

type verb string

const (
	added      verb = "added"
	changed    verb = "changed"
	moved      verb = "moved"
	removed    verb = "removed"
	folded     verb = "folded" // it differs only in what is noise
	uncompared verb = "not compared"
)

// A side is the objects of one cluster in one state, as their appliers send them.
type side struct {
	objects []*manifest.Object
	unitOf  map[*manifest.Object]source.ID
	random  map[*manifest.Object][]manifest.Path
	faults  map[source.ID]*source.Fault
}

func sideOf(units []*source.Unit) (side, error) {
	s := side{unitOf: map[*manifest.Object]source.ID{}, random: map[*manifest.Object][]manifest.Path{}, faults: map[source.ID]*source.Fault{}}
	for _, u := range units {
		if s.faults[u.ID] = u.Fault; u.Fault != nil {
			continue
		}
		if err := manifest.Load(u.Files, nil); err != nil {
			return s, err
		}
		varying := compare.Renders(u.Delivery.Renders)
		objects, _ := u.Apply(nil) // the findings tell of a fault
		for _, o := range objects {
			s.objects, s.unitOf[o.Object], s.random[o.Object] = append(s.objects, o.Object), u.ID, varying[o.From.OriginalRef()]
		}
	}
	return s, nil
}

func (s side) isUnknown(unit source.ID) bool { return s.faults[unit] != nil }

func (s side) hasRandomName(o *manifest.Object) bool {
	return slices.ContainsFunc(s.random[o], func(p manifest.Path) bool { return p.String() == "metadata.name" })
}

// Changes compares two snapshots. The result is grouped by cluster and unit.
func Changes(before, after *source.Snapshot) ([]ObjectChange, error) {
	all := []ObjectChange{}
	both := &source.Snapshot{Units: slices.Concat(after.Units, before.Units)}
	for _, units := range both.Clusters() {
		was, err := sideOf(before.Cluster(units[0].ID.Cluster))
		if err != nil {
			return nil, err
		}
		now, err := sideOf(after.Cluster(units[0].ID.Cluster))
		if err != nil {
			return nil, err
		}
		byUnit := map[source.ID][]ObjectChange{}
		place := func(o *manifest.Object) string { return cmp.Or(now.unitOf[o], was.unitOf[o]).String() }
		for _, pair := range compare.Objects(was.objects, now.objects, place) {
			c, err := changeOf(pair, was, now)
			if err != nil {
				return nil, err
			}
			if c.verb != "" {
				byUnit[c.unit] = append(byUnit[c.unit], c)
			}
		}
		seen := map[source.ID]bool{}
		for _, u := range units {
			if seen[u.ID] {
				continue
			}
			seen[u.ID] = true
			if fault := now.faults[u.ID]; fault != nil {
				all = append(all, ObjectChange{unit: u.ID, verb: uncompared, comment: fault.Reason})
			} else if fault := was.faults[u.ID]; fault != nil {
				all = append(all, ObjectChange{unit: u.ID, verb: uncompared, comment: "in the previous state, " + fault.Reason})
			}
			all = append(all, byUnit[u.ID]...)
		}
	}
	return all, nil
}

// changeOf gives no verb to an object that stays, or that the other state may have unseen.
func changeOf(pair compare.Pair, was, now side) (c ObjectChange, err error) {
	before, after := pair.Before, pair.After
	var oldEdits, newEdits []fieldValue
	switch {
	case before == nil:
		c = ObjectChange{unit: now.unitOf[after], object: after.Ref, verb: added}
		if was.isUnknown(c.unit) || now.hasRandomName(after) {
			return ObjectChange{}, nil
		}
	case after == nil:
		c = ObjectChange{unit: was.unitOf[before], object: before.Ref, verb: removed}
		if now.isUnknown(c.unit) || was.hasRandomName(before) {
			return ObjectChange{}, nil
		}
	default:
		c = ObjectChange{unit: now.unitOf[after], object: after.Ref}
		differences := compare.Values(before.Root(), after.Root())
		oldEdits, newEdits = foldNoise(differences, now.random[after])
		if from := was.unitOf[before]; from != c.unit {
			c.verb, c.comment = moved, "from "+from.Ref.String()
		}
		if len(differences) == len(oldEdits) {
			if len(differences) > 0 {
				c.verb = cmp.Or(c.verb, folded)
			}
			return c, nil
		}
		c.verb = cmp.Or(c.verb, changed)
	}
	oldText, err := canonical(before, oldEdits)
	if err != nil {
		return c, err
	}
	newText, err := canonical(after, newEdits)
	if err != nil {
		return c, err
	}
	if oldText, newText, err = maskPair(oldText, newText); err != nil {
		return c, fmt.Errorf("%s: %w", c.object, err)
	}
	c.hunks.compare(oldText, newText)
	c.hunks.close()
	return c, nil
}

// A fieldValue is a text to show in a field's place.
type fieldValue struct {
	path manifest.Path
	text string
}

// foldNoise returns what to show on each side, so that the differences which every upgrade has disappear.
func foldNoise(differences []compare.Difference, random []manifest.Path) (before, after []fieldValue) {
	for _, d := range differences {
		path := d.After.Path()
		switch {
		case d.Before.Type() != manifest.String || d.After.Type() != manifest.String:
		case slices.ContainsFunc(random, func(p manifest.Path) bool { return slices.Equal(p, path) }) && !isDocument(d.After):
			before, after = append(before, fieldValue{path, "(random)"}), append(after, fieldValue{path, "(random)"})
		case isVersionLabel(path) || compare.IsChecksum(path):
			before = append(before, fieldValue{path, d.After.Str()})
		}
	}
	return before, after
}

// isDocument reports whether a text has lines that may change for other reasons than a random one among them.
func isDocument(v manifest.Value) bool {
	text := v.Str()
	if secret.Is(v.Object()) {
		text = secret.Data(v.Object())[v.Key()]
	}
	return strings.Contains(strings.TrimSpace(text), "\n") && !strings.HasPrefix(text, "-----BEGIN ")
}

// isVersionLabel leaves out claim templates, where a new version is refused.
func isVersionLabel(path manifest.Path) bool {
	n := len(path)
	return n > 1 && path[n-2].Key == "labels" && slices.Contains([]string{"helm.sh/chart", "chart", "app.kubernetes.io/version"}, path[n-1].Key) &&
		!slices.ContainsFunc(path, func(s manifest.Step) bool { return s.Key == "volumeClaimTemplates" })
}

// canonical writes an object with sorted keys and one style, so that only a change of meaning shows.
func canonical(o *manifest.Object, shown []fieldValue) ([]byte, error) {
	if o == nil {
		return nil, nil
	}
	text, _ := o.Root().MarshalJSON()
	if f, err := manifest.Parse("object", text); len(shown) > 0 && err == nil && len(f.Objects()) == 1 {
		var edits []manifest.Edit
		for _, field := range shown {
			edits = append(edits, f.Objects()[0].Root().At(field.path).Set(field.text).OverVariable())
		}
		_, _ = manifest.Apply(edits, nil) // an encrypted object stays as it is
		text, _ = f.Objects()[0].Root().MarshalJSON()
	}
	text, err := yaml.JSONToYAML(text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written as YAML", o)
	}
	return text, nil
}

// maskPair hides the values of Secrets, and marks each hidden line that the other text lacks.
func maskPair(before, after []byte) (oldText, newText []byte, err error) {
	mask := func(text, other []byte, mark string) ([]byte, error) {
		f, err := manifest.Parse("object", text)
		if err != nil {
			return nil, err
		}
		masked, _, err := f.Masked()
		if err != nil || other == nil || bytes.Equal(masked, text) {
			return masked, err
		}
		shared := map[string]bool{}
		for line := range bytes.Lines(other) {
			shared[string(line)] = true
		}
		lines, shown := slices.Collect(bytes.Lines(text)), slices.Collect(bytes.Lines(masked))
		for i := range min(len(lines), len(shown)) {
			if !bytes.Equal(lines[i], shown[i]) && !shared[string(lines[i])] {
				shown[i] = fmt.Appendf(nil, "%s %s\n", bytes.TrimRight(shown[i], "\n"), mark)
			}
		}
		return bytes.Join(shown, nil), nil
	}
	if oldText, err = mask(before, after, "(previous)"); err == nil {
		newText, err = mask(after, before, "(changed)")
	}
	return oldText, newText, err
}

func (c ObjectChange) unitTitle() string {
	if c.unit.Name == "" {
		return "the input"
	}
	return printable(c.unit.String())
}

func (c ObjectChange) title() string {
	if c.verb == uncompared {
		return printable("not compared: " + c.comment)
	}
	return printable(strings.TrimSpace(fmt.Sprintf("%s %s %s", c.object, c.verb, c.comment)))
}

// ChangesText returns a unified diff of each object, under the name of its unit, and a one-line summary.
func ChangesText(changes []ObjectChange, t Terminal) []byte {
	var b bytes.Buffer
	var unit *source.ID
	for _, c := range changes {
		if c.verb == folded {
			continue
		}
		if unit == nil || *unit != c.unit {
			unit = &c.unit
			b.WriteString(t.paint(bold, "# "+c.unitTitle()) + "\n")
		}
		b.WriteString(t.paint(dim, "# "+c.title()) + "\n")
		from, to := "a/"+printable(c.object.String()), "b/"+printable(c.object.String())
		switch c.verb {
		case added:
			from = "/dev/null"
		case removed:
			to = "/dev/null"
		}
		b.Write(t.diff(from, to, &c.hunks))
	}
	b.WriteString("# " + countChanges(changes) + "\n")
	return b.Bytes()
}

func countChanges(changes []ObjectChange) string {
	counts := map[verb]int{}
	for _, c := range changes {
		counts[c.verb]++
	}
	var parts []string
	for _, v := range []verb{changed, added, removed, moved} {
		if counts[v] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[v], v))
		}
	}
	if counts[folded] > 0 {
		parts = append(parts, fmt.Sprintf("%d with only new version labels, checksums or random values", counts[folded]))
	}
	line := "Objects: " + cmp.Or(strings.Join(parts, ", "), "none changed") + "."
	if n := counts[uncompared]; n > 0 {
		line += " Not compared: " + phrase.Count(n, "unit") + "."
	}
	return line
}
