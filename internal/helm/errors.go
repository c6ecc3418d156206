package helm

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A ChartError is what Helm itself would fail on: a template, the values' schema,
// or a chart that cannot be loaded.
type ChartError struct {
	Template string // as File.Name, or empty
	Line     int
	Message  string // it may quote values, also those from a Secret

	Unloadable  string // the path of the chart, if that cannot be loaded
	KubeVersion bool   // the chart asks for another version of Kubernetes
}

func (e *ChartError) Error() string {
	if e.Template == "" {
		return e.Message
	} else if e.Line == 0 {
		return e.Template + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.Template, e.Line, e.Message)
}

// A LimitError says that a render was stopped. One of Time and Memory is set.
type LimitError struct {
	Chart  string
	Time   time.Duration
	Memory int64 // in bytes
}

func (e *LimitError) Error() string {
	if e.Time > 0 {
		return fmt.Sprintf("chart %s did not finish rendering in %s", e.Chart, e.Time)
	}
	return fmt.Sprintf("chart %s needs more than %d MiB of memory to render", e.Chart, e.Memory>>20)
}

// A PullError says that a pull was tried and failed.
type PullError struct {
	Ref Ref
	Err error
}

func (e *PullError) Error() string {
	return fmt.Sprintf("pulling chart %s from %s: %v", e.Ref, e.Ref.Repository, e.Err)
}

func (e *PullError) Unwrap() error { return e.Err }

// A NoVersionError says that a repository answered, and lacks the chart or its version.
type NoVersionError struct{ Ref Ref }

func (e *NoVersionError) Error() string {
	return fmt.Sprintf("%s has no chart %s", e.Ref.Repository, e.Ref)
}

// Helm's engine flattens a template's error into text, and its program exits with 1
// whatever went wrong. So this file, and no other, reads Helm's messages.

// templateError finds the innermost template and the cause in an error of the engine.
func templateError(err error) *ChartError {
	const location = `([^\s(]+/templates/[^:\n]+):(\d+)`
	text := err.Error()
	// From required, fail and the parser. The message is the chart's, so nothing in it is a location.
	if m := regexp.MustCompile(`(?s)^(?:execution|parse) error at \(` + location + `(?::\d+)?\): (.*)`).FindStringSubmatch(text); m != nil {
		line, _ := strconv.Atoi(m[2])
		return &ChartError{Template: m[1], Line: line, Message: oneLine(m[3])}
	}
	e := &ChartError{Message: oneLine(text)}
	if m := regexp.MustCompile(`(?s).*(?:^|\s)` + location + `:\d+:?\s+executing `).FindStringSubmatch(text); m != nil {
		e.Template = m[1]
		e.Line, _ = strconv.Atoi(m[2])
	}
	if m := regexp.MustCompile(`(?s).*executing "[^"]*" at <(.*?)>:\s+(.*)`).FindStringSubmatch(text); m != nil {
		e.Message = cause(m[1], oneLine(m[2]))
	}
	return e
}

// cause rewords what text/template says of an expression.
func cause(expression, message string) string {
	if field, ok := strings.CutPrefix(message, "nil pointer evaluating interface {}"); ok {
		if at := strings.LastIndex(expression+".", field+"."); at > 0 {
			return fmt.Sprintf("%s is not set, so %s cannot be read", expression[:at], expression)
		}
	}
	if m := regexp.MustCompile(`no template ("[^"]*") associated with`).FindStringSubmatch(message); m != nil {
		return "template " + m[1] + " is not defined"
	}
	return expression + ": " + regexp.MustCompile(`^error calling \w+: `).ReplaceAllString(message, "")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// An exitError is what the helm program said before it failed.
type exitError struct{ stderr string }

func (e *exitError) Error() string {
	text := e.stderr
	if _, cause, ok := strings.Cut(text, "Error: "); ok { // warnings come first
		text = cause
	}
	return "helm: " + oneLine(text)
}

// lacksVersion reports whether an index, a list of tags or a registry said that there is no such chart.
func (e *exitError) lacksVersion() bool {
	return regexp.MustCompile(`^helm: chart ".* not found in \S+ (repository|index)|` +
		`could not locate a version matching|[Uu]nable to locate any tags|\S[:@]\S+: not found$`).MatchString(e.Error())
}
