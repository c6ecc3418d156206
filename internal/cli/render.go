package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/render"
	"github.com/chartmend/chartmend/internal/report"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/internal/suggest"
)

type renderOptions struct {
	repoOptions
	format      string
	showSecrets bool
}

var renderFormats = []string{"yaml", "json"}

func renderCommand() *cobra.Command {
	var o renderOptions
	cmd := &cobra.Command{
		Use:   "render --repo DIR",
		Short: "Print what a repository sends to its clusters",
		Long: `Print what Flux would send to each cluster, as the repository stands. A comment names each
object's cluster and unit. What comes from a Secret is masked. Exits 1 if a unit is broken.`,
		Example: `  chartmend render --repo . --cluster clusters/staging | kubeconform`,
		RunE:    o.render,
	}
	o.register(cmd)
	cmd.Long, _, _ = strings.Cut(cmd.Long, repoHelp)
	cmd.Flags().StringVarP(&o.format, "output", "o", "yaml", "print as `FORMAT`: yaml or json")
	cmd.Flags().BoolVar(&o.showSecrets, "show-secrets", false, "print what comes from Secrets too")
	complete(cmd, "output", completeWords(renderFormats...))
	return cmd
}

func (o *renderOptions) render(cmd *cobra.Command, _ []string) error {
	switch {
	case !slices.Contains(renderFormats, o.format):
		return fmt.Errorf("--output: %w", suggest.Unknown("format", o.format, renderFormats))
	case o.dir == "":
		return errors.New("render needs a repository: --repo DIR")
	}
	r, err := o.openRepo(cmd)
	if err != nil {
		return err
	}
	now, _, err := r.render(cmd.Context(), render.View{AsItStands: true, Cluster: o.cluster})
	if r.close(); err != nil {
		return err
	}
	snapshot := now.Snapshot()
	output, err := report.Snapshot(snapshot, o.format == "json", o.showSecrets)
	if err == nil {
		err = emit(cmd, output)
	}
	if err != nil {
		return err
	}
	_, _ = cmd.ErrOrStderr().Write(report.Faults(snapshot))
	if slices.ContainsFunc(snapshot.Units, func(u *source.Unit) bool { return u.Status() == source.Broken || u.Fault != nil && u.Fault.Failed }) {
		return failure{}
	}
	return nil
}
