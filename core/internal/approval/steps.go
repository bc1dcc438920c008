package approval

import (
	"cmp"
	"encoding/json"
	"slices"
	"sort"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Step is one request of a plan, or of a write that has a timed undo. It holds all that is needed to
// send it, whatever becomes of the configuration. The writes come first, and then their undos in the same order.
// It is a stored format.
type Step struct {
	// Key is that of its [flow.Item].
	Key         string   `json:"key,omitempty"`
	Tool        string   `json:"tool"`
	Fingerprint string   `json:"fingerprint"`
	API         string   `json:"api"`
	Summary     string   `json:"summary"`
	Details     []Detail `json:"details,omitempty"`

	Request request.Prepared `json:"request"`
	// Shown is the request with its secrets masked, if it has any.
	Shown  *request.Prepared `json:"shown,omitempty"`
	Values flow.Kept         `json:"values"`
	// Needs are the positions of the requests whose answers its blanks read.
	Needs []int `json:"needs,omitempty"`
	// InDoubt means that an earlier try at it may have happened.
	InDoubt bool `json:"in_doubt,omitempty"`
	// Judged is set on an undo whose tool does not take every 2xx for done.
	Judged bool `json:"judged,omitempty"`
	// Undoes is set on an undo.
	Undoes *Undoes `json:"undoes,omitempty"`
}

// Undoes ties an undo to its write. It is a stored format.
type Undoes struct {
	Step int `json:"step"`
	// After is zero for an undo that only a failure of its plan sends.
	After time.Duration `json:"after,omitempty"`
	// Grant is the same for timed undos that are the same request. It is empty for one that has a blank.
	Grant string `json:"grant,omitempty"`
}

// Plan is what a plan has besides its steps. It is a stored format.
type Plan struct {
	OnFailure catalog.OnFailure `json:"on_failure"`
	Values    flow.Kept         `json:"values"`
}

// Schemas are the inputs, by tool, that filled blanks are checked against.
type Schemas map[string]json.RawMessage

// Timed reports whether the step is an undo that is sent at a time.
func (s Step) Timed() bool { return s.Undoes != nil && s.Undoes.After > 0 }

func (s Step) visible() request.Prepared { return *cmp.Or(s.Shown, &s.Request) }

// Step is the request at a position. A write that stands alone is made to look like one.
func (w PreparedWrite) Step(index int) Step {
	if len(w.Steps) == 0 {
		return Step{Summary: w.Summary, Details: w.Details, Request: w.Request, Shown: w.Shown}
	}
	return w.Steps[index]
}

// writes counts the requests that are no undos.
func (w PreparedWrite) writes() int {
	steps := w.Steps
	return max(sort.Search(len(steps), func(i int) bool { return steps[i].Undoes != nil }), 1)
}

// UndoOf is the position of a write's undo, or -1.
func (w PreparedWrite) UndoOf(write int) int {
	first := min(w.writes(), len(w.Steps))
	if at, found := slices.BinarySearchFunc(w.Steps[first:], write, func(s Step, write int) int { return s.Undoes.Step - write }); found {
		return first + at
	}
	return -1
}

func (s Step) same(other Step) bool {
	return s.Key == other.Key && s.Tool == other.Tool && s.Summary == other.Summary && slices.Equal(s.Details, other.Details) &&
		s.Request.Equal(other.Request) && s.visible().Equal(other.visible()) &&
		(s.Undoes == nil) == (other.Undoes == nil) && (s.Undoes == nil || *s.Undoes == *other.Undoes)
}

func (w PreparedWrite) sameSteps(other PreparedWrite) bool {
	return slices.EqualFunc(w.Steps, other.Steps, Step.same) && w.sameUndo(other)
}

func (w PreparedWrite) sameUndo(other PreparedWrite) bool {
	return string(jsonvalue.Encode(w.Undo)) == string(jsonvalue.Encode(other.Undo))
}

const maxChangesListed = 8

// stepChanges words how the steps of a later write differ.
func (w PreparedWrite) stepChanges(later PreparedWrite) []messages.Message {
	was, is := w.writesByKey(), later.writesByKey()
	var changes, added, removed []messages.Message
	for i := range later.writes() {
		step := later.Step(i)
		earlier, kept := was[step.Key]
		if !kept {
			added = append(added, step.Named())
			continue
		}
		own := w.Step(earlier).changes(step, w, later)
		if before, after := w.UndoOf(earlier), later.UndoOf(i); (before < 0) != (after < 0) ||
			before >= 0 && (w.Steps[before].Undoes.After != later.Steps[after].Undoes.After || len(w.Steps[before].changes(later.Steps[after], w, later)) > 0) {
			own = append(own, messages.Changed(messages.PartUndo))
		}
		if later.Plan != nil && len(own) > 0 {
			own = []messages.Message{messages.Labelled(messages.StepNumbered(i+1, step.Summary), messages.Sentences(own...))}
		}
		changes = append(changes, own...)
	}
	for i := range w.writes() {
		if _, kept := is[w.Step(i).Key]; !kept {
			removed = append(removed, w.Step(i).Named())
		}
	}
	changes = someOf(changes)
	if len(added) > 0 {
		changes = append(changes, messages.StepsAdded(len(added), messages.Join("; ", someOf(added)...)))
	}
	if len(removed) > 0 {
		changes = append(changes, messages.StepsRemoved(len(removed), messages.Join("; ", someOf(removed)...)))
	}
	switch {
	case len(changes) > 0:
	case !w.sameUndo(later):
		changes = append(changes, messages.Changed(messages.PartUndo))
	case !w.sameSteps(later):
		changes = append(changes, messages.Changed(messages.PartOrder))
	}
	return changes
}

func someOf(list []messages.Message) []messages.Message {
	if more := len(list) - maxChangesListed; more > 0 {
		return append(list[:maxChangesListed:maxChangesListed], messages.MoreChanges(more))
	}
	return list
}

func (w PreparedWrite) writesByKey() map[string]int {
	positions := map[string]int{}
	for i := range w.writes() {
		positions[w.Step(i).Key] = i
	}
	return positions
}

// Named tells a step from others that have the same summary.
func (s Step) Named() messages.Message {
	if len(s.Details) == 0 {
		return messages.Text(s.Summary)
	}
	return messages.Labelled(s.Summary, messages.Text(OneLine(s.Details[0].Value)))
}
