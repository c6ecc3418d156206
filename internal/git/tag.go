package git

import "github.com/Masterminds/semver/v3"

// NewestTag returns the reference of the newest tag in a range of versions, or "".
func NewestTag(wanted string, tags []string) string {
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return ""
	}
	var newest *semver.Version
	for _, tag := range tags {
		if v, err := semver.NewVersion(tag); err == nil && constraint.Check(v) && (newest == nil || v.GreaterThan(newest)) {
			newest = v
		}
	}
	if newest == nil {
		return ""
	}
	return "refs/tags/" + newest.Original()
}
