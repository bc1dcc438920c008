package core

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
)

// Edit replaces a pending confirmation with one that has other arguments and no
// votes. The requester and the approvers may. An approver who edits can no longer
// vote under a rule that excludes the requester, and the requester must accept the edit.
func (e *Engine) Edit(ctx context.Context, r EditRequest) (Result, error) {
	return e.run(ctx, "edit", r.Caller, cardQuery(r.Confirmation), func(ctx context.Context, t *turn) (Result, error) {
		c, err := t.editableCard(ctx, true)
		if err != nil {
			return Result{}, err
		}
		if err := t.countMessage(ctx); err != nil {
			return Result{}, err
		}
		if err := t.borrowSession(ctx, c); err != nil {
			return Result{}, err
		}
		t.session.borrowed = t.party.Identity() != c.Requester.Identity() || c.Requester.Agent != ""
		return t.edit(ctx, c, r.Args, r.Typed)
	})
}

// EditForm returns a pending confirmation's fields and their values in Result.Form,
// to someone who may edit it. It calls no model or API.
func (e *Engine) EditForm(ctx context.Context, r ConfirmationRequest) (Result, error) {
	return e.look(ctx, "edit_form", r.Caller, cardQuery(r.Confirmation), func(ctx context.Context, t *turn) (Result, error) {
		c, err := t.editableCard(ctx, false)
		if err != nil {
			return Result{}, err
		}
		return Result{Status: StatusNeedsInput, Form: wholeForm(t.toolOf(c), c.Operation.Args)}, nil
	})
}

func (t *turn) editableCard(ctx context.Context, fresh bool) (*card, error) {
	c, _, err := t.currentCard()
	if err != nil {
		return nil, err
	}
	if err := t.involved(ctx, c, fresh); err != nil {
		return nil, err
	}
	if !c.Editable {
		return nil, refuse(CodeInvalidInput, "This request cannot be edited. Reject it, with a reason, and let it be asked again.")
	}
	return c, nil
}

// involved refuses anyone but a card's requester and its approvers.
func (t *turn) involved(ctx context.Context, c *card, fresh bool) error {
	s, err := t.standing(ctx, c, t.asMember(), fresh)
	if err == nil && !s.requester && !s.approver {
		return t.whyNot(c, s)
	}
	return err
}

func (t *turn) edit(ctx context.Context, c *card, args jsonvalue.Object, typed map[string]string) (Result, error) {
	tool, err := t.unchangedTool(c)
	if err != nil {
		return Result{}, err
	}
	op := c.Operation.Clone()
	args, typed = maps.Clone(args), maps.Clone(typed)
	// A form comes back whole, and typing cannot say all that JSON can, so an untouched field is left alone.
	maps.DeleteFunc(typed, func(name, text string) bool {
		value, held := op.Args[name]
		return held && sameTyping(text, tool.Asked.AsTyped(name, value))
	})
	for name, value := range args {
		if field, own := tool.Asked.Field(name); own && !field.Required && value == nil && len(tool.Asked.CheckSupplied(map[string]any{name: nil})) > 0 {
			delete(args, name)
			delete(op.Args, name)
		}
	}
	given, err := t.readValues(tool, args, typed)
	if err != nil {
		return Result{}, err
	}
	if len(given.problems) > 0 {
		return Result{}, refuseValues(given.problems)
	}
	maps.Copy(op.Args, given.valid)
	for _, name := range given.blank {
		if field, _ := tool.Asked.Field(name); !field.Required && !slices.Contains(tool.Sensitive, name) {
			delete(op.Args, name)
		}
	}
	if err := checkArgsSize(len(encode(op.Args))); err != nil {
		return Result{}, err
	}
	if len(editedFields(tool, c.Operation.Args, op.Args)) == 0 {
		if op.CanGoBack() && t.samePerson(t.party, c.Requester) {
			return t.aside(c, "That changes no value, so the card stands. To pick another record, say \"back\"."), nil
		}
		return t.aside(c, "That changes nothing, so the card stands."), nil
	}
	return t.revise(ctx, c, op)
}

func sameTyping(a, b string) bool {
	plain := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
	return plain(a) == plain(b)
}

// revise replaces a card with one for a changed operation. If that is refused, the card stands. If it
// needs a pick first, the card ends now, so that nobody approves what its requester has taken back.
func (t *turn) revise(ctx context.Context, c *card, op flow.Operation) (Result, error) {
	tool, err := t.unchangedTool(c)
	if err != nil {
		return Result{}, err
	}
	if err := t.actFor(ctx, c, tool); err != nil {
		return Result{}, err
	}
	changes := editedFields(tool, c.Operation.Args, op.Args)
	k := &task{Operation: op, Lineage: t.inherit(c, append([]string{"Edited by " + nameOf(t.party) + "."}, changes...))}
	if !k.Lineage.inDoubt() { // Otherwise the idempotency key must stay, or the write could happen twice.
		k.Seed = rand.Text()
	}
	if editor := catalog.Ref(t.party.Identity()); !t.samePerson(t.party, c.Requester) {
		k.Lineage.Unaccepted, k.Lineage.Editors = true, append(k.Lineage.Editors, editor)
	}
	step, err := t.resolve(ctx, tool, &k.Operation, flow.World{Context: c.Context})
	if err != nil {
		return Result{}, err
	}
	result, err := t.takeRevised(ctx, c, k, tool, step)
	if err != nil {
		return Result{}, err
	}
	t.record(c, eventEdited, &t.party, auditDetail{Changes: changes})
	t.end(c, state.Superseded, &t.party, "Its values or picks were changed, so this card is closed and nothing was sent.")
	return result, nil
}

func (t *turn) takeRevised(ctx context.Context, c *card, k *task, tool *catalog.Tool, step flow.Step) (Result, error) {
	switch step := step.(type) {
	case flow.Ready:
		next, err := t.newCard(ctx, tool, k.Operation, step.Values.At(t.now, k.Seed), k.Lineage, c)
		if err != nil {
			return Result{}, asRefusal(err)
		}
		c.Status.Successor = next.ID
		t.remember(model.Assistant, "I replaced the approval card for: "+tool.Title+".")
		return t.resultOf(next), nil
	case flow.Stop:
		return Result{}, refuseStop(step)
	case flow.Ask:
		if len(step.Problems) > 0 {
			return Result{}, refuseValues(step.Problems)
		}
	}
	if t.session.borrowed {
		return Result{}, refuse(CodeInvalidInput, "That change needs a new pick or a further value, which only %s can give, where they asked.", nameOf(c.Requester))
	}
	t.makeRoom(tool)
	return t.take(ctx, k, tool, step)
}

// editedFields says which arguments differ, counting a default as its value.
func editedFields(tool *catalog.Tool, before, after jsonvalue.Object) []string {
	was, is := tool.Asked.WithDefaults(before), tool.Asked.WithDefaults(after)
	all := map[string]any{}
	maps.Copy(all, was)
	maps.Copy(all, is)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, had := was[name]
		value, has := is[name]
		title := name
		if field, declared := tool.Asked.Field(name); declared {
			title = field.Title
		}
		switch {
		case had == has && string(encode(old)) == string(encode(value)):
		case slices.Contains(tool.Sensitive, name):
			changes = append(changes, fmt.Sprintf("%s changed.", title))
		default:
			changes = append(changes, changeOf(title, jsonvalue.Text(old), jsonvalue.Text(value)))
		}
	}
	return changes
}
