// Package cache keeps a platform's answers for a while, to stay within its rate limits.
// It is bounded, safe for concurrent use, and never returns an answer that has expired.
package cache

import (
	"sync"
	"time"
)

const size = 20_000

// Map is a bounded map whose entries expire. The zero value is empty.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]cached[V]
}

type cached[V any] struct {
	value   V
	expires time.Time
}

// Get returns the value, unless it is absent or has expired.
func (c *Map[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.entries[key]; time.Now().Before(entry.expires) {
		return entry.value, true
	}
	return value, false
}

// Set keeps the value for that long.
func (c *Map[K, V]) Set(key K, value V, life time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Anything here can be asked for again, so a full cache simply starts over.
	if c.entries == nil || len(c.entries) >= size {
		c.entries = map[K]cached[V]{}
	}
	c.entries[key] = cached[V]{value, time.Now().Add(life)}
}
