package kube_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/internal/kube"
)

func TestQuantitiesAreReadAsTheServerDoes(t *testing.T) {
	for s, want := range map[string]float64{"500m": 0.5, "1.5Gi": 3 << 29, "1e3": 1000, "1E": 1e18, "-2k": -2000, ".5": 0.5, "m": 0, "1e-999999999": 0} {
		got, ok := kube.ParseQuantity(s)
		assert.True(t, ok, s)
		assert.InDelta(t, want, got, 1e-9, s)
	}
	for _, s := range []string{"", "1K", "1GB", "1gi", "1e", "1 Gi", "1.2.3", "two", "unexpected"} {
		_, ok := kube.ParseQuantity(s)
		assert.False(t, ok, s)
	}
}
