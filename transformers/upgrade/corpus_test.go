package upgrade_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chartmend/chartmend/internal/rule"
	"github.com/chartmend/chartmend/internal/rule/ruletest"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// A truth is what a real server made of one object of a real upgrade.
type truth struct {
	Kind, Name, Class string
	Fields, Keys      []string
}

func TestRealUpgradesGiveWhatTheServerFound(t *testing.T) {
	corpus := os.Getenv("CHARTMEND_CORPUS")
	if corpus == "" {
		t.Skip("needs $CHARTMEND_CORPUS; see docs/architecture.md")
	}
	paths, err := filepath.Glob(filepath.Join(corpus, "upgrades", "*", "truth.json"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			t.Parallel()
			read := func(name string) []byte {
				data, err := os.ReadFile(filepath.Join(filepath.Dir(path), name))
				require.NoError(t, err)
				return data
			}
			var truths []truth
			require.NoError(t, json.Unmarshal(read("truth.json"), &truths))
			result, _ := ruletest.Upgrade(t, read("old.yaml"), read("new.yaml"), transformers.Config{}, source.Delivery{})

			var want, got []string
			messages := map[string]string{}
			for _, f := range result.Findings {
				switch name := f.Resource.Kind + " " + f.Resource.Name; f.Rule {
				case "immutable-field":
					got = append(got, "refused "+name+" "+f.Field)
					assert.Equal(t, rule.Error, f.Severity, name)
				case "lost-data":
					got = append(got, map[rule.Severity]string{rule.Error: "gone ", rule.Warning: "loadbalancer "}[f.Severity]+name)
				case "changed-secret":
					got, messages[f.Resource.Name] = append(got, "regenerated "+name), f.Message
				}
			}
			for _, truth := range truths {
				entry := truth.Class + " " + truth.Kind + " " + truth.Name
				for _, field := range truth.Fields {
					want = append(want, entry+" "+strings.TrimSuffix(field, ".rollingUpdate"))
				}
				if truth.Fields == nil {
					want = append(want, entry)
				}
				for _, key := range truth.Keys {
					assert.Contains(t, messages[truth.Name], key)
				}
			}
			assert.ElementsMatch(t, want, got)
		})
	}
}
