package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/kustomize"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// options are the flags of every command that runs the rules.
type options struct {
	configFile string
	reportFile string
	against    string
	buildFlags

	fileConfig transformers.Config // before the flags

	adjust func(kustomize.Options) kustomize.Options // if set, changes how -k builds

	previous *source.Snapshot // what open has read for --against
}

const inputHelp = `INPUT is files and directories, -k DIR, or stdin. A Service in one file is
evidence about a pod in another, unless they belong to different kustomizations
or environments.`

func (o *options) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&o.configFile, "config", "c", "", "read the config from `FILE`, not from the chartmend.yaml of --repo or -k")
	flags.String("for", "", "prepare a rendered chart for `APPLIER`: flux, argocd or kubectl")
	flags.String("namespace", "", "set the namespace `NAME` on objects that lack one")
	flags.String("kube-version", "", "the cluster's Kubernetes `VERSION`, such as 1.34, for charts and removed APIs")
	flags.StringVar(&o.against, "against", "", "check the upgrade from `STATE`: a git revision of the input, or a file or folder with its render")
	flags.Bool("reload", false, "make known apps reload their config when it changes, without a restart")
	flags.Bool("roll", false, "restart pods that cannot reload when their config changes")
	flags.StringSlice("accept", nil, "apply the suggestions of `RULE`")
	flags.StringSlice("enable", nil, "run a `RULE` that is off")
	flags.StringSlice("disable", nil, "do not run `RULE`")
	flags.String("fail-on", "never", "exit 1 if a finding of `LEVEL` is left: never, error or warning")
	flags.StringVar(&o.reportFile, "report", "", "also write the JSON report to `FILE`")
	o.registerBuild(cmd)

	complete(cmd, "for", completeWords("flux", "argocd", "kubectl"))
	complete(cmd, "accept", completeRules)
	complete(cmd, "enable", completeRules)
	complete(cmd, "disable", completeRules)
	complete(cmd, "fail-on", completeWords("never", "error", "warning"))
}

func complete(cmd *cobra.Command, flag string, completions cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, completions) // fails only for a flag that does not exist
}

func completeWords(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// config reads the config file and the flags. It comes before the input, so that a
// mistake does not wait for a slow pipe.
func (o *options) config(cmd *cobra.Command) (cfg transformers.Config, err error) {
	if err := o.checkReportFile(); err != nil {
		return cfg, err
	}
	if cfg, err = readConfig(o.configFile); err == nil {
		o.fileConfig = cfg
		cfg.Enable, cfg.Disable = slices.Clone(cfg.Enable), slices.Clone(cfg.Disable)
		err = o.overlay(cmd, &cfg)
	}
	return cfg, err
}

// readConfig gives the defaults if no file is named.
func readConfig(path string) (transformers.Config, error) {
	if path == "" {
		return transformers.Config{}, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return transformers.Config{}, fmt.Errorf("reading the config: %w", err)
	}
	return config.Parse(path, data)
}

// open reads the input and its config.
func (o *options) open(cmd *cobra.Command, paths []string) (*source.Unit, transformers.Config, error) {
	o.configFile = cmp.Or(o.configFile, o.ownConfig())
	cfg, err := o.config(cmd)
	if err := cmp.Or(err, o.checkBuild()); err != nil {
		return nil, cfg, err
	}
	input, err := o.read(cmd, paths, cfg)
	if err == nil && o.configFile == "" && len(input.Files) == 1 {
		if cfg, err = config.Embedded(input.Files[0]); err == nil {
			err = o.overlay(cmd, &cfg)
		}
	}
	if err == nil && o.enableHelm && (cfg.For != "" || o.against != "") { // only a second render shows what is random
		var again *source.Unit
		if again, err = o.read(cmd, paths, cfg); err == nil {
			input.Delivery.Renders = [2][]byte{input.Files[0].Original(), again.Files[0].Original()}
		}
	}
	if err == nil {
		o.previous, err = o.readPrevious(cmd.Context(), paths, cfg)
	}
	return input, cfg, err
}

func (o *options) read(cmd *cobra.Command, paths []string, cfg transformers.Config) (*source.Unit, error) {
	switch _, typing := terminalFile(cmd.InOrStdin()); {
	case o.kustomization != "" && len(paths) > 0:
		return nil, errors.New("give either -k or files, not both")
	case o.kustomization != "":
		options := o.buildOptions(cfg.KubeVersion)
		if o.adjust != nil {
			options = o.adjust(options)
		}
		return source.Kustomization(o.kustomization, options)
	case len(paths) == 0 && typing:
		return nil, errors.New("no input: name files or directories, use -k DIR, or pipe manifests in")
	case len(paths) == 0:
		paths = []string{"-"}
	}
	return source.Paths(paths, cmd.InOrStdin())
}

// overlay lets the flags that were given win over the config.
func (o *options) overlay(cmd *cobra.Command, cfg *transformers.Config) error {
	for _, setting := range []struct{ flag, key string }{
		{"for", "for"}, {"namespace", "namespace"}, {"kube-version", "kubeVersion"}, {"reload", "reload"}, {"roll", "roll"},
		{"accept", "accept"}, {"enable", "enable"}, {"disable", "disable"}, {"fail-on", "failOn"},
	} {
		flag := cmd.Flags().Lookup(setting.flag)
		if !flag.Changed {
			continue
		}
		value := flag.Value.String()
		if list, ok := flag.Value.(interface{ GetSlice() []string }); ok {
			value = strings.Join(list.GetSlice(), ",")
		}
		if err := config.Set(cfg, setting.key, value); err != nil {
			return fmt.Errorf("--%s: %w", setting.flag, err)
		}
	}
	return nil
}

// run repairs any input but a repository, in memory.
func (o *options) run(cmd *cobra.Command, paths []string, destination source.Destination, options run.Options) (*run.Result, error) {
	input, cfg, err := o.open(cmd, paths)
	if err != nil {
		return nil, err
	}
	// kpt writes a function's output back into the package.
	if len(input.Files) == 0 || input.Files[0].ResourceList() == nil {
		input.Destination = destination
	}
	options.Previous = o.previous
	return run.Run(cmd.Context(), input.Snapshot(), cfg, options)
}
