// Package bounded cuts a result to the limits of docs/mcp.md, which hold for an agent over MCP and HTTP alike.
package bounded

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/countersign-bot/countersign/core"
)

// These keep a model's input bounded.
const (
	maxData    = 16 << 10
	maxOptions = 100
	maxSteps   = 50
)

// AgentStep is one of a plan's steps, without its request. The OpenAPI document uses its name.
type AgentStep struct {
	Position int        `json:"position"`
	Tool     string     `json:"tool"`
	Summary  string     `json:"summary"`
	State    core.State `json:"state"`
	Note     string     `json:"note,omitempty"`
}

// Data is whole or absent.
func Data(data json.RawMessage) json.RawMessage {
	if len(data) > maxData {
		return nil
	}
	return data
}

// Menu is a copy with the options that fit.
func Menu(menu core.Selection) *core.Selection {
	if len(menu.Options) > maxOptions {
		menu.Options, menu.Partial = menu.Options[:maxOptions], true
	}
	return &menu
}

// Steps keeps a long plan's steps that went wrong, and as many others as fit.
func Steps(all []core.Step) (steps []AgentStep, leftOut int) {
	var wrong, others []AgentStep
	for i, s := range all {
		if shown := (AgentStep{i, s.Tool, s.Summary, s.State, s.Note}); s.State == core.StateFailed || s.State == core.StateUnknown {
			wrong = append(wrong, shown)
		} else {
			others = append(others, shown)
		}
	}
	steps = slices.Concat(wrong, others)[:min(len(all), maxSteps)]
	slices.SortFunc(steps, func(a, b AgentStep) int { return cmp.Compare(a.Position, b.Position) })
	return steps, len(all) - len(steps)
}
