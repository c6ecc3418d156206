package render

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartmend/chartmend/internal/helm"
	"github.com/chartmend/chartmend/internal/kustomize"
)

// inflates reports whether kustomize will run Helm for the build.
func (b *Build) inflates() bool {
	return slices.ContainsFunc(b.Inputs.Kustomizations, func(k *kustomize.Kustomization) bool { return len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0 })
}

// findCharts gives each kustomization whose helmCharts are not all in the repository a temporary
// folder of them. kustomize would download them into the repository.
func (b *Build) findCharts() error {
	for _, k := range b.Inputs.Kustomizations {
		switch {
		case len(k.HelmCharts)+len(k.HelmChartInflationGenerator) == 0:
			continue
		case !b.runsHelm:
			return broken("%s has helmCharts, which Flux does not inflate", k.Path).in(k.Path, 1).next("use a HelmRelease, or commit the chart's output")
		case len(k.HelmChartInflationGenerator) > 0:
			return notInspected("%s has helmChartInflationGenerator", k.Path).in(k.Path, 1).next("change it to helmCharts")
		}
		home := k.ChartHome()
		if slices.ContainsFunc(k.HelmCharts, func(chart types.HelmChart) bool { return chart.Repo != "" && !isDir(chartFolder(home, chart)) }) {
			if err := b.gather(k, home); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Build) gather(k *kustomize.Kustomization, home string) error {
	temp, err := b.pass.tempDir()
	if err != nil {
		return err
	}
	for _, entry := range k.HelmCharts {
		chart, _ := b.pass.helm.Local(entry.Name, entry.Version)
		switch own := chartFolder(home, entry); {
		case isDir(own) || entry.Repo == "":
			chart, err = b.pass.helm.Open(own)
		case chart != nil:
		case !b.pass.options.EnableHelm:
			err = notInspected("its helmCharts need chart %s from a chart repository", entry.Name).next("give --enable-helm to pull it, or --charts DIR")
		default:
			chart, err = b.pass.helm.Find(b.pass.ctx, helm.Ref{Repository: entry.Repo, Name: entry.Name, Version: entry.Version})
		}
		if dest := chartFolder(temp, entry); err == nil && !exists(dest) {
			err = b.pass.helm.Unpack(b.pass.ctx, chart, dest)
		}
		if err != nil {
			return faultOf(err).in(k.Path, k.LineOf(entry.Name))
		}
	}
	if b.chartHomes == nil {
		b.chartHomes = map[string]string{}
	}
	b.chartHomes[k.Path] = temp
	return nil
}

// chartFolder is where kustomize looks for a chart.
func chartFolder(home string, chart types.HelmChart) string {
	if chart.Version != "" && chart.Repo != "" {
		return join(home, chart.Name+"-"+chart.Version+"/"+chart.Name)
	}
	return join(home, chart.Name)
}
