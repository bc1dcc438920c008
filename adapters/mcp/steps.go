package mcp

import (
	"slices"

	"github.com/countersign-bot/countersign/core"
)

// maxSteps keeps a model's input bounded.
const maxSteps = 50

// step is one of a plan's, without its request.
type step struct {
	Position int        `json:"position"`
	Tool     string     `json:"tool"`
	Summary  string     `json:"summary"`
	State    core.State `json:"state"`
	Note     string     `json:"note,omitempty"`
}

// stepsOf lists a long plan's steps that went wrong, and as many others as fit.
func stepsOf(card *core.Confirmation) (steps []step, leftOut int) {
	var others []step
	for i, s := range card.Steps {
		shown := step{i, s.Tool, s.Summary, s.State, s.Note}
		if s.State == core.StateFailed || s.State == core.StateUnknown {
			steps = append(steps, shown)
		} else {
			others = append(others, shown)
		}
	}
	steps = append(steps, others...)[:min(len(card.Steps), maxSteps)]
	slices.SortFunc(steps, func(a, b step) int { return a.Position - b.Position })
	return steps, len(card.Steps) - len(steps)
}
