package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/source"
)

// A HelmRelease is the spec of that kind.
type HelmRelease struct {
	Chart *struct {
		Spec HelmChart `json:"spec"`
	} `json:"chart"`
	ChartRef           *Reference        `json:"chartRef"`
	Suspend            bool              `json:"suspend"`
	ReleaseName        string            `json:"releaseName"`
	TargetNamespace    string            `json:"targetNamespace"`
	ValuesFrom         []ValuesReference `json:"valuesFrom"`
	Values             helm.Values       `json:"values"`
	PostRenderers      []PostRenderer    `json:"postRenderers"`
	PostRenderStrategy string            `json:"postRenderStrategy"`
	CommonMetadata     source.Metadata   `json:"commonMetadata"`
	Install            struct {
		DisableHooks            bool   `json:"disableHooks"`
		DisableSchemaValidation bool   `json:"disableSchemaValidation"`
		SkipCRDs                bool   `json:"skipCRDs"`
		CRDs                    string `json:"crds"`
		ServerSideApply         *bool  `json:"serverSideApply"`
	} `json:"install"`
	Upgrade struct {
		DisableHooks bool   `json:"disableHooks"`
		CRDs         string `json:"crds"`
	} `json:"upgrade"`
	Test struct {
		Enable bool `json:"enable"`
	} `json:"test"`
}

// A HelmChart is the spec of that kind, or the template of one in a HelmRelease.
type HelmChart struct {
	Chart                    string    `json:"chart"`
	Version                  string    `json:"version"`
	SourceRef                Reference `json:"sourceRef"`
	ReconcileStrategy        string    `json:"reconcileStrategy"`
	ValuesFiles              []string  `json:"valuesFiles"`
	IgnoreMissingValuesFiles bool      `json:"ignoreMissingValuesFiles"`
}

// A PostRenderer changes a chart's output before Helm installs it.
type PostRenderer struct {
	Kustomize struct {
		Patches []types.Patch `json:"patches"`
		Images  []types.Image `json:"images"`
	} `json:"kustomize"`
}

// Name returns the Helm release's name, given the object's. One that is too long for Helm is shortened.
func (s HelmRelease) Name(name string) string {
	if s.TargetNamespace != "" {
		name = s.TargetNamespace + "-" + name
	}
	if name = cmp.Or(s.ReleaseName, name); len(name) <= 53 {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:40], sum[:6])
}

// Patches returns those of all its post-renderers, in a slice of its own.
func (s HelmRelease) Patches() (patches []types.Patch) {
	for _, renderer := range s.PostRenderers {
		patches = append(patches, renderer.Kustomize.Patches...)
	}
	return patches
}

// HasChartOf reports whether two specs name the same chart in the same source.
func (s HelmRelease) HasChartOf(other HelmRelease) bool {
	if s.Chart == nil || other.Chart == nil {
		return s.ChartRef != nil && other.ChartRef != nil && *s.ChartRef == *other.ChartRef
	}
	a, b := s.Chart.Spec, other.Chart.Spec
	return a.Chart == b.Chart && a.SourceRef == b.SourceRef && (a.Version == b.Version || a.SourceRef.Kind != "HelmRepository")
}

// InstallsCRDs reports whether the chart's crds/ folder is applied.
func (s HelmRelease) InstallsCRDs() bool { return s.Install.CRDs != "Skip" && !s.Install.SkipCRDs }

// runs reports whether Helm ever creates a hook with these events.
func (s HelmRelease) runs(events string) bool {
	for event := range strings.SplitSeq(events, ",") {
		switch event = strings.TrimSpace(event); {
		case strings.HasPrefix(event, "test") && !s.Test.Enable:
		case strings.HasSuffix(event, "-install") && s.Install.DisableHooks:
		case strings.HasSuffix(event, "-upgrade") && s.Upgrade.DisableHooks:
		case event == "crd-install": // Helm 2's, which is skipped
		default:
			return true
		}
	}
	return false
}

// A Suffix is what Flux appends to a chart's version, after a plus sign.
type Suffix struct {
	Revision   string // of the source: a commit's hash or an artifact's digest
	Generation int    // of the HelmChart, if that has valuesFiles
}

// UnknownRevision stands for a hash that only the cluster knows.
const UnknownRevision = "abcdef012345"

// Version returns the version that the chart's templates see.
func (s Suffix) Version(own string) string {
	parts := strings.Fields(s.Revision[:min(12, len(s.Revision))])
	if s.Generation > 0 {
		parts = append(parts, fmt.Sprint(s.Generation))
	}
	if len(parts) == 0 {
		return own
	}
	own, _, _ = strings.Cut(strings.TrimPrefix(own, "v"), "+")
	return own + "+" + strings.Join(parts, ".")
}

// Next returns the suffix as a later commit or edit may have it.
func (s Suffix) Next() Suffix {
	if s.Revision != "" {
		s.Revision = "fedcba543210"
	}
	if s.Generation > 0 {
		s.Generation++
	}
	return s
}
