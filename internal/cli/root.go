package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/suggest"
)

func rootCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "chartmend [CONFIG]",
		Short: "Repair inflated Helm charts",
		Long: `chartmend repairs Helm charts that you do not own, so that they behave in the
cluster as their authors meant. It repairs only what the input proves or you ask
for, and leaves every other byte as it was.

With no command it is a filter from stdin to stdout, for kustomize, kpt, Helm and
pipes: a ResourceList gives a ResourceList, and a plain stream a plain stream.

Exit codes: 0 done; 1 a request was not met, or a check did not pass; 2 unusable
input, config or arguments; 130 interrupted.`,
		Example: `  chartmend check --repo .
  chartmend fix -w --repo .
  chartmend render --repo . --against origin/main
  helm template web ./chart | chartmend diff --for flux --namespace web
  helm template web ./chart | chartmend --reload | kubectl apply -f -`,
		Args:          rootArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, typing := terminalFile(cmd.InOrStdin()); typing && o.kustomization == "" {
				return cmd.Help()
			}
			if len(args) == 1 {
				if o.configFile != "" {
					return errors.New("give the config either as an argument or with --config, not both")
				}
				o.configFile = args[0]
			}
			err := o.fix(cmd, nil)
			if _, ok := errors.AsType[config.NotConfigError](err); ok && len(args) == 1 {
				return fmt.Errorf("%w; for a file of manifests, try: chartmend check %s", err, args[0])
			}
			return err
		},
	}
	o.register(cmd)
	return cmd
}

// rootArgs tells a misspelt command from the config file that kustomize passes to a legacy plugin.
func rootArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if _, err := os.Stat(args[0]); errors.Is(err, fs.ErrNotExist) {
		var commands []string
		for _, sub := range cmd.Commands() {
			if !sub.Hidden {
				commands = append(commands, sub.Name())
			}
		}
		return suggest.Unknown("command or config file", args[0], commands)
	}
	if _, typing := terminalFile(cmd.InOrStdin()); typing && !cmd.Flags().Changed("kustomize") || len(args) > 1 {
		return fmt.Errorf("with no command, manifests come from stdin and the one argument is the config; try: chartmend check %s", args[0])
	}
	return nil
}
