package policy

import (
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// Covered is a step, or an undo that is sent by itself. Its JSON is part of what `bot policy --json` prints.
type Covered struct {
	Tool string `json:"tool"`
	// Step is the id of the step that it is, or that it undoes. It is empty for a single write's undo.
	Step string `json:"step,omitempty"`
	Undo bool   `json:"undo,omitempty"`
	Each string `json:"each,omitempty"`
	When string `json:"when,omitempty"`
	// After is empty for an undo that only a failure of its plan sends.
	After string `json:"after,omitempty"`
	// Allow must be passed too, by a request that includes it.
	Allow []Allow `json:"allow,omitempty"`
	// Rules are its tool's own. The top-level ones apply to it as well.
	Rules        []Rule   `json:"rules,omitempty"`
	Override     []string `json:"override,omitempty"`
	OverrideWhen string   `json:"override_when,omitempty"`

	// certain means that every request includes it, and ruled that an approving rule then holds.
	certain, ruled bool
}

func (c Covered) alwaysNeedsApprovers() bool { return c.certain && c.ruled }

// describeCovered leaves out of each the limits that are already among passed.
func describeCovered(tool *catalog.Tool, passed []Allow) (all []Covered) {
	add := func(covered Covered, call catalog.Call) {
		approval := call.Tool.Approval
		covered.Tool, covered.When, covered.Allow = call.Tool.Name, written(call.When), withLimitsOf(slices.Clip(passed), call.Tool)[len(passed):]
		covered.Override, covered.OverrideWhen = approval.Override, written(approval.OverrideWhen)
		covered.certain, covered.ruled = covered.certain && call.When == nil, slices.ContainsFunc(approval.Rules, catalog.Rule.AlwaysApproves)
		for _, rule := range approval.Rules {
			covered.Rules = append(covered.Rules, DescribeRule(rule))
		}
		all = append(all, covered)
	}
	if tool.SendsUndo(nil) {
		add(Covered{Undo: true, After: written(tool.Undo.After), certain: true}, tool.Undo.Call)
	}
	for _, step := range tool.Steps {
		add(Covered{Step: step.ID, Each: written(step.Each), certain: step.Each == nil}, step.Call)
		if undo := step.Tool.Undo; step.Tool.SendsUndo(tool) {
			add(Covered{Step: step.ID, Undo: true, After: written(undo.After), certain: step.Each == nil && step.When == nil}, undo.Call)
		}
	}
	return all
}

// Heading names its tool, and says when it is sent.
func (c Covered) Heading() string {
	parts := []string{c.Tool}
	if c.Each != "" {
		parts = append(parts, "for each of "+bare(c.Each))
	}
	if c.After != "" {
		parts = append(parts, "after "+bare(c.After))
	} else if c.Undo {
		parts = append(parts, "if a step fails")
	}
	if c.When != "" {
		parts = append(parts, "when "+bare(c.When))
	}
	return strings.Join(parts, ", ")
}

// Kind is "step" or "undo".
func (c Covered) Kind() string {
	if c.Undo {
		return "undo"
	}
	return "step"
}

// Demands are what it adds to the approval, one a line.
func (c Covered) Demands() (lines []string) {
	for _, allow := range c.Allow {
		lines = append(lines, "ask: "+allow.words(c.Tool))
	}
	for _, rule := range c.Rules {
		lines = append(lines, rule.Line())
	}
	if who := (Tool{Override: c.Override, OverrideWhen: c.OverrideWhen}).WhoMayOverride(); who != "" {
		lines = append(lines, "override: "+who)
	}
	return lines
}
