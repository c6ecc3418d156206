package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/files"
	"github.com/chartmend/chartmend/internal/report"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
)

func fixCommand() *cobra.Command {
	var (
		o     repoOptions
		write bool
	)
	cmd := &cobra.Command{
		Use:   "fix [INPUT]",
		Short: "Print the repaired manifests, or rewrite the files",
		Long:  "Print the repaired manifests or, with -w, rewrite the files. Findings go to stderr.\n\n" + inputHelp,
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch {
			case write && o.dir != "":
				return o.rewriteRepo(cmd)
			case write:
				return o.rewrite(cmd, paths)
			case o.dir != "":
				return errors.New("a repository has no one stream to print; give -w to write the repairs, or see them with: chartmend diff --repo " + o.dir)
			}
			return o.fix(cmd, paths)
		},
	}
	o.register(cmd)
	cmd.Flags().BoolVarP(&write, "write", "w", false, "rewrite the files in place, unless the run fails")
	return cmd
}

func (o *options) fix(cmd *cobra.Command, paths []string) error {
	result, err := o.run(cmd, paths, source.Stream, run.Options{})
	if err != nil {
		return err
	}
	return o.print(cmd, result)
}

// print prints the whole stream even when the run fails, and nothing after an error.
func (o *options) print(cmd *cobra.Command, result *run.Result) error {
	stream, err := report.Stream(result)
	if err != nil {
		return err
	}
	if err := o.tell(cmd, result); err != nil {
		return err
	}
	if err := emit(cmd, stream...); err != nil {
		return err
	}
	return failIf(result.Failure())
}

func (o *options) rewrite(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 || slices.Contains(paths, "-") {
		return errors.New("-w needs files or directories; it cannot rewrite stdin or a kustomization's output")
	}
	result, err := o.run(cmd, paths, source.Files, run.Options{})
	if err != nil {
		return err
	}
	return o.commit(cmd, result, func() error { return replaceFiles(result.Units[0].Unit) })
}

// commit writes the repairs, unless the run has failed, and reports on it.
func (o *options) commit(cmd *cobra.Command, result *run.Result, write func() error) error {
	reason := result.Failure()
	if reason != nil {
		result = result.Unapplied()
		reason = fmt.Errorf("%w; no file was rewritten", reason)
	} else if err := cmd.Context().Err(); err != nil {
		return err
	} else if err := write(); err != nil {
		return err
	}
	if err := o.tell(cmd, result); err != nil {
		return err
	}
	return failIf(reason)
}

func replaceFiles(unit *source.Unit) error {
	contents, err := unit.Repaired()
	if err != nil {
		return err
	}
	return files.Write(contents...)
}
