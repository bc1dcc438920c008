package operator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/internal/state"
)

// The kinds of a step's and an undo's events start with these.
const stepPrefix, undoPrefix = "step_", "undo_"

// entry is an event as a timeline words it.
type entry struct {
	event
	Label, Tone string
	// Lead and Tail stand around the actor's name.
	Lead, Tail string
	// Before and After are the words of the links to Predecessor and Successor.
	Before, After string
}

// Timeline leaves out that a step is being sent where its outcome is the next thing to happen.
func (c chain) Timeline() (entries []entry) {
	for i, e := range c {
		kind := e.bareKind()
		if e.Step != nil && kind == string(state.Executing) && !e.AfterGap && i+1 < len(c) && c[i+1].isOfSameRequest(e) {
			continue
		}
		links := linkWords[e.Kind]
		next := entry{
			event: e, Label: e.label(len(c[0].Steps) > 0), Tone: tone(kind), Lead: "by",
			Before: cmp.Or(links.before, "The request before it"), After: cmp.Or(links.after, "The request that took its place"),
		}
		switch {
		case e.Kind == "vote_dropped":
			next.Lead, next.Tail = "by the bot: that of", " no longer counts"
		case e.Kind == "replaced" && slices.ContainsFunc(c[:i], func(earlier event) bool { return earlier.Kind == "edited" }):
			next.Label = "Edit finished with a new pick"
		case e.Automatic:
			next.Label = "New card made"
		case e.Actor != "" && (state.Phase(kind) == state.Succeeded || state.Phase(kind) == state.Failed):
			next.Lead = "as settled by"
		}
		if e.Incidental {
			next.Lead, next.Tail = "when", " acted on it"
		}
		entries = append(entries, next)
	}
	return entries
}

var linkWords = map[string]struct{ before, after string }{
	"undo_scheduled":  {before: "The earlier grant, whose timer it took over"},
	"undo_taken_over": {after: "The later grant"},
	"undo_requested":  {after: "The request to undo it"},
	"undone":          {after: "The request that undid it"},
}

func (e event) isOfUndo() bool { return strings.HasPrefix(e.Kind, undoPrefix) }

func (e event) bareKind() string {
	return strings.TrimPrefix(strings.TrimPrefix(e.Kind, stepPrefix), undoPrefix)
}

func (e event) isOfSameRequest(other event) bool {
	return e.Step != nil && *e.Step == *other.Step && e.isOfUndo() == other.isOfUndo()
}

// label says what happened. A request is also cancelled when its requester loses access, which is no withdrawal.
func (e event) label(inPlan bool) string {
	subject := ""
	switch {
	case state.Phase(e.Kind) == state.Cancelled && e.Actor != "" && !e.Incidental:
		return "Withdrawn"
	case len(e.Positions) == 1:
		subject = "Step " + numbers(e.Positions)
	case len(e.Positions) > 1:
		subject = "Steps " + numbers(e.Positions)
	case e.isOfUndo() && (!inPlan || e.Step == nil):
		subject = "Undo"
	case e.isOfUndo():
		subject = fmt.Sprint("Undo of step ", *e.Step+1)
	case e.Step != nil:
		subject = fmt.Sprint("Step ", *e.Step+1)
	default:
		return words(e.Kind)
	}
	happened := cmp.Or(words(e.bareKind()), "unnamed")
	return subject + ": " + strings.ToLower(happened[:1]) + happened[1:]
}

// numbers counts ascending positions from 1, as in "2, 4–9".
func numbers(positions []int) string {
	var ranges []string
	for start := 0; start < len(positions); {
		end := start
		for end+1 < len(positions) && positions[end+1] == positions[end]+1 {
			end++
		}
		text := strconv.Itoa(positions[start] + 1)
		if end > start {
			text += "–" + strconv.Itoa(positions[end]+1)
		}
		ranges, start = append(ranges, text), end+1
	}
	return strings.Join(ranges, ", ")
}
