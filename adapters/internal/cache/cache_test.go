package cache

import (
	"testing"
	"time"
)

func TestEntriesExpireAndAreBounded(t *testing.T) {
	var c Map[int, string]
	c.Set(-1, "fresh", time.Hour)
	c.Set(-2, "stale", -time.Second)
	if value, kept := c.Get(-1); !kept || value != "fresh" {
		t.Errorf("got %q, %v", value, kept)
	}
	if value, kept := c.Get(-2); kept || value != "" {
		t.Errorf("an expired entry gave %q, %v", value, kept)
	}
	for key := range 2 * size {
		c.Set(key, "", time.Hour)
	}
	if len(c.entries) > size {
		t.Errorf("it holds %d entries", len(c.entries))
	}
}
