package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/report"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/suggest"
)

func checkCommand() *cobra.Command {
	var (
		o       repoOptions
		format  string
		formats = []string{"text", "json", "sarif", "github", "markdown"}
	)
	cmd := &cobra.Command{
		Use:   "check [INPUT]",
		Short: "Report what is wrong, and change nothing",
		Long:  "Report what is wrong, and change nothing. Exits 1 if there is an error or something to repair.\n\n" + inputHelp,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if !slices.Contains(formats, format) {
				return fmt.Errorf("--output: %w", suggest.Unknown("format", format, formats))
			}
			result, _, err := o.preview(cmd, paths, run.Options{Hints: true}, false)
			if err != nil {
				return err
			}
			if err := o.writeReport(result); err != nil {
				return err
			}
			if err := emit(cmd, present(cmd, result, format)); err != nil {
				return err
			}
			if result.Repairable() || result.Left(rule.Error) {
				return failure{}
			}
			return failIf(result.Failure())
		},
	}
	o.register(cmd)
	cmd.Flags().StringVarP(&format, "output", "o", "text", "print the report as `FORMAT`: text, json, sarif, github or markdown")
	complete(cmd, "output", completeWords(formats...))
	return cmd
}

func present(cmd *cobra.Command, result *run.Result, format string) []byte {
	switch format {
	case "json":
		return report.JSON(result)
	case "sarif":
		return report.SARIF(result, allRules(), version())
	case "github":
		return report.GitHub(result)
	case "markdown":
		return report.Markdown(result, nil)
	}
	return report.Text(result, terminal(cmd.OutOrStdout()))
}
