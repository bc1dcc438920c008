package slack

import (
	"sync"
	"time"
)

const cacheSize = 10_000

// cache keeps Slack's answers for a while, to stay within its rate limits.
type cache[V any] struct {
	mu      sync.Mutex
	entries map[string]entry[V]
}

type entry[V any] struct {
	value   V
	expires time.Time
}

func newCache[V any]() *cache[V] { return &cache[V]{entries: map[string]entry[V]{}} }

func (c *cache[V]) get(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := c.entries[key]
	return found.value, time.Now().Before(found.expires)
}

func (c *cache[V]) put(key string, value V, keep time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.entries) >= cacheSize {
		clear(c.entries)
	}
	c.entries[key] = entry[V]{value, time.Now().Add(keep)}
}
