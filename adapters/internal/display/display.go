// Package display holds what chat and the console show alike, so that the two cannot drift apart.
// It neither escapes nor shortens: each surface does that in its own way.
package display

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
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

// Progress says who has overridden a card, who is next and why, and who comes after them, with a line for each stage.
func Progress(c *core.Confirmation) (lines []messages.Message) {
	if c.Override != nil {
		lines = append(lines, messages.CardOverridden(c.Override.By.Name, strings.Join(strings.Fields(c.Override.Reason), " ")))
	}
	var stage []messages.Message
	for i, need := range c.Needs {
		who := messages.Text(need.Who)
		if len(need.Why) > 0 {
			who = messages.CardBecause(need.Who, messages.Join("; ", messages.Texts(need.Why)...))
		}
		stage = append(stage, who)
		if next := i + 1; next < len(c.Needs) && (!c.Needs[next].Later || c.Needs[next].Stage == need.Stage) {
			continue
		}
		line := messages.CardStillNeeded
		if need.Later {
			line = messages.CardThenNeeded
		}
		lines, stage = append(lines, line(messages.Join("; ", stage...))), nil
	}
	return lines
}

// Approvers leaves out whoever has overridden the card, since [Progress] names them.
func Approvers(c *core.Confirmation) []core.Person {
	return slices.DeleteFunc(slices.Clone(c.Approvers), func(person core.Person) bool { return c.Override != nil && person == c.Override.By })
}

// Passed reports a gate that is approved. Its note says no more than that.
func Passed(c *core.Confirmation) bool { return c.Gate && c.State == core.StateSucceeded }
