// Command fluxtable writes internal/schema's table of Flux's kinds, for "make schema". It reads the
// CRDs that the flux program installs, and those of newer controllers, which it downloads as Go modules.
package main

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

var newerControllers = []struct{ name, version string }{
	{"helm-controller", "1.7.3"},
	{"kustomize-controller", "1.10.3"},
	{"notification-controller", "1.10.2"},
	{"source-controller", "1.10.3"},
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: fluxtable FILE")
	}
	t := table{}
	if err := t.addInstalled(); err != nil {
		log.Fatal(err)
	}
	for _, c := range newerControllers {
		if err := t.addController(c.name, c.version); err != nil {
			log.Fatal(err)
		}
	}
	if err := os.WriteFile(os.Args[1], []byte(t.String()), 0o600); err != nil {
		log.Fatal(err)
	}
}

// A table holds each kind's versions.
type table map[string]map[string]*version

type version struct {
	schema  *shape
	release string // the newest that has the kind
	removed bool   // from that release
}

func (t table) addInstalled() error {
	text, err := exec.Command("flux", "install", "--export", "--components-extra=image-reflector-controller,image-automation-controller").Output()
	if err != nil {
		return fmt.Errorf("flux install --export: %w", err)
	}
	release := regexp.MustCompile(`Flux Version: v(\d+\.\d+)`).FindSubmatch(text)
	if release == nil {
		return fmt.Errorf("flux install --export names no version: %.80q", text)
	}
	return t.add("Flux-"+string(release[1]), text)
}

func (t table) addController(name, version string) error {
	// The command fails if the module needs a newer Go to build, but it has verified the archive by then.
	module := "github.com/fluxcd/" + name + "@v" + version
	out, _ := exec.Command("go", "mod", "download", "-json", module).Output()
	var download struct{ Zip, Sum, Error string }
	if err := json.Unmarshal(out, &download); err != nil || download.Sum == "" {
		return fmt.Errorf("cannot download %s: %s", module, download.Error)
	}
	archive, err := zip.OpenReader(download.Zip)
	if err != nil {
		return err
	}
	defer archive.Close()
	paths, _ := fs.Glob(archive, module+"/config/crd/bases/*.yaml")
	if len(paths) == 0 {
		return fmt.Errorf("%s has no CRDs", module)
	}
	for _, path := range paths {
		text, err := fs.ReadFile(archive, path)
		if err != nil {
			return err
		}
		if err := t.add(name+"-"+version, text); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// add takes the CRDs of a release that is newer than those before it.
func (t table) add(release string, stream []byte) error {
	for document := range strings.SplitSeq(string(stream), "\n---\n") {
		var crd struct {
			Kind string
			Spec struct {
				Group    string
				Names    struct{ Kind string }
				Versions []struct {
					Name   string
					Schema struct{ OpenAPIV3Schema *shape }
				}
			}
		}
		if err := yaml.Unmarshal([]byte(document), &crd); err != nil {
			return err
		}
		if crd.Kind != "CustomResourceDefinition" {
			continue
		}
		kind := crd.Spec.Names.Kind
		if t[kind] == nil {
			t[kind] = map[string]*version{}
		}
		for _, earlier := range t[kind] {
			earlier.release, earlier.removed = release, true
		}
		for _, v := range crd.Spec.Versions {
			apiVersion, spec := crd.Spec.Group+"/"+v.Name, v.Schema.OpenAPIV3Schema.Properties["spec"]
			if earlier := t[kind][apiVersion]; earlier != nil {
				spec.admit(earlier.schema)
			}
			t[kind][apiVersion] = &version{schema: spec, release: release}
		}
	}
	return nil
}

func (t table) String() string {
	var b strings.Builder
	for _, kind := range slices.Sorted(maps.Keys(t)) {
		for _, apiVersion := range slices.Sorted(maps.Keys(t[kind])) {
			v, state := t[kind][apiVersion], "served"
			if v.removed {
				state = "removed"
			}
			spec, _ := json.Marshal(v.schema) // it came from JSON
			fmt.Fprintln(&b, kind, apiVersion, state, v.release, string(spec))
		}
	}
	return b.String()
}
