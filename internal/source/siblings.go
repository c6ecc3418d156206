package source

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/manifest"
)

const maxSiblings = 500

// leftOut says which file beside the input holds the other end of a Service's selector, or returns "".
// A hook or an editor names some of a folder's files, and a template among them is skipped.
func (u *Unit) leftOut(loose []*manifest.Object) string {
	if u.Delivery.Repository || !slices.ContainsFunc(loose, isSelectorEnd) {
		return ""
	}
	known := map[manifest.Ref]bool{}
	for _, o := range loose {
		known[o.OriginalRef()] = true
	}
	all, origin := slices.Clone(loose), map[*manifest.Object]string{}
	for _, path := range u.siblings(loose) {
		data := readRegular(path, maxNeighborSize)
		hasPods := bytes.Contains(data, []byte("containers"))
		if !mentionsObjects(data) || !hasPods && !bytes.Contains(data, []byte("selector")) {
			continue
		}
		if hasPods && IsTemplate(data) {
			return fmt.Sprintf("the template %s may hold other pods; render it and check both", relative(path))
		}
		f, err := manifest.Parse(path, data)
		// A file that repeats an object of the input is another version or environment.
		if err != nil || slices.ContainsFunc(f.Objects(), func(o *manifest.Object) bool { return known[o.OriginalRef()] }) {
			continue
		}
		for _, o := range f.Objects() {
			all, origin[o] = append(all, o), path
		}
	}
	if len(origin) == 0 {
		return ""
	}
	x := kube.NewIndex(all)
	for _, w := range x.Workloads() {
		for _, s := range x.ServicesOf(w) {
			if pods, service := origin[w.Object], origin[s.Object]; (pods == "") != (service == "") {
				return fmt.Sprintf("%s selects %s, and the input lacks %s; check the whole folder", s.Object, w.Object, relative(pods+service))
			}
		}
	}
	return ""
}

func isSelectorEnd(o *manifest.Object) bool {
	_, isWorkload := kube.AsWorkload(o)
	return isWorkload || kube.KindOf(o) == kube.ServiceKind
}

// siblings returns the files that were not read in the folders of the objects. A chart's whole render stands alone.
func (u *Unit) siblings(objects []*manifest.Object) (paths []string) {
	template, whole := map[*manifest.File]string{}, map[*manifest.File]bool{}
	for _, o := range objects {
		if first, seen := template[o.File()]; seen && first != o.Template() {
			whole[o.File()] = true
		}
		template[o.File()] = o.Template()
	}
	read, dirs := map[string]bool{}, map[string]bool{}
	for f, file := range u.onDisk {
		path := files.RealPath(file.path)
		if _, used := template[f]; used && !whole[f] && f.ResourceList() == nil {
			dirs[filepath.Dir(path)] = true
		}
		read[path] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); hasManifestExtension(path) && !read[path] && len(paths) < maxSiblings {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
