// Package modeltext finds what open models write into a reply's text where their
// server does not set it apart: their reasoning, and their calls of tools.
package modeltext

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// A span is a part of a text, in bytes.
type span struct{ start, end int }

// objects finds the whole JSON objects of a text, in order. It reads no byte twice.
func objects(text string) []span {
	var found []span
	for at := 0; at < len(text); {
		next := strings.IndexByte(text[at:], '{')
		if next < 0 {
			break
		}
		at += next
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(text[at:])).Decode(&object)
		if err == nil {
			found = append(found, span{at, at + len(object)})
			at += len(object)
		} else if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at += max(1, int(syntax.Offset)-1)
		} else {
			break
		}
	}
	return found
}

// quoted reports whether a tag is only spoken of: it is in a JSON object, or between backticks.
func quoted(text string, tag span, objects []span) bool {
	next, _ := slices.BinarySearchFunc(objects, tag.start, func(object span, at int) int { return object.start - at })
	return next > 0 && tag.start < objects[next-1].end || strings.HasSuffix(text[:tag.start], "`") && strings.HasPrefix(text[tag.end:], "`")
}
