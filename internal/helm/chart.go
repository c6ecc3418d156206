package helm

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/chartmend/chartmend/internal/files"
)

// A Chart is a folder or an archive on this machine. It holds none of the chart's files.
type Chart struct {
	Path          string
	Name, Version string

	real    string // Path, absolute and without links
	without omitted
	summary func() summary
}

// A summary is what is kept of a chart once it has been loaded.
type summary struct {
	name, version        string
	digest               string
	random, readsCluster bool
	reads                *Reads
	apis                 []string
	missing              []chartv2.Dependency // not in charts/, as is usual in git; with their locked versions
	err                  error
}

// omitted names files and folders of a chart that count as absent, from its folder and with slashes.
type omitted []string

func (o omitted) has(f *common.File) bool {
	for name := f.Name; name != "."; name = path.Dir(name) {
		if _, found := slices.BinarySearch(o, name); found {
			return true
		}
	}
	return false
}

// key is the same for the same files of the same chart.
func (o omitted) key(path string) string { return strings.Join(append([]string{path}, o...), "\x00") }

// Open reads the chart in a folder or an archive, without some of its files or folders.
func (c *Client) Open(path string, without ...string) (*Chart, error) {
	without = slices.Sorted(slices.Values(without))
	return c.opened.do(omitted(without).key(path), func() (*Chart, error) { return open(path, without...) })
}

func open(path string, without ...string) (*Chart, error) {
	chart := unread(path, without...)
	s := chart.summary()
	if s.err != nil {
		return nil, s.err
	}
	chart.Name, chart.Version = s.name, s.version
	return chart, nil
}

// unread returns a chart that is loaded when it is first asked something.
func unread(path string, without ...string) *Chart {
	return &Chart{Path: path, real: files.RealPath(path), without: without, summary: sync.OnceValue(func() summary { return summarize(path, without, nil) })}
}

// MayVary reports whether a template may call a function that differs from one
// render to the next. Only a second render can tell.
func (c *Chart) MayVary() bool { return c.summary().random }

// ReadsCluster reports whether a template may use lookup, or tell an install from an upgrade.
func (c *Chart) ReadsCluster() bool { return c.summary().readsCluster }

// APIs lists those of custom resources that a template may look for in .Capabilities.
func (c *Chart) APIs() []string { return c.summary().apis }

// APIsIn returns each API version in a text, with its kind if it has one.
func APIsIn(text string) (apis []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`(),", r) }) {
		if group, version, _ := strings.Cut(word, "/"); strings.Contains(group, ".") && len(version) > 1 && version[0] == 'v' && unicode.IsDigit(rune(version[1])) {
			apis = append(apis, word)
		}
	}
	return apis
}

// Template returns the text of a template, named from the chart's folder as in charts/sub/templates/x.yaml, or nil.
func (c *Chart) Template(name string) []byte {
	chart, _ := load(c.real, c.without)
	for chart != nil {
		if at := slices.IndexFunc(chart.Templates, func(f *common.File) bool { return f.Name == name }); at >= 0 {
			return chart.Templates[at].Data
		}
		folder, rest, _ := strings.Cut(strings.TrimPrefix(name, "charts/"), "/")
		at := slices.IndexFunc(chart.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == folder })
		if at < 0 {
			break
		}
		chart, name = chart.Dependencies()[at], rest
	}
	return nil
}

// Texts yields the chart's files of values, and perhaps its templates, with those of its subcharts.
func (c *Chart) Texts(templates bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		loaded, err := load(c.real, c.without)
		for charts := []*chartv2.Chart{loaded}; err == nil && len(charts) > 0; charts = append(charts[1:], charts[0].Dependencies()...) {
			for _, f := range charts[0].Raw {
				wanted := templates && strings.HasPrefix(f.Name, "templates/") || !strings.Contains(f.Name, "/") && strings.HasSuffix(f.Name, ".yaml")
				if wanted && !yield(f.Data) {
					return
				}
			}
		}
	}
}

// Digest is the same for charts with the same content, wherever they are.
func (c *Chart) Digest() string { return c.summary().digest }

// File returns one of the chart's files, or fs.ErrNotExist.
func (c *Chart) File(name string) ([]byte, error) {
	loaded, err := load(c.real, c.without)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(loaded.Raw, func(f *common.File) bool { return f.Name == path.Clean(name) })
	if at < 0 {
		return nil, fs.ErrNotExist
	}
	return loaded.Raw[at].Data, nil
}

// Names lists the chart's files, in order.
func (c *Chart) Names() (names []string) {
	if loaded, err := load(c.real, c.without); err == nil {
		for _, f := range loaded.Raw {
			names = append(names, f.Name)
		}
	}
	slices.Sort(names)
	return names
}

func load(path string, without omitted) (*chartv2.Chart, error) {
	loaded, err := loader.Load(path)
	if err == nil && slices.ContainsFunc(loaded.Raw, without.has) {
		var kept []*archive.BufferedFile
		for _, f := range slices.DeleteFunc(loaded.Raw, without.has) {
			kept = append(kept, &archive.BufferedFile{Name: f.Name, ModTime: f.ModTime, Data: f.Data})
		}
		loaded, err = loader.LoadFiles(kept)
	}
	switch _, absent := os.Stat(path); {
	case err == nil:
		return loaded, nil
	case errors.Is(err, fs.ErrPermission): // a fault of this machine, not of the chart
		return nil, fmt.Errorf("chart %s: %w", path, err)
	case errors.Is(err, fs.ErrNotExist) && absent == nil: // Flux leaves links out, and so installs it
		return nil, fmt.Errorf("chart %s holds a link to a file that does not exist", path)
	}
	return nil, &ChartError{Unloadable: path, Message: fmt.Sprintf("chart %s cannot be loaded: %s", path, oneLine(err.Error()))}
}

// summarize covers the dependencies that are given as file://. Those in dependents led here.
func summarize(path string, without omitted, dependents []string) summary {
	at := files.RealPath(path)
	if slices.Contains(dependents, at) {
		return summary{digest: at, err: &ChartError{Message: fmt.Sprintf("chart %s depends on itself", path)}}
	}
	loaded, err := load(path, without)
	if err != nil {
		return summary{digest: at, err: err}
	}
	s := summary{name: loaded.Name(), version: loaded.Metadata.Version, missing: missing(loaded)}
	s.scan(loaded)
	s.reads = newReads()
	s.reads.scan(loaded)
	hash := sha256.New()
	for _, f := range slices.SortedFunc(slices.Values(loaded.Raw), func(a, b *common.File) int { return strings.Compare(a.Name, b.Name) }) {
		fmt.Fprintf(hash, "%q %x\n", f.Name, sha256.Sum256(f.Data))
	}
	for _, d := range s.missing {
		sub := summary{random: true, readsCluster: true} // until it is pulled, it may do anything
		if dir, ok := folderOf(d, path); ok {
			if sub = summarize(dir, nil, append(dependents, at)); sub.err != nil {
				return summary{digest: at, err: sub.err}
			}
		}
		s.random, s.readsCluster = s.random || sub.random, s.readsCluster || sub.readsCluster
		s.apis = append(s.apis, sub.apis...)
		fmt.Fprintln(hash, sub.digest)
	}
	slices.Sort(s.apis)
	s.apis = slices.Compact(s.apis)
	s.digest = fmt.Sprintf("%x", hash.Sum(nil))
	return s
}

var (
	randomCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(rand(Alpha|AlphaNum|Ascii|Numeric|Bytes|Int)|gen(CA|SelfSignedCert|SignedCert)(WithKey)?|genPrivateKey|` +
			`uuidv4|now|shuffle|htpasswd|bcrypt|encryptAES)\b`)
	})
	clusterRead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(lookup|IsUpgrade|IsInstall|Revision)\b`) })
)

// scan looks only inside template actions, since prose says "now" too. It reads
// every file, since tpl makes a template of a value or of any other text.
func (s *summary) scan(chart *chartv2.Chart) {
	for _, f := range chart.Raw {
		if strings.HasPrefix(f.Name, "charts/") || strings.HasPrefix(f.Name, "crds/") || path.Ext(f.Name) == ".md" || isNotes(f.Name) {
			continue
		}
		if f.Name == "values.yaml" || bytes.Contains(f.Data, []byte("apabilities")) {
			s.apis = append(s.apis, APIsIn(string(f.Data))...)
		}
		for _, rest := range bytes.Split(f.Data, []byte("{{"))[1:] {
			action, _, _ := bytes.Cut(rest, []byte("}}"))
			s.random = s.random || randomCall().Match(action)
			s.readsCluster = s.readsCluster || clusterRead().Match(action)
		}
	}
	for _, sub := range chart.Dependencies() {
		s.scan(sub)
	}
}

func isNotes(name string) bool { return strings.HasSuffix(name, "NOTES.txt") }

func missing(chart *chartv2.Chart) []chartv2.Dependency {
	var absent []chartv2.Dependency
	for _, declared := range chart.Metadata.Dependencies {
		d := *declared
		if slices.ContainsFunc(chart.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == d.Name }) {
			continue
		}
		if chart.Lock != nil {
			if at := slices.IndexFunc(chart.Lock.Dependencies, func(locked *chartv2.Dependency) bool {
				return locked != nil && locked.Name == d.Name && allows(d.Version, locked.Version)
			}); at >= 0 {
				d.Version = chart.Lock.Dependencies[at].Version
			}
		}
		absent = append(absent, d)
	}
	return absent
}

// folderOf returns where a file:// dependency of the chart at a path is.
func folderOf(d chartv2.Dependency, chart string) (string, bool) {
	relative, ok := strings.CutPrefix(d.Repository, "file://")
	return filepath.Join(chart, filepath.FromSlash(relative)), ok
}
