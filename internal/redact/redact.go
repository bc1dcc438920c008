// Package redact removes credentials and private fields from values.
// It never changes what it is given. A secret of fewer than six bytes is looked for only by [Echoes] and [EchoesIn].
package redact

import (
	"encoding/json"
	"slices"
	"strings"
)

// Placeholder stands where a credential was.
const Placeholder = "[redacted]"

// Shorter secrets would match ordinary words and digits, and garble results.
const minSecretLength = 6

// Text replaces each secret in text. Secrets that overlap go together, so that no part of either is left.
func Text(text string, secrets []string) string {
	return cover(text, secrets, func(from, to int) bool { return to-from >= minSecretLength })
}

// cover replaces the occurrences that count.
func cover(text string, secrets []string, counts func(from, to int) bool) string {
	var covered []bool
	for _, secret := range secrets {
		for from := 0; len(secret) >= minEchoLength; from++ {
			offset := strings.Index(text[from:], secret)
			if offset < 0 {
				break
			}
			if from += offset; !counts(from, from+len(secret)) {
				continue
			}
			if covered == nil {
				covered = make([]bool, len(text))
			}
			for i := range len(secret) {
				covered[from+i] = true
			}
		}
	}
	if covered == nil {
		return text
	}
	var out strings.Builder
	for i, secret := range covered {
		if !secret {
			out.WriteByte(text[i])
		} else if i == 0 || !covered[i-1] {
			out.WriteString(Placeholder)
		}
	}
	return out.String()
}

// Secrets returns a copy of a free-form value with each secret replaced, in keys too.
func Secrets(value any, secrets []string) any {
	switch value := value.(type) {
	case string:
		return Text(value, secrets)
	case json.Number:
		if len(value) >= minSecretLength && slices.Contains(secrets, value.String()) {
			return Placeholder
		}
	case []any:
		return mapList(value, func(item any) any { return Secrets(item, secrets) })
	case map[string]any:
		out := make(map[string]any, len(value))
		for key, item := range value {
			out[Text(key, secrets)] = Secrets(item, secrets)
		}
		return out
	}
	return value
}

// Without returns a free-form value without the named fields, at any depth and in any case.
func Without(value any, names []string) any { return replace(value, names, nil) }

// Masked is like [Without], but keeps each named field with mask as its value.
func Masked(value any, names []string, mask string) any { return replace(value, names, &mask) }

func replace(value any, names []string, mask *string) any {
	if len(names) == 0 {
		return value
	}
	switch value := value.(type) {
	case []any:
		return mapList(value, func(item any) any { return replace(item, names, mask) })
	case map[string]any:
		out := make(map[string]any, len(value))
		for key, item := range value {
			if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) }) {
				out[key] = replace(item, names, mask)
			} else if mask != nil {
				out[key] = *mask
			}
		}
		return out
	}
	return value
}

func mapList(list []any, f func(any) any) []any {
	out := make([]any, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}
