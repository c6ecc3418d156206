package helm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/files"
)

const metadataFile = "Chart.yaml"

// findCharts lists the chart folders and archives at any depth under dir. It reads
// only their names and versions, so a faulty chart fails only the releases that use it.
func findCharts(dir string) ([]*Chart, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	var charts []*Chart
	err := files.Walk(dir, func(path string, entry fs.DirEntry, err error) error {
		_, notChart := os.Stat(filepath.Join(path, metadataFile))
		if err != nil || notChart != nil && !strings.HasSuffix(path, ".tgz") {
			return err
		}
		chart := unread(path)
		var metadata chartv2.Metadata
		text, err := readMetadata(chart.Path, notChart == nil)
		if err == nil {
			err = yaml.Unmarshal(text, &metadata)
		}
		if err != nil {
			return fmt.Errorf("chart %s: %w", chart.Path, err)
		}
		chart.Name, chart.Version = metadata.Name, metadata.Version
		if charts = append(charts, chart); entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return charts, err
}

func readMetadata(path string, isFolder bool) ([]byte, error) {
	if isFolder {
		return os.ReadFile(filepath.Join(path, metadataFile))
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	packed, err := archive.LoadArchiveFiles(f)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(packed, func(f *archive.BufferedFile) bool { return f.Name == metadataFile }); at >= 0 {
		return packed[at].Data, nil
	}
	return nil, errors.New("there is no " + metadataFile)
}

// Local returns the newest chart of a name, in the folder of charts, that a version
// or a range allows, and the versions that it does not allow. No version allows no prerelease.
func (c *Client) Local(name, version string) (best *Chart, others []string) {
	for _, chart := range c.local {
		switch {
		case chart.Name != name:
		case !allows(version, chart.Version):
			others = append(others, chart.Version)
		case chart.Version == version: // semver does not order 1.0.0+a and 1.0.0+b
			return chart, nil
		case best == nil || semver.MustParse(chart.Version).GreaterThan(semver.MustParse(best.Version)):
			best = chart
		}
	}
	return best, others
}

// allows is true only of the very version that is wanted, or of one that parses.
func allows(wanted, version string) bool {
	if wanted == version {
		return true
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return false
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && constraint.Check(parsed)
}

// isExact tells a version from a range, whose answer changes when a chart is released.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}
