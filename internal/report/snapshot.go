package report

import (
	"bytes"
	"encoding/json"
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/secret"
	"github.com/chartmend/chartmend/internal/source"
)

type renderedUnit struct {
	jsonUnit
	Objects []json.RawMessage `json:"objects"`

	templates []string
}

// applied returns a unit as its applier sends it. A fault that shows only then becomes the unit's.
func applied(u *source.Unit, showSecrets bool) (renderedUnit, error) {
	shown, reveal := u, secret.Itself
	if !showSecrets {
		reveal = nil
	} else if u.Revealed != nil {
		var err error
		if shown, err = u.WithText(u.Revealed); err == nil {
			err = manifest.Load(shown.Files, nil)
		}
		if err != nil {
			return renderedUnit{}, err
		}
	}
	objects, fault := shown.Apply(reveal)
	if fault != nil && u.Fault == nil {
		u.Fail(*fault)
	}
	rendered := renderedUnit{jsonUnit: unitOf(u), Objects: []json.RawMessage{}}
	for _, o := range objects {
		text, err := o.Root().MarshalJSON()
		if err == nil && !showSecrets {
			text, err = secret.MaskJSON(text)
		}
		if err != nil {
			return rendered, fmt.Errorf("%s in %s cannot be written as JSON", o, u.ID)
		}
		rendered.Objects, rendered.templates = append(rendered.Objects, text), append(rendered.templates, o.From.Template())
	}
	return rendered, nil
}

// Snapshot returns what the appliers would send, as a YAML stream or as JSON.
func Snapshot(s *source.Snapshot, asJSON, showSecrets bool) ([]byte, error) {
	var all struct {
		Units []renderedUnit `json:"units"`
	}
	var b bytes.Buffer
	for _, u := range s.Units {
		rendered, err := applied(u, showSecrets)
		if err != nil {
			return nil, err
		}
		if all.Units = append(all.Units, rendered); asJSON {
			continue
		}
		for i, object := range rendered.Objects {
			text, err := yaml.JSONToYAML(object)
			if err != nil {
				return nil, fmt.Errorf("an object of %s cannot be written as YAML", u.ID)
			}
			if b.WriteString("---\n" + printable(u.ID.Comment()) + "\n"); rendered.templates[i] != "" {
				b.WriteString("# Source: " + printable(rendered.templates[i]) + "\n")
			}
			b.Write(text)
		}
	}
	if asJSON {
		return indented(all), nil
	}
	return b.Bytes(), nil
}

// Faults returns a line for each unit that is not rendered in full.
func Faults(s *source.Snapshot) []byte {
	var b bytes.Buffer
	for _, u := range s.Units {
		switch {
		case u.Fault != nil:
			state := map[source.Status]string{source.Broken: "is broken", source.NotInspected: "was not inspected"}[u.Fault.Status]
			b.WriteString(printable(fmt.Sprintf("%s:%d: %s %s: %s", u.Fault.File, u.Fault.Line, u.ID, state, u.Fault.Reason)) + "\n")
		case u.Uncertain != "":
			b.WriteString(printable(fmt.Sprintf("%s:%d: %s may differ: %s", u.Entry.File, u.Entry.Line, u.ID, u.Uncertain)) + "\n")
		}
	}
	return b.Bytes()
}
