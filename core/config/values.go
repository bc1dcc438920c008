package config

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/duration"
)

// scalar returns a key's value if it is a single one that can be read.
func (f fields) scalar(key string) *node { return f.c.scalar(f.get(key), key) }

func (c *compiler) scalar(n *node, what string) *node {
	if !n.readable() {
		return nil
	}
	if !n.isScalar() {
		c.fail(n.position, "%s must be a single value; if it is text with a colon or a bracket in it, put it in quotes", what)
		return nil
	}
	return n
}

func (f fields) text(key, fallback string) string {
	if n := f.scalar(key); n != nil {
		return strings.TrimSpace(n.text)
	}
	return fallback
}

// list reads a list of scalars. One scalar counts as a list of one.
func (f fields) list(key string) []*node { return f.c.list(f.get(key), key) }

func (c *compiler) list(n *node, what string) []*node {
	switch {
	case !n.readable() || n.is(kindNull):
		return nil
	case n.isScalar():
		return []*node{n}
	case !n.is(kindList):
		c.fail(n.position, "%s must be a list", what)
	}
	var items []*node
	for _, item := range n.items {
		if c.scalar(item, "each entry of "+what) != nil {
			items = append(items, item)
		}
	}
	return items
}

// oneOf ignores case, and returns the choice as it is spelt in choices.
func (f fields) oneOf(key, fallback string, choices ...string) string {
	n := f.scalar(key)
	if n == nil {
		return fallback
	}
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, n.text) }); i >= 0 {
		return choices[i]
	}
	f.c.fail(n.position, "%s must be %s, not %q%s", key, alternatives(choices), n.shown(), f.c.didYouMean(n.text, slices.Values(choices)))
	return fallback
}

func (f fields) boolean(key string, fallback bool) bool {
	n := f.scalar(key)
	if n == nil {
		return fallback
	}
	switch strings.ToLower(n.text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	f.c.fail(n.position, "%s must be true or false, not %q", key, n.shown())
	return fallback
}

const unbounded = math.MaxInt32

func (f fields) integer(key string, fallback, least, most int) int {
	return f.c.integer(f.scalar(key), key, fallback, least, most)
}

func (c *compiler) integer(n *node, what string, fallback, least, most int) int {
	if n == nil {
		return fallback
	}
	value, err := strconv.Atoi(n.text)
	switch {
	case err == nil && value >= least && value <= most:
		return value
	case most == unbounded && value <= most:
		c.fail(n.position, "%s must be a whole number, %d or more, not %q", what, least, n.shown())
	default:
		c.fail(n.position, "%s must be a whole number from %d to %d, not %q", what, least, most, n.shown())
	}
	return fallback
}

// duration accepts zero.
func (f fields) duration(key string, fallback time.Duration) time.Duration {
	n := f.scalar(key)
	if n == nil {
		return fallback
	}
	value, err := duration.Parse(n.text)
	if err != nil || value < 0 {
		f.c.fail(n.position, "%s must be a duration with a unit of %s, such as 90s or 30d, not %q", key, duration.Units, n.shown())
		return fallback
	}
	return value
}

func (f fields) positiveDuration(key string, fallback time.Duration) time.Duration {
	value := f.duration(key, fallback)
	if value == 0 {
		f.c.fail(f.get(key).position, "%s must be longer than zero", key)
	}
	return value
}

// optionalDuration is zero only where the key is absent.
func (f fields) optionalDuration(key string) time.Duration {
	if !f.has(key) {
		return 0
	}
	return f.positiveDuration(key, time.Second)
}

var (
	sizePattern = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?) ?([a-z]*)$`)
	sizeUnits   = map[string]float64{"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}
)

func (f fields) size(key string, fallback int64) int64 {
	n := f.scalar(key)
	if n == nil {
		return fallback
	}
	if parts := sizePattern.FindStringSubmatch(strings.ToLower(n.text)); parts != nil {
		count, _ := strconv.ParseFloat(parts[1], 64) // Too many digits give infinity, which is out of range.
		if bytes := count * sizeUnits[parts[2]]; bytes >= 1 && bytes <= 1<<30 {
			return int64(bytes)
		}
	}
	f.c.fail(n.position, "%s must be a size of at most 1GiB, such as 512KiB or 2MB, not %q", key, n.shown())
	return fallback
}
