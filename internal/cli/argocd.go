package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/argocd"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/render"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

func argoCDCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "argocd",
		Short: "Render and repair the current folder, as Argo CD's plugin",
		Long: `Render the kustomization or the chart in the current folder, and print it repaired. This is
the command of the config management plugin. The config is ./chartmend.yaml, --for is argocd, and
the cluster's version and APIs, the release's name and its namespace come from Argo CD's variables.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.kustomization, o.enableHelm = ".", true
			o.configFile = cmp.Or(o.configFile, o.ownConfig())
			cfg, err := o.config(cmd)
			if err := cmp.Or(err, o.checkBuild()); err != nil {
				return err
			}
			build := o.buildOptions(cfg.KubeVersion)
			cfg.For, cfg.KubeVersion = cmp.Or(cfg.For, string(source.ArgoCD)), build.KubeVersion
			input, err := o.renderSource(cmd, cfg, build)
			if err != nil {
				return err
			}
			input.Destination = source.Stream
			result, err := run.Run(cmd.Context(), input.Snapshot(), cfg, run.Options{})
			if err != nil {
				return err
			}
			return o.print(cmd, result)
		},
	}
	o.register(cmd)
	for _, flag := range []string{"kustomize", "enable-helm", "against"} {
		_ = cmd.Flags().MarkHidden(flag) // it is registered
	}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("kustomize") || o.against != "" {
			return errors.New("argocd renders only the current folder; for -k or --against, use fix")
		}
		return nil
	}
	return cmd
}

// renderSource chooses the tool as Argo CD does.
func (o *options) renderSource(cmd *cobra.Command, cfg transformers.Config, build kustomize.Options) (*source.Unit, error) {
	if kustomize.FileIn(build.Disk(), ".") != "" {
		return o.read(cmd, nil, cfg)
	} else if !build.Disk().Exists("Chart.yaml") {
		return nil, errors.New("this folder has neither a kustomization file nor a Chart.yaml; for plain manifests, remove the plugin and run chartmend fix -w")
	}
	settings, err := helmParameter(os.Getenv("ARGOCD_APP_PARAMETERS"))
	if err != nil {
		return nil, fmt.Errorf("the plugin's parameter helm: %w", err)
	}
	renderer, err := render.New(render.Options{KubeVersion: build.KubeVersion, APIVersions: build.APIVersions})
	if err != nil {
		return nil, err
	}
	defer renderer.Close()
	return renderer.Chart(cmd.Context(), ".", settings, os.Getenv)
}

// helmParameter finds what an Application would have had under spec.source.helm.
func helmParameter(parameters string) (argocd.Helm, error) {
	var given []struct {
		Name   string  `json:"name"`
		String *string `json:"string"`
	}
	if strings.TrimSpace(parameters) != "" && json.Unmarshal([]byte(parameters), &given) != nil {
		return argocd.Helm{}, errors.New("ARGOCD_APP_PARAMETERS is not a JSON list")
	}
	for _, p := range given {
		if p.Name == "helm" && p.String == nil {
			return argocd.Helm{}, errors.New("it must be a string that holds YAML")
		} else if p.Name == "helm" {
			return argocd.ParseHelm(*p.String)
		}
	}
	return argocd.Helm{}, nil
}
