package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/render"
	"github.com/chartmend/chartmend/internal/schema"
	"github.com/chartmend/chartmend/internal/suggest"
)

// buildFlags are -k and the flags that adjust it.
type buildFlags struct {
	kustomization  string
	enableHelm     bool
	loadRestrictor string
	apiVersions    []string
}

var loadRestrictors = []string{types.LoadRestrictionsRootOnly.String(), types.LoadRestrictionsNone.String()}

func (b *buildFlags) registerBuild(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&b.kustomization, "kustomize", "k", "", "build the kustomization in `DIR` as the input")
	flags.BoolVar(&b.enableHelm, "enable-helm", false, "with -k or --repo, inflate helmCharts through the helm on PATH")
	flags.StringSliceVar(&b.apiVersions, "api-versions", nil, "with --repo or --enable-helm, tell charts that the cluster has `API`, such as monitoring.coreos.com/v1")
	flags.StringVar(&b.loadRestrictor, "load-restrictor", "", "with -k, set `MODE` to LoadRestrictionsNone to allow files outside the folder")
	complete(cmd, "load-restrictor", completeWords(loadRestrictors...))
	_ = cmd.MarkFlagDirname("kustomize")
}

// checkBuild refuses a flag that would have no effect.
func (b *buildFlags) checkBuild() error {
	switch {
	case b.enableHelm && b.kustomization == "":
		return errors.New("--enable-helm needs -k")
	case b.apiVersions != nil && !b.enableHelm:
		return errors.New("--api-versions needs -k and --enable-helm")
	case b.loadRestrictor == "":
		return nil
	case b.kustomization == "":
		return errors.New("--load-restrictor needs -k")
	case !slices.Contains(loadRestrictors, b.loadRestrictor):
		return fmt.Errorf("--load-restrictor: %w", suggest.Unknown("mode", b.loadRestrictor, loadRestrictors))
	}
	return nil
}

// ownConfig returns the config that the kustomization lists as a transformer or has beside it, or "".
func (b *buildFlags) ownConfig() string {
	if b.kustomization == "" {
		return ""
	}
	graph := kustomize.NewGraph(kustomize.Options{}.Disk())
	if k := graph.In(b.kustomization); k != nil && k.OwnTransformer(graph.Disk) != "" {
		return filepath.Join(b.kustomization, k.OwnTransformer(graph.Disk))
	}
	return configIn(b.kustomization)
}

// configIn returns the config in a folder, or "".
func configIn(dir string) string {
	path := filepath.Join(dir, render.ConfigFile)
	if _, err := os.Lstat(path); err != nil {
		return ""
	}
	return path
}

// buildOptions tells Helm of the cluster. What the user does not say comes from the
// variables that Argo CD gives a plugin.
func (b *buildFlags) buildOptions(kubeVersion string) kustomize.Options {
	options := kustomize.Options{
		WithoutSelf: true, Helm: b.enableHelm, APIVersions: b.apiVersions,
		Unrestricted: b.loadRestrictor == types.LoadRestrictionsNone.String(),
	}
	kubeVersion = cmp.Or(kubeVersion, os.Getenv("KUBE_VERSION"))
	if _, err := schema.ParseRelease(kubeVersion); err == nil { // other tools use that variable too
		options.KubeVersion = strings.TrimSuffix(kubeVersion, "+") // as EKS reports it; Helm 3 refuses that
	}
	if apis := os.Getenv("KUBE_API_VERSIONS"); b.apiVersions == nil && apis != "" {
		options.APIVersions = strings.Split(apis, ",")
	}
	return options
}
