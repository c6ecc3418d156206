package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/chartmend/chartmend/internal/apps"
	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/suggest"
	"github.com/chartmend/chartmend/transformers"
)

func allRules() []rule.Rule { return transformers.Rules(transformers.Config{}) }

// allProfiles is the argument that lists the profiles.
const allProfiles = "profiles"

func explainCommand() *cobra.Command {
	var configPath string
	cmd := &cobra.Command{
		Use:               "explain [RULE | PROFILE | profiles]",
		Short:             "List the rules or the apps' profiles, or print one of them",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeTopics,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return emit(cmd, listRules(allRules()))
			}
			cfg, err := readConfig(configPath)
			if err != nil {
				return err
			}
			text, err := explain(args[0], cfg.Reload.Profiles)
			if err != nil {
				return err
			}
			return emit(cmd, text)
		},
	}
	cmd.Flags().StringVarP(&configPath, "config", "c", "", "include the profiles of this config `FILE`")
	return cmd
}

func explain(topic string, own []apps.Profile) ([]byte, error) {
	rules, profiles := allRules(), apps.NewSet(own)
	if i := slices.Index(rule.IDs(rules), topic); i >= 0 {
		return []byte(rules[i].Page()), nil
	}
	if topic == allProfiles {
		return listProfiles(profiles), nil
	}
	if text, ok := apps.Text(topic); ok && reflect.DeepEqual(profiles.Named(topic), apps.NewSet(nil).Named(topic)) {
		return []byte(text), nil
	}
	if p := profiles.Named(topic); p != nil {
		return yaml.Marshal(p)
	}
	return nil, suggest.Unknown("rule or profile", topic, slices.Concat(rule.IDs(rules), []string{allProfiles}, profiles.Names()))
}

func listProfiles(profiles *apps.Set) []byte {
	var b bytes.Buffer
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, name := range profiles.Names() {
		p := profiles.Named(name)
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", name, cmp.Or(string(p.Reload.By), "-"), strings.Join(p.Images, ", "))
	}
	_ = table.Flush()
	return b.Bytes()
}

func completeTopics(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	rules, directive := completeRules(cmd, args, prefix)
	return slices.Concat(rules, []string{allProfiles}, apps.NewSet(nil).Names()), directive
}

func listRules(rules []rule.Rule) []byte {
	var b bytes.Buffer
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, r := range rules {
		note := ""
		if r.OffByDefault {
			note = " Off by default."
		}
		_, _ = fmt.Fprintf(table, "%s\t%s%s\n", r.ID, r.Summary(), note)
	}
	_ = table.Flush()
	return b.Bytes()
}

func completeRules(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var completions []cobra.Completion
	for _, r := range allRules() {
		completions = append(completions, cobra.CompletionWithDesc(r.ID, r.Summary()))
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}
