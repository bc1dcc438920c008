package config

import (
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/suggest"
)

// fields is a mapping whose keys have been checked against a section. Its
// readers report a bad value and return the fallback, so that compiling goes on.
type fields struct {
	c       *compiler
	section *section
	// owner is where a missing key is reported. It is nil if the mapping is absent or broken.
	owner *node
	pairs []pair
	// doubtful means that an unknown key may have been meant as any absent one.
	doubtful bool
}

// pairs reads a mapping whose keys the author chooses. Null counts as empty.
func (c *compiler) pairs(n *node, what string) []pair {
	if n.is(kindMapping) {
		return n.pairs
	}
	if n.readable() && !n.is(kindNull) {
		c.fail(n.position, "%s must be a mapping of keys to values", what)
	}
	return nil
}

func (c *compiler) fields(n *node, s *section) fields {
	f := fields{c: c, section: s}
	if n.is(kindMapping) || n.is(kindNull) {
		f.owner = n
	} else if n.isScalar() && n.readable() && s.example != "" {
		c.fail(n.position, "%s must be a mapping of keys to values, as in %s", s.noun, s.example)
		return f
	}
	for _, p := range c.pairs(n, s.noun) {
		switch {
		case slices.Contains(s.keys, p.key.text):
			f.pairs = append(f.pairs, p)
		case s == topSection && strings.HasPrefix(p.key.text, "x-"):
		default:
			f.unknown(n, p)
		}
	}
	return f
}

// declared reads a key's value, and reports what is missing from it at the key.
func (c *compiler) declared(p pair, s *section) fields {
	f := c.fields(p.value, s)
	if f.owner != nil {
		f.owner = p.key
	}
	return f
}

// unknown reports a key, and reads it as the one that was meant so that no other error follows from it.
func (f *fields) unknown(mapping *node, p pair) {
	name, value := p.key.text, p.value
	f.c.spend(p.key, perComparison.times(len(mapping.pairs)))
	noun, keys := f.section.noun, f.section.keys
	if kind := mapping.find("type").value; f.section == authSection && kind != nil && authKeys[catalog.AuthType(kind.text)] != nil {
		noun, keys = kind.text+" auth", authKeys[catalog.AuthType(kind.text)]
	}
	meant, _ := suggest.Closest(name, keys)
	switch {
	case slices.Contains(f.section.keys, name+"_env"):
		meant, value = name+"_env", &node{position: value.position}
		f.c.fail(p.key.position, "unknown key %q: a secret is never written here or read through env; name its variable with %s, or its file with %s_file",
			name, meant, name)
	case strings.HasSuffix(name, "_env") && f.section.readsVariables() && slices.Contains(f.section.keys, strings.TrimSuffix(name, "_env")):
		meant, value = strings.TrimSuffix(name, "_env"), &node{position: value.position}
		f.c.fail(p.key.position, "unknown key %q: for a setting that is no secret, write %s: ${{ env.NAME }}", name, meant)
	case meant != "":
		f.c.fail(p.key.position, "unknown key %q in %s; did you mean %q?", name, f.section.noun, meant)
	default:
		f.c.fail(p.key.position, "unknown key %q in %s, which takes %s", name, noun, alternatives(keys))
		f.doubtful = true
		return
	}
	if mapping.find(meant).key == nil {
		f.pairs = append(f.pairs, pair{&node{position: p.key.position, kind: kindText, text: meant}, value})
	}
}

// pair returns a key and its value, even a null one.
func (f fields) pair(key string) pair { return (&node{pairs: f.pairs}).find(key) }

// get returns nil for a key that is absent or null.
func (f fields) get(key string) *node {
	if value := f.pair(key).value; !value.is(kindNull) {
		return value
	}
	return nil
}

func (f fields) has(key string) bool { return f.get(key) != nil }

// present reports whether the mapping was written, and is one.
func (f fields) present() bool { return f.owner != nil }

func (f fields) sub(key string, s *section) fields {
	if !f.has(key) {
		return fields{c: f.c, section: s}
	}
	return f.c.declared(f.pair(key), s)
}

func (f fields) mapping(key string) []pair { return f.c.pairs(f.get(key), key) }

func (f fields) require(keys ...string) {
	for _, key := range keys {
		if !f.has(key) {
			f.lacks(key + f.section.asIn())
		}
	}
}

func (f fields) lacks(what string) {
	if f.present() && !f.doubtful {
		f.c.fail(f.owner.position, "%s needs %s", f.section.noun, what)
	}
}

// forbid reports each of the keys that is set.
func (f fields) forbid(why string, keys ...string) {
	for _, key := range keys {
		if f.has(key) {
			f.c.fail(f.pair(key).key.position, "%s %s", key, why)
		}
	}
}

// overriddenBy returns base's keys with those of over in their place. A null in over removes a key.
func overriddenBy(base, over []pair) []pair {
	merged := slices.Clone(base)
	for _, p := range over {
		i := slices.IndexFunc(merged, func(q pair) bool { return q.key.text == p.key.text })
		switch {
		case i < 0:
			merged = append(merged, p)
		case p.value.is(kindNull):
			merged = slices.Delete(merged, i, i+1)
		default:
			merged[i] = p
		}
	}
	return merged
}
