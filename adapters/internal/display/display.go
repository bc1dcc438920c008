// Package display holds what chat and the console show alike, so that the two cannot drift apart.
// It neither escapes nor shortens: each surface does that in its own way.
package display

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
)

// Request writes out all of a request: its method and URL, its headers in order, and
// then, if it has a body, the gap and that body.
func Request(request core.Request, gap string) string {
	lines := []string{request.Method + " " + request.URL}
	for _, name := range slices.Sorted(maps.Keys(request.Headers)) {
		lines = append(lines, name+": "+request.Headers[name])
	}
	text := strings.Join(lines, "\n")
	if request.Body != "" {
		text += gap + request.Body
	}
	return text
}
