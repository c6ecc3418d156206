package ruletest

import (
	"strings"
	"testing"

	"github.com/chartmend/chartmend/internal/run"
	"github.com/chartmend/chartmend/internal/source"
	"github.com/chartmend/chartmend/transformers"
)

// A fixture or a page's example may hold these, in place of what cannot be written out.
const (
	largeText   = "<256 KiB of text>"
	randomValue = "<random>" // a value that differs in a second render
)

func withLargeText(text string) string {
	if !strings.Contains(text, largeText) {
		return text
	}
	return strings.ReplaceAll(text, largeText, strings.Repeat("x", 256<<10))
}

// fixSample is Upgrade, with a second render if the sample has a random value.
func fixSample(t testing.TB, previous []byte, sample string, cfg transformers.Config) (*run.Result, []byte) {
	t.Helper()
	var delivery source.Delivery
	if strings.Contains(sample, randomValue) {
		delivery.Renders = [2][]byte{[]byte(sample), []byte(strings.ReplaceAll(sample, randomValue, "another"))}
	}
	return Upgrade(t, previous, []byte(sample), cfg, delivery)
}
