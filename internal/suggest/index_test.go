package suggest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chartmend/chartmend/internal/suggest"
)

func TestAnIndexFindsTheOneNearName(t *testing.T) {
	x := suggest.NewIndex([]string{"shop-settings", "values-7h2k9fm5c4", "LOG_LEVEL", "zone-a", "shard1", "cache", "internal", "db-read", "db-write"})
	for name, want := range map[string]string{
		"shop-setings": "shop-settings", "shop-setitngs": "shop-settings", "settings": "shop-settings", "shop": "shop-settings",
		"values": "values-7h2k9fm5c4", "log-level": "LOG_LEVEL", "prod-cache": "cache",
	} {
		near, ok := x.Near(name)
		assert.True(t, ok, name)
		assert.Equal(t, want, near)
	}
	for _, name := range []string{"zone-b", "shard2", "cache-2", "external", "db", "cafhe", ""} {
		_, ok := x.Near(name)
		assert.False(t, ok, name)
	}
}
