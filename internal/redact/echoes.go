package redact

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// minEchoLength is that of a card's security code.
const minEchoLength = 3

// EchoesIn is [Text] for values that have just been sent. It also replaces a short one, unless that
// is part of a longer number or word: so 4821 goes from "PIN4821", and stays in "148210".
func EchoesIn(text string, secrets []string) string {
	return cover(text, secrets, func(from, to int) bool {
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		first, _ := utf8.DecodeRuneInString(text[from:])
		last, _ := utf8.DecodeLastRuneInString(text[:to])
		after, _ := utf8.DecodeRuneInString(text[to:])
		return to-from >= minSecretLength || to-from >= minEchoLength && !alike(before, first) && !alike(last, after)
	})
}

func alike(a, b rune) bool {
	return unicode.IsDigit(a) && unicode.IsDigit(b) || unicode.IsLetter(a) && unicode.IsLetter(b)
}

// Echoes applies [EchoesIn] to the texts of a free-form value, and replaces the numbers that are secrets.
func Echoes(value any, secrets []string) any {
	if len(secrets) == 0 {
		return value
	}
	return mapScalars(value, func(scalar any) any {
		if number, ok := scalar.(json.Number); ok && len(number) >= minEchoLength && slices.Contains(secrets, number.String()) {
			return Placeholder
		} else if text, ok := scalar.(string); ok {
			return EchoesIn(text, secrets)
		}
		return scalar
	})
}

// Replaced returns a copy of a free-form value with a replacer applied to its texts, and not to its keys.
func Replaced(value any, replacer *strings.Replacer) any {
	return mapScalars(value, func(scalar any) any {
		if text, ok := scalar.(string); ok {
			return replacer.Replace(text)
		}
		return scalar
	})
}

func mapScalars(value any, f func(any) any) any {
	switch value := value.(type) {
	case []any:
		return mapList(value, func(item any) any { return mapScalars(item, f) })
	case map[string]any:
		out := make(map[string]any, len(value))
		for key, item := range value {
			out[key] = mapScalars(item, f)
		}
		return out
	}
	return f(value)
}
