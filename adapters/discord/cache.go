package discord

import (
	"sync"
	"time"
)

const cacheSize = 20_000

// cache is a bounded map whose entries expire. The zero value is empty.
type cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]cached[V]
}

type cached[V any] struct {
	value   V
	expires time.Time
}

func (c *cache[K, V]) get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.entries[key]; time.Now().Before(entry.expires) {
		return entry.value, true
	}
	return value, false
}

func (c *cache[K, V]) set(key K, value V, life time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Anything here can be asked for again, so a full cache simply starts over.
	if c.entries == nil || len(c.entries) >= cacheSize {
		c.entries = map[K]cached[V]{}
	}
	c.entries[key] = cached[V]{value, time.Now().Add(life)}
}
