package reloader

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/container"
)

// hashable reports whether our checksum can cover the source.
func (d *podPlan) hashable(s *container.Source) bool {
	return s.Object != nil && !generated(s) && (d.cfg.HashSecrets || !s.IsSecret())
}

// rolledByChart says what is left to a chart's own checksums.
type rolledByChart struct {
	by      []string // the annotations
	assumed []string // the sources that they may not all cover
}

// hashFrozen sets our checksum, over the frozen keys that the chart's checksums do not cover.
func (d *podPlan) hashFrozen(all usage, chart []chartChecksum) rolledByChart {
	by, assumed := coverage(chart)
	keys, rolling := map[*container.Source]map[string]bool{}, map[string]bool{}
	unhashed, unsure := map[string]bool{}, map[string]bool{}
	for _, u := range all.uses {
		switch s := u.Source; {
		case u.frozen == "" || s.Object == nil || generated(s):
		// Whoever names a workload gets certainty, unless our checksum cannot follow the config.
		case by[s] != "" && (!assumed[s] || !d.named || d.forPatches || !d.hashable(s)):
			rolling[by[s]] = true
			if assumed[s] && !d.named {
				unsure[s.String()] = true
			}
		case !d.hashable(s):
			unhashed[s.String()] = true
		case keys[s] == nil:
			keys[s] = map[string]bool{u.Key: true}
		default:
			keys[s][u.Key] = true
		}
	}
	d.unhashed = slices.Sorted(maps.Keys(unhashed))
	if len(keys) > 0 {
		d.setChecksum(keys)
	}
	return rolledByChart{slices.Sorted(maps.Keys(rolling)), slices.Sorted(maps.Keys(unsure))}
}

// setChecksum hashes no object's name, which kustomize may yet change, and does not depend on the order of mounts.
func (d *podPlan) setChecksum(sources map[*container.Source]map[string]bool) {
	var sums, covered []string
	for s, used := range sources {
		keys := s.Keys
		if !used[""] { // which stands for them all
			keys = slices.DeleteFunc(slices.Sorted(maps.Keys(used)), func(key string) bool { return !s.Has(key) })
		}
		digest := d.contents.hash(s, keys)
		if sums = append(sums, digest.sum); digest.unfilled {
			d.unfilled = append(d.unfilled, s.String())
		}
		if len(keys) == len(s.Keys) || len(keys) == 0 {
			covered = append(covered, s.String())
		} else {
			covered = append(covered, enumerate(keys)+" in "+s.String())
		}
	}
	slices.Sort(sums)
	slices.Sort(covered)
	slices.Sort(d.unfilled)
	d.checksum = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(sums, "\n"))))
	d.step("add a checksum of %s", enumerate(covered))
	if d.Get("spec", "updateStrategy", "type").Str() == "OnDelete" {
		d.note("you must still delete the pods, since updateStrategy is OnDelete")
	}
}
