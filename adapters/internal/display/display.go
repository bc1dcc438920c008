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

// OnlyAsked is what a person asked for, without what also waits for them, so that each is listed once.
func OnlyAsked(inbox core.Inbox) []core.Confirmation {
	return slices.DeleteFunc(slices.Clone(inbox.Asked), func(own core.Confirmation) bool {
		return slices.ContainsFunc(inbox.Waiting, func(c core.Confirmation) bool { return c.ID == own.ID })
	})
}
