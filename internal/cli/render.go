package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/render"
	"github.com/chartmend/chartmend/internal/report"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/internal/suggest"
)

type renderOptions struct {
	repoOptions
	format      string
	showSecrets bool
}

var renderFormats = []string{"yaml", "json", "markdown"}

func renderCommand() *cobra.Command {
	var o renderOptions
	cmd := &cobra.Command{
		Use:   "render --repo DIR",
		Short: "Print what a repository sends to its clusters",
		Long: `Print what Flux or Argo CD would send to each cluster, as the repository stands. A comment names
each object's cluster and unit. What comes from a Secret is masked. Exits 1 if a unit is broken.

With --against, print a diff of each object that changes instead. Findings go to stderr
or, with -o markdown, to the top of a pull request's comment.`,
		Example: `  chartmend render --repo . --cluster clusters/staging | kubeconform
  chartmend render --repo . --against origin/main -o markdown`,
		RunE: o.render,
	}
	o.register(cmd)
	cmd.Long, _, _ = strings.Cut(cmd.Long, repoHelp)
	for _, unusable := range []string{"kustomize", "load-restrictor"} {
		_ = cmd.Flags().MarkHidden(unusable)
	}
	cmd.Flags().StringVarP(&o.format, "output", "o", "yaml", "print as `FORMAT`: yaml or json; with --against, markdown")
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
	case o.against == "" && o.format == "markdown":
		return errors.New("-o markdown needs --against; for the findings alone, use check -o markdown")
	case o.against != "" && (o.format == "json" || o.showSecrets):
		return errors.New("--against prints a masked diff, so it takes neither -o json nor --show-secrets")
	}
	r, err := o.openRepo(cmd)
	if err != nil {
		return err
	}
	defer r.close()
	now, previous, err := r.render(cmd.Context(), render.View{AsItStands: true, Cluster: o.cluster})
	if err != nil {
		return err
	}
	snapshot := now.Snapshot()
	if previous == nil {
		err = o.printObjects(cmd, r, snapshot)
	} else {
		err = o.printChanges(cmd, r, previous, snapshot)
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(snapshot.Units, func(u *source.Unit) bool { return u.Status() == source.Broken || u.Fault != nil && u.Fault.Failed }) {
		return failure{}
	}
	return nil
}

func (o *renderOptions) printObjects(cmd *cobra.Command, r *repository, snapshot *source.Snapshot) error {
	r.erase()
	output, err := report.Snapshot(snapshot, o.format == "json", o.showSecrets)
	if err != nil {
		return err
	}
	if err := emit(cmd, output); err != nil {
		return err
	}
	_, _ = cmd.ErrOrStderr().Write(report.Faults(snapshot))
	return nil
}

func (o *renderOptions) printChanges(cmd *cobra.Command, r *repository, previous, snapshot *source.Snapshot) error {
	if o.cluster != "" {
		previous = &source.Snapshot{Units: previous.Cluster(o.cluster)}
	}
	changes, err := report.Changes(previous, snapshot)
	if err != nil {
		return err
	}
	result, _, err := r.repair(cmd.Context(), run.Options{Preview: true, Cluster: o.cluster})
	if r.erase(); err != nil {
		return err
	}
	if o.format == "markdown" {
		return errors.Join(emit(cmd, report.Markdown(result, changes)), o.writeReport(result))
	}
	return errors.Join(emit(cmd, report.ChangesText(changes, terminal(cmd.OutOrStdout()))), o.tell(cmd, result))
}
