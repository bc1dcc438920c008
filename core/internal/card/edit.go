package card

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Edit is a change to a pending card that its person may make. The card stands until [Edit.Replace] or [Edit.Close].
type Edit struct {
	Card    *Card
	Tool    *catalog.Tool
	manager *Manager
	by      approval.Rights
	changes []messages.Message
}

// BeginEdit refuses unless the caller may change the card's values or, with [approval.Repick], its picks.
func (m *Manager) BeginEdit(ctx context.Context, c *Card, action approval.Action, freshness access.Freshness) (*Edit, error) {
	rights, err := m.checkCurrent(ctx, c, action, freshness)
	return &Edit{Card: c, Tool: m.ToolOf(c), manager: m, by: rights}, err
}

// Changes reports whether other arguments would be another request. A default counts as its value.
func (e *Edit) Changes(args jsonvalue.Object) bool { return len(e.changed(args)) > 0 }

func (e *Edit) changed(args jsonvalue.Object) []string {
	was, is := e.Tool.Asked.WithDefaults(e.Card.Operation.Args), e.Tool.Asked.WithDefaults(args)
	names := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		before, had := was[name]
		after, has := is[name]
		return had == has && bytes.Equal(jsonvalue.Encode(before), jsonvalue.Encode(after))
	})
}

// Task is the changed operation, to be carried on for the card's requester, if they may still ask for it.
func (e *Edit) Task(ctx context.Context, op flow.Operation) (*session.Task, error) {
	m, input := e.manager, e.Tool.Asked
	if err := m.checkRequester(ctx, e.Card, e.Tool); err != nil {
		return nil, err
	}
	was, is := input.WithDefaults(e.Card.Operation.Args), input.WithDefaults(op.Args)
	for _, name := range e.changed(op.Args) {
		field, _ := input.Field(name)
		title := messages.Text(cmp.Or(field.Title, name))
		if slices.Contains(e.Tool.Sensitive, name) {
			e.changes = append(e.changes, messages.Changed(title))
		} else {
			e.changes = append(e.changes, approval.Change(title, jsonvalue.Text(was[name]), jsonvalue.Text(is[name])))
		}
	}
	k := &session.Task{Operation: op, Epoch: m.Loaded.Epoch, Origin: e.Card.EditedOrigin(e.by.Who, e.changes)}
	if !k.Origin.InDoubt() { // Otherwise the idempotency key must stay, or the write could happen twice.
		k.Seed = m.Random.Text()
	}
	return k, nil
}

// Replace ends the card, and makes the task's in its conversation. A step that needs a pick leaves the card as it is.
func (e *Edit) Replace(ctx context.Context, k *session.Task, values flow.Values) (reply.Reply, error) {
	m, c := e.manager, e.Card
	next, err := m.draft(ctx, preparation{requester: c.Requester, op: &k.Operation, origin: k.Origin}, c.Session, values.At(m.Loaded.Now, k.Seed), c.Places())
	if err == nil && !next.record.Schedule.At.Equal(c.Schedule.At) {
		err = m.checkNotPast(next.record)
	}
	if _, needsPick := flow.AsOffer(err); needsPick {
		return reply.Reply{}, err
	} else if err != nil {
		return reply.Reply{}, flow.RefuseUnfit(err, refusal.InvalidInput)
	}
	return m.replace(ctx, c, approval.Edited{By: e.by, Changes: e.changes, Successor: next.record.ID}, next)
}

// Close ends the card before it has a successor, so that nobody approves what its requester has taken back.
func (e *Edit) Close(ctx context.Context) error {
	_, err := e.manager.apply(ctx, e.Card, approval.Edited{By: e.by, Changes: e.changes})
	return err
}
