package argocd

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/helm"
)

// Helm is the helm block of a source.
type Helm struct {
	ReleaseName             string      `json:"releaseName"`
	Namespace               string      `json:"namespace"`
	ValueFiles              []string    `json:"valueFiles"`
	IgnoreMissingValueFiles bool        `json:"ignoreMissingValueFiles"`
	Values                  string      `json:"values"`
	ValuesObject            helm.Values `json:"valuesObject"`
	Parameters              []struct {
		Name        string `json:"name"`
		Value       string `json:"value"`
		ForceString bool   `json:"forceString"`
	} `json:"parameters"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
	SkipCRDs             bool     `json:"skipCrds"`
	SkipTests            bool     `json:"skipTests"`
	SkipSchemaValidation bool     `json:"skipSchemaValidation"`
	KubeVersion          string   `json:"kubeVersion"`
	APIVersions          []string `json:"apiVersions"`
	Version              string   `json:"version"`
	PassCredentials      bool     `json:"passCredentials"`

	text string // if it was given as that
}

// ParseHelm reads a helm block that is given as text, as the plugin gets it.
func ParseHelm(text string) (h Helm, err error) {
	if yaml.UnmarshalStrict([]byte(text), &h) != nil { // its error may quote a value
		return h, errors.New("it is not YAML with the fields of an Application's spec.source.helm")
	}
	h.text = text
	return h, nil
}

// Referenced returns the paths that the block takes from the source with this ref.
func (h Helm) Referenced(ref string, env Env) (paths []string) {
	names := slices.Clone(h.ValueFiles)
	for _, p := range h.FileParameters {
		names = append(names, p.Path)
	}
	for _, name := range names {
		if rest, ok := strings.CutPrefix(name, "$"+ref+"/"); ok {
			paths = append(paths, env.Expand(rest))
		}
	}
	return paths
}

// ValueSources are where the paths in a helm block lead.
type ValueSources struct {
	Files Files            // the chart's repository, or the chart if that is in none
	Dir   string           // of the chart, in Files
	Refs  map[string]Files // of the sources that have a ref
	Env   Env

	// Note is given the texts that hold values, with their authors' spelling.
	Note func(text []byte)
}

// A valueFile is one file, or a pattern.
type valueFile struct {
	in   Files
	name string
}

func (s ValueSources) locate(written string) valueFile {
	if ref, rest, _ := strings.Cut(written, "/"); strings.HasPrefix(ref, "$") && s.Refs[ref[1:]] != nil {
		return valueFile{s.Refs[ref[1:]], path.Join(".", s.Env.Expand(rest))}
	}
	name := s.Env.Expand(written)
	if path.IsAbs(name) {
		return valueFile{s.Files, path.Join(".", name)}
	}
	return valueFile{s.Files, path.Join(s.Dir, name)}
}

// matches returns the files that a pattern stands for, or else the file itself.
func (f valueFile) matches() (files []valueFile) {
	if !strings.ContainsAny(f.name, "*?[") {
		return []valueFile{f}
	}
	deep, err := glob.Compile(f.name, '/')
	flat, _ := glob.Compile(strings.ReplaceAll(f.name, "**/", ""), '/') // ** may stand for no folder
	for _, name := range f.in.Names() {
		if err == nil && (deep.Match(name) || flat != nil && flat.Match(name)) {
			files = append(files, valueFile{f.in, name})
		}
	}
	return files
}

// MergeValues returns what Argo CD gives to helm template: the files, the inline values, and then the
// parameters. The pointer is to the source. The error is an *Error, and quotes no value.
func (h Helm) MergeValues(from ValueSources, pointer string) (helm.Values, error) {
	pointer += "/helm"
	values, err := h.readFiles(from, pointer+"/valueFiles")
	if err != nil {
		return nil, err
	}
	from.Note([]byte(h.text))
	inline := h.ValuesObject
	if inline == nil {
		if inline, err = helm.ParseValues([]byte(h.Values)); err != nil {
			return nil, refused(pointer+"/values", "helm.values is %v", err)
		}
	}
	values = values.Merge(inline).Map(func(scalar any) any { return scalar }) // Set changes it in place
	for _, mode := range []helm.SetMode{helm.SetTyped, helm.SetString} {
		for _, p := range h.Parameters {
			if p.ForceString != (mode == helm.SetString) {
				continue
			}
			if err := values.Set(p.Name, escapeCommas(from.Env.Expand(p.Value)), mode); err != nil {
				return nil, refused(pointer+"/parameters", "its parameter %s cannot be set: %v", p.Name, err)
			}
		}
	}
	for _, p := range h.FileParameters {
		f := from.locate(p.Path)
		text, err := f.in.Read(f.name)
		if err == nil {
			err = values.Set(p.Name, strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(string(text)), helm.SetString)
		}
		if err != nil {
			return nil, refused(pointer+"/fileParameters", "its parameter %s cannot be set from %s", p.Name, p.Path).next("correct the path, or add the file")
		}
	}
	return values, nil
}

// readFiles merges each file once. One that is named keeps its own place, though a pattern matches it too.
func (h Helm) readFiles(from ValueSources, pointer string) (helm.Values, error) {
	values, named, read := helm.Values{}, map[valueFile]bool{}, map[valueFile]bool{}
	for _, written := range h.ValueFiles {
		named[from.locate(written)] = true
	}
	for _, written := range h.ValueFiles {
		if scheme, _, remote := strings.Cut(written, "://"); remote {
			return nil, unknown(pointer, "one of its values files is a %s:// URL, which is not fetched", scheme)
		}
		listed := from.locate(written)
		if strings.HasPrefix(listed.name, "../") {
			return nil, refused(pointer, "its values file %s is outside the repository or the chart", written).next("correct the path, or take it from a source with a ref")
		}
		found := false
		for _, f := range listed.matches() {
			text, err := f.in.Read(f.name)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if found = true; read[f] || named[f] && f != listed {
				continue
			}
			var more helm.Values
			if err == nil {
				more, err = helm.ParseValues(text)
			}
			if err != nil {
				return nil, refused(pointer, "its values file %s cannot be used: %v", f.name, err).next("correct that file")
			}
			from.Note(text)
			values, read[f] = values.Merge(more), true
		}
		if !found && !h.IgnoreMissingValueFiles {
			return nil, refused(pointer, "its values file %s does not exist", written).next("correct the path, or set ignoreMissingValueFiles")
		}
	}
	return values, nil
}

// escapeCommas keeps a value whole for --set, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}
