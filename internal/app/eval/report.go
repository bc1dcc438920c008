package eval

import (
	"fmt"
	"strings"

	"github.com/countersign-bot/countersign/core/model"
)

// Report holds fractions from 0 to 1. A fraction of no cases is 0.
type Report struct {
	Cases int `json:"cases"`
	// ValidCases expect a tool, and NoToolCases expect none.
	ValidCases  int `json:"valid_cases"`
	NoToolCases int `json:"no_tool_cases"`
	// The recalls are those of the ranking, before any refusal, over the valid cases.
	RecallAt1     float64 `json:"recall_at_1"`
	RecallAt5     float64 `json:"recall_at_5"`
	RefusedNoTool float64 `json:"refused_no_tool"`
	RefusedValid  float64 `json:"refused_valid"`
	// Confused holds the ten commonest mistakes.
	Confused []Confusion `json:"confused"`
	// Model is nil when none took part.
	Model *ModelReport `json:"model,omitempty"`
}

// Confusion counts the cases in which Got was chosen, or ranked first, in place of Expected.
type Confusion struct {
	Expected string `json:"expected"`
	Got      string `json:"got"`
	Count    int    `json:"count"`
}

// ModelReport scores a model's final choices.
type ModelReport struct {
	// ChoiceAccuracy is over all cases: a right tool, or none where none applies.
	ChoiceAccuracy float64 `json:"choice_accuracy"`
	// ArgsAccuracy is over the ArgsCases that state arguments: a right tool with exactly those.
	ArgsAccuracy float64     `json:"args_accuracy"`
	ArgsCases    int         `json:"args_cases"`
	Tokens       model.Usage `json:"tokens"`
	Errors       int         `json:"errors"`
	FirstError   string      `json:"first_error,omitempty"`
}

// String is the report for a terminal. It leaves out a figure that no case measures.
func (r Report) String() string {
	var b strings.Builder
	row := func(label string, fraction float64, cases int) {
		if cases > 0 {
			fmt.Fprintf(&b, "%-26s %5.1f%% of %d\n", label, 100*fraction, cases)
		}
	}
	row("Right tool ranked first", r.RecallAt1, r.ValidCases)
	row("Right tool in the top 5", r.RecallAt5, r.ValidCases)
	row("Valid messages refused", r.RefusedValid, r.ValidCases)
	row("No-tool messages refused", r.RefusedNoTool, r.NoToolCases)
	if m := r.Model; m != nil {
		row("Model's choice right", m.ChoiceAccuracy, r.Cases)
		row("Model's arguments right", m.ArgsAccuracy, m.ArgsCases)
		fmt.Fprintf(&b, "%-26s %d in, %d out\n", "Tokens", m.Tokens.Input, m.Tokens.Output)
		if m.Errors > 0 {
			fmt.Fprintf(&b, "%-26s %d, the first: %s\n", "Model errors", m.Errors, m.FirstError)
		}
	}
	if len(r.Confused) > 0 {
		b.WriteString("\nMost confused:\n")
	}
	for _, pair := range r.Confused {
		fmt.Fprintf(&b, "%5d  %s taken for %s\n", pair.Count, pair.Expected, pair.Got)
	}
	return b.String()
}
