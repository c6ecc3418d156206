package cli

import (
	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/run"
)

func diffCommand() *cobra.Command {
	var o repoOptions
	cmd := &cobra.Command{
		Use:   "diff [INPUT]",
		Short: "Show what fix would do, as a unified diff",
		Long:  "Show what fix would do, as a unified diff. Exits 1 if there is something to repair.\n\n" + inputHelp,
		RunE: func(cmd *cobra.Command, paths []string) error {
			result, diff, err := o.preview(cmd, paths, run.Options{}, true)
			if err != nil {
				return err
			}
			if err := emit(cmd, diff); err != nil {
				return err
			}
			if err := o.tell(cmd, result); err != nil {
				return err
			}
			if reason := result.Failure(); reason != nil || result.Repairable() {
				return failure{reason}
			}
			return nil
		},
	}
	o.register(cmd)
	return cmd
}
