// Package fn runs chartmend from a Go program.
//
// [Run] works on text and keeps every byte that it does not repair. [Filter] and
// [Processor] work on the nodes of a kyaml pipeline, whose reader and writer
// then decide the formatting.
package fn

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"

	"github.com/chartmend/chartmend/internal/config"
	"github.com/chartmend/chartmend/internal/manifest"
	"github.com/chartmend/chartmend/internal/report"
	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// Config is the spec of a Chartmend object. The zero Config runs the default repairs.
type Config = transformers.Config

// ErrFailed is in the error of a run that did its work but must not pass: a
// request could not be met, or the config's Mode or FailOn says so. The command
// exits 1 then. Any other error means unusable input or config.
var ErrFailed = errors.New("chartmend failed")

// ParseConfig reads a Chartmend object or a flat ConfigMap, and refuses unknown keys.
func ParseConfig(data []byte) (Config, error) { return config.Parse("config", data) }

// A Result is the outcome of [Run].
type Result struct {
	// Output is the input with the repairs.
	Output []byte

	// Findings are as a KRM function reports them. Each has the tag "rule". A
	// repaired one has the severity info and the tag "fixed".
	Findings framework.Results
}

// Run repairs a stream of YAML or JSON manifests, or a ResourceList, whose
// functionConfig applies when cfg is nil. With [ErrFailed] the result is
// complete; with any other error it is empty.
func Run(input []byte, cfg *Config) (Result, error) {
	file, err := manifest.Open("input", input)
	if err != nil {
		return Result{}, err
	}
	if cfg == nil {
		embedded, err := config.Embedded(file)
		if err != nil {
			return Result{}, err
		}
		cfg = &embedded
	}
	result, err := repair(file, *cfg)
	if err != nil {
		return Result{}, err
	}
	output, err := report.Stream(result)
	if err != nil {
		return Result{}, err
	}
	return Result{Output: output.Bytes(), Findings: report.Results(result)}, failure(result)
}

func repair(file *manifest.File, cfg Config) (*run.Result, error) {
	if err := config.Validate(cfg); err != nil {
		return nil, err
	}
	return run.Run(context.Background(), source.Of(file).Snapshot(), cfg, run.Options{})
}

func failure(result *run.Result) error {
	if reason := result.Failure(); reason != nil {
		return fmt.Errorf("%w: %w", ErrFailed, reason)
	}
	return nil
}
