package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/export"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/internal/suggest"
	"github.com/chartmend/chartmend/transformers"
)

type exportOptions struct {
	options
	form export.Form
	out  export.Folder
}

func exportCommand() *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export [INPUT] --as component|kustomization|helmrelease",
		Short: "Write the repairs as kustomize patches, for Flux",
		Long: `Write the repairs as kustomize patches, for Flux, which runs no functions.

  --as component      write a kustomize Component to --out; it can also add objects
  --as kustomization  print spec.patches for a Flux Kustomization
  --as helmrelease    print spec.postRenderers for a Flux HelmRelease

The input must be the chart without the patches of an earlier export. A patch still
applies after an image bump or an edit to config. If the chart has changed what a
patch repairs, the build fails: export again then.

Nothing is written if the form cannot carry a repair (exit 1), or if the input has
no objects (exit 2). For a whole Flux repository, use chartmend fix -w --repo DIR.

` + inputHelp,
		Example: `  chartmend export -k apps/web --reload --as component --out apps/web/chartmend
  helm template web ./chart --namespace web | chartmend export --as helmrelease`,
		RunE: o.export,
	}
	o.register(cmd)
	cmd.Flags().StringVar((*string)(&o.form), "as", "", "write the `FORM` component, kustomization or helmrelease")
	cmd.Flags().StringVar((*string)(&o.out), "out", "", "with --as component, the `DIR` to write")
	complete(cmd, "as", completeWords(export.Forms()...))
	_ = cmd.MarkFlagDirname("out")
	return cmd
}

func (o *exportOptions) check() error {
	switch {
	case o.form == "":
		return errors.New("export needs --as component, kustomization or helmrelease")
	case !slices.Contains(export.Forms(), string(o.form)):
		return fmt.Errorf("--as: %w", suggest.Unknown("form", string(o.form), export.Forms()))
	case o.form != export.Component && o.out != "":
		return fmt.Errorf("--out is for --as component; --as %s prints to stdout", o.form)
	case o.form != export.Component:
		return nil
	case o.out == "":
		return errors.New("--as component needs --out DIR")
	}
	return o.out.Check()
}

func (o *exportOptions) export(cmd *cobra.Command, paths []string) error {
	if err := o.check(); err != nil {
		return err
	}
	var base *export.Base
	if o.kustomization != "" && o.form != export.HelmRelease {
		base = &export.Base{Dir: o.kustomization, Out: o.out}
		o.adjust = base.Prepare
	}
	input, cfg, err := o.open(cmd, paths)
	if err != nil {
		return err
	}
	input.Files, input.Destination, cfg.Mode = o.out.Without(input.Files), source.Patches, transformers.ModeFix
	if o.form == export.HelmRelease {
		input.Delivery.Applier = source.Helm
	}
	result, err := run.Run(cmd.Context(), input.Snapshot(), cfg, run.Options{Previous: o.previous})
	if err != nil {
		return err
	}
	exported, err := export.New(result.Units[0], o.form, base)
	if _, refused := errors.AsType[*export.RefusalError](err); refused {
		return o.withhold(cmd, result, err)
	} else if err != nil {
		return err
	}
	return o.deliver(cmd, result, exported)
}

// deliver prints even when the run fails, as fix does; like fix -w, it then writes no file.
func (o *exportOptions) deliver(cmd *cobra.Command, result *run.Result, exported *export.Export) error {
	var err error
	reason := result.Failure()
	switch {
	case o.form != export.Component:
		err = emit(cmd, exported.Text)
	case reason != nil:
		return o.withhold(cmd, result, fmt.Errorf("%w; nothing was written", reason))
	default:
		err = o.out.Write(exported)
	}
	if err == nil {
		err = o.tell(cmd, result)
	}
	if err != nil {
		return err
	}
	for _, note := range exported.Notes {
		_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "chartmend:", note)
	}
	return failIf(reason)
}

func (o *exportOptions) withhold(cmd *cobra.Command, result *run.Result, reason error) error {
	if err := o.tell(cmd, result.Unapplied()); err != nil {
		return err
	}
	return failure{reason}
}
