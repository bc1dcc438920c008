package catalog

import (
	"slices"

	"github.com/countersign-bot/countersign/internal/expr"
)

// MaxRequests bounds a plan, not counting undos.
const MaxRequests = 500

// Call is one write's use of another.
type Call struct {
	Tool *Tool
	// Args and Picks evaluate to objects. Picks maps a lookup of Tool to a record's id.
	Args, Picks *expr.Template
	When        *expr.Template
}

// Step is one write of a plan or, with Each, one for each item.
type Step struct {
	ID string
	Call
	Each *expr.Template
}

// Undo is the write that reverses a tool's. With After, it is sent by itself.
type Undo struct {
	Call
	After *expr.Template
}

// OnFailure is what a plan does once a step has failed.
type OnFailure string

// The ways to go on after a failure.
const (
	Stop     OnFailure = "stop"
	Continue OnFailure = "continue"
	RollBack OnFailure = "undo"
)

// IsPlan reports whether the tool has steps in place of a request.
func (t *Tool) IsPlan() bool { return t.OnFailure != "" }

// SendsUndo reports whether an approval of the tool covers its undo. plan is the one that it is a step of, or nil.
func (t *Tool) SendsUndo(plan *Tool) bool {
	return t.Undo != nil && !t.IsPlan() && (t.Undo.After != nil || plan != nil && plan.OnFailure == RollBack)
}

// Covers lists, each once, the other tools whose requests an approval of this one may cover.
func (t *Tool) Covers() (covered []*Tool) {
	add := func(tool *Tool) {
		if !slices.Contains(covered, tool) {
			covered = append(covered, tool)
		}
	}
	if t.SendsUndo(nil) {
		add(t.Undo.Tool)
	}
	for _, step := range t.Steps {
		if add(step.Tool); step.Tool.SendsUndo(t) {
			add(step.Tool.Undo.Tool)
		}
	}
	return covered
}

// WorstEffect takes in all that the tool [Tool.Covers].
func (t *Tool) WorstEffect() Effect {
	if slices.ContainsFunc(t.Covers(), func(covered *Tool) bool { return covered.Effect == Destructive }) {
		return Destructive
	}
	return t.Effect
}

// NeedsAfterApproval names the lookups that a `deny`, the reading of the answer or a status read uses.
func (t *Tool) NeedsAfterApproval() (names []string) {
	used := []*expr.Template{t.Response.Items, t.Response.Error, t.Response.FailedWhen}
	for _, rule := range t.Approval.Rules {
		if rule.Deny != nil {
			used = append(used, rule.When, rule.Deny)
		}
	}
	for _, read := range []*StatusRead{t.Settle, t.Follow} {
		if read != nil {
			used = append(used, read.Args, read.Succeeded, read.Failed)
		}
	}
	for _, template := range used {
		names = append(names, template.Needs()...)
	}
	return names
}

// NeedNamed finds one of the tool's lookups or, failing that, one of theirs. owner is the tool that has it.
func (t *Tool) NeedNamed(name string) (owner *Tool, need *Need) {
	if i := slices.IndexFunc(t.Needs, func(need *Need) bool { return need.Name == name }); i >= 0 {
		return t, t.Needs[i]
	}
	for _, own := range t.Needs {
		if owner, need = own.Tool.NeedNamed(name); need != nil {
			break
		}
	}
	return owner, need
}
