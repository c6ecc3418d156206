package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/mark"
)

// An Entry is a patch as it stands in a list of them.
type Entry struct {
	Rules  []string
	Target types.Selector
	Text   string

	exact *selector // of an object that a Component must find, if one tells it from the others
}

// Patch returns the entry as kustomize reads it.
func (e Entry) Patch() types.Patch { return types.Patch{Target: &e.Target, Patch: e.Text} }

// Same reports whether two entries differ only in comments and layout.
func (e Entry) Same(other Entry) bool {
	if e.Target != other.Target || e.Text == other.Text {
		return e.Target == other.Target
	}
	a, errA := yaml.YAMLToJSON([]byte(e.Text))
	b, errB := yaml.YAMLToJSON([]byte(other.Text))
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// Gives applies JSON patches to an object as kustomize does, with the same library. It fails unless
// the result is after. With a missing after, any result will do.
func Gives(patches []Entry, before, after manifest.Value) error {
	object := decode(before)
	object.annotations()[buildNote] = ""
	data, err := json.Marshal(object)
	for _, e := range patches {
		var patch jsonpatch.Patch
		if err == nil {
			patch, err = decodePatch(e.Text)
		}
		if err == nil {
			data, err = patch.Apply(data)
		}
	}
	if err != nil || !after.Exists() {
		return err
	}
	var got decoded
	if err := json.Unmarshal(data, &got); err != nil {
		return err
	}
	if delete(got.annotations(), buildNote); !reflect.DeepEqual(got, decode(after)) {
		return errors.New("it differs")
	}
	return nil
}

// rulesComment stands above each entry of a Component.
const rulesComment = "chartmend: "

// ReadComponent returns the patches in the kustomization file of one of our Components, and whether it adds objects.
func ReadComponent(text []byte) (entries []Entry, addsObjects bool) {
	f, err := manifest.Parse("", text)
	if err != nil || len(f.Documents()) == 0 {
		return nil, false
	}
	var comments [][]string
	for line := range strings.Lines(string(f.Original())) {
		if rules, ok := strings.CutPrefix(strings.TrimSpace(line), "# "+rulesComment); ok {
			comments = append(comments, strings.Split(rules, ", "))
		}
	}
	root := f.Documents()[0]
	for i, listed := range root.Get("patches").All {
		e := Entry{Text: listed.Get("patch").Str()}
		_ = listed.Get("target").Decode(&e.Target) // what cannot be read equals no patch, and is replaced
		if e.Rules = mark.Read(e.Text).Rules; len(comments) == root.Get("patches").Len() {
			e.Rules = comments[i]
		} else if e.Rules == nil {
			e.Rules = slices.Concat(comments...)
		}
		entries = append(entries, e)
	}
	return entries, root.Get("resources").Len() > 0
}

func decodePatch(text string) (jsonpatch.Patch, error) {
	var patch jsonpatch.Patch
	for steps := range slices.Chunk(strings.SplitAfter(strings.TrimSpace(text), "\n- "), batch) {
		part := strings.TrimSuffix(strings.Join(steps, ""), "- ")
		if patch != nil {
			part = "- " + part
		}
		data, err := yaml.YAMLToJSON([]byte(part))
		operations, unreadable := jsonpatch.DecodePatch(data)
		if err = cmp.Or(err, unreadable); err != nil {
			return nil, err
		}
		patch = append(patch, operations...)
	}
	return patch, nil
}
