package config

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
	"github.com/chartmend/chartmend/internal/schema"
	"github.com/chartmend/chartmend/transformers"
)

// flatKeys are the keys of a flat ConfigMap. Set takes all but the last.
var flatKeys = []string{"mode", "failOn", "reload", "roll", "enable", "disable", "accept", "for", "namespace", "kubeVersion", "spec"}

// Set lays one setting over cfg, as a flag or a flat ConfigMap's key does.
func Set(cfg *transformers.Config, key, value string) error {
	switch key {
	case "mode":
		cfg.Mode = transformers.Mode(value)
	case "failOn":
		cfg.FailOn = transformers.FailOn(value)
	case "for":
		cfg.For = value
	case "reload":
		return setSwitch(&cfg.Reload.Auto, value)
	case "roll":
		return setSwitch(&cfg.Reload.Roll, value)
	case "enable":
		return move(list(value), &cfg.Disable, &cfg.Enable)
	case "disable":
		return move(list(value), &cfg.Enable, &cfg.Disable)
	case "accept":
		for _, id := range list(value) {
			cfg.Accept = append(cfg.Accept, transformers.Acceptance{Rule: id})
		}
		return CheckRuleIDs(list(value)...)
	case "namespace":
		cfg.Namespace = value
		return checkNamespace(value)
	case "kubeVersion":
		cfg.KubeVersion = value
		_, err := schema.ParseRelease(value)
		return err
	}
	return checkEnum(value, fieldsOf(reflect.TypeOf(*cfg))[key].Tag.Get("jsonschema"))
}

func setSwitch(setting *bool, value string) (err error) {
	if *setting, err = strconv.ParseBool(value); err != nil {
		return fmt.Errorf("expected true or false, found %q", value)
	}
	return nil
}

func list(commaSeparated string) []string {
	return strings.Fields(strings.ReplaceAll(commaSeparated, ",", " "))
}

func move(ids []string, from, to *[]string) error {
	*from = slices.DeleteFunc(*from, func(id string) bool { return slices.Contains(ids, id) })
	*to = append(*to, ids...)
	return CheckRuleIDs(ids...)
}

func checkNamespace(name string) error {
	if name != "" && !kube.DNSLabel.Valid(name) {
		return fmt.Errorf("%q is no namespace: use up to 63 lower-case letters, digits and dashes, with no dash first or last", name)
	}
	return nil
}
