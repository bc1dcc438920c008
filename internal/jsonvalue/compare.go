package jsonvalue

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// MaxDigits bounds the length and the exponent of a number that is worked
// with, because expanding 1e999999 takes most of a second.
const MaxDigits = 400

// Rat returns a number's exact value, or false if it is malformed or beyond MaxDigits.
func Rat(number json.Number) (*big.Rat, bool) {
	text := string(number)
	if small, err := strconv.ParseInt(text, 10, 64); err == nil {
		return new(big.Rat).SetInt64(small), true
	}
	if !InBounds(number) || strings.Trim(text, "0123456789.eE+-") != "" {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// InBounds reports whether a number's length and exponent are within MaxDigits.
func InBounds(number json.Number) bool {
	if len(number) > MaxDigits {
		return false
	}
	at := strings.IndexAny(string(number), "eE")
	if at < 0 {
		return true
	}
	exponent, err := strconv.Atoi(string(number[at+1:]))
	return err == nil && -MaxDigits <= exponent && exponent <= MaxDigits
}

// Equal compares free-form values. Numbers compare by value, so 600 equals 6e2.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		return ok && equalNumbers(a, b)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	case nil, bool, string:
		return a == b
	}
	return false
}

func equalNumbers(a, b json.Number) bool {
	if a == b {
		return true
	}
	x, okX := Rat(a)
	y, okY := Rat(b)
	return okX && okY && x.Cmp(y) == 0
}
