package card

import (
	"context"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// ofCard stands in for a request's position.
const ofCard = -1

// listedPicks are the picks that a card names after the tool's own words.
type listedPicks []flow.Picked

// picksOf leaves a private menu's label to the summary, where the tool has one, since others read the card.
func picksOf(tool *catalog.Tool, values flow.Values) listedPicks {
	return slices.DeleteFunc(slices.Concat(values.Nested, values.Picked), func(picked flow.Picked) bool {
		return picked.Private && tool.Approval.Summary != nil
	})
}

// after adds a line for each pick that the tool's own words do not name.
func (picks listedPicks) after(summary string, own []approval.Detail) []approval.Detail {
	details := slices.Clone(own)
	for _, line := range pickDetails(picks) {
		named := slices.ContainsFunc(own, func(detail approval.Detail) bool { return strings.EqualFold(detail.Name, line.Name) })
		if !named && !slices.Contains(details, line) && !reply.Says(summary, own, line.Value) {
			details = append(details, line)
		}
	}
	return details
}

// listPicks puts every pick on a new card.
func (p *preparation) listPicks() {
	w := &p.write
	w.Details = p.picks[ofCard].after(w.Summary, w.Details)
	for i, step := range w.Steps {
		w.Steps[i].Details = p.picks[i].after(step.Summary, step.Details)
	}
}

// keepListedPicks is [preparation.listPicks] for a recheck. Those lines say which records were picked, and these are
// pinned by their ids, so they stay as they are. A card of a release that listed none is then still the same write.
func (p *preparation) keepListedPicks(shown approval.PreparedWrite) {
	keep := func(own, all []approval.Detail) []approval.Detail {
		return slices.Concat(own, all[min(len(own), len(all)):])
	}
	w := &p.write
	w.Details = keep(w.Details, shown.Details)
	for i, step := range w.Steps {
		if i < len(shown.Steps) && shown.Steps[i].Key == step.Key { // Otherwise it is another write anyway.
			w.Steps[i].Details = keep(step.Details, shown.Steps[i].Details)
		}
	}
}

// taskFrom opens the requester's session and makes a task of a card's operation. It is nil where they cannot go on with it.
func (m *Manager) taskFrom(ctx context.Context, c *Card) (*session.Task, error) {
	if c.Requester.Agent != "" || c.Origin.InDoubt() || c.Origin.Undoes != "" {
		return nil, nil
	}
	if err := m.OpenSession(ctx, c); err != nil || !jsonvalue.Same(m.Session.Context, c.Context) {
		return nil, err
	}
	return &session.Task{Operation: c.Operation.Clone(), Epoch: m.Loaded.Epoch, Origin: c.NextOrigin()}, nil
}

// pickAgain lets the requester of a card that has ended, because its record is gone, go on with what they gave.
// It returns their menu if they are here to see it, and otherwise sends it to them. Where none can be made, it is silent.
func (m *Manager) pickAgain(ctx context.Context, c *Card) (reply.Reply, error) {
	k, err := m.taskFrom(ctx, c)
	if k == nil {
		return reply.Reply{}, err
	}
	for i := range k.Picks {
		k.Picks[i].Given = k.Picks[i].Given && c.Origin.Event.ID != "" // An event is about its own record.
	}
	step, err := m.lostPick(ctx, c, k)
	if _, refused := refusal.As(err); err != nil && !refused {
		return reply.Reply{}, err
	}
	k.Seed = m.Random.Text()
	stop, stopped := step.(flow.Stop)
	if stop.Instead != nil {
		step = *stop.Instead
	}
	var again reply.Reply
	busy := m.Session.Current()
	if offer, offered := step.(flow.Offer); offered {
		m.Session.SaveTask(k, c.Requester, nil, session.MenuOf(offer, m.LanguageOf(c.Record)), m.Random)
		again = reply.OfMenu(k).After(messages.PickAnother(c.Title))
	} else if stopped && len(stop.Fields) > 0 && c.Editable {
		m.Session.SaveTask(k, c.Requester, nil, nil, m.Random)
		again = reply.Say(reply.Replied, messages.Sentences(stop.Message, reply.HowToGoOn(m.ToolOf(c), stop.Fields)))
	} else {
		return reply.Reply{}, nil
	}
	k.Doubted, m.Session.ReadOnly = stop.Fields, false
	if m.asked(c.Record) && (!m.Queued || m.speaksFor(c)) {
		return again, nil
	}
	// What they type next is meant for the question that they already have.
	if busy != nil && busy.Asks() && !busy.Optional() {
		m.Session.Finish(busy)
		m.Session.Tasks = append(m.Session.Tasks, busy)
	}
	if place, shown := requestersCopy(c); shown {
		m.News = append(m.News, turn.News{Place: place, To: c.Requester, Reply: again, In: m.LanguageOf(c.Record)})
	}
	return reply.Reply{}, nil
}

// awaitToken keeps a write whose token was refused, so that what its requester types next reaches no model, and a new token makes a new card.
func (m *Manager) awaitToken(ctx context.Context, c *Card, api string) error {
	k, err := m.taskFrom(ctx, c)
	if k == nil {
		return err
	}
	k.Seed = m.Random.Text()
	m.Session.SaveTask(k, c.Requester, nil, nil, m.Random)
	k.Connect, m.Session.ReadOnly = api, false
	return nil
}

// lostPick takes a card's operation as far as the lookup, its own or a step's, whose record is gone.
func (m *Manager) lostPick(ctx context.Context, c *Card, k *session.Task) (flow.Step, error) {
	tool := m.ToolOf(c)
	user, err := m.Access.User(ctx, m.Member(c.Requester), tool, access.Fresh)
	if err != nil {
		return nil, err
	}
	step, err := m.API.Resolve(ctx, c.Requester, m.facts(), tool, &k.Operation, flow.World{User: user, Context: c.Context, Asks: true, Renames: c.Editable})
	if ready, is := step.(flow.Ready); is {
		p := preparation{m: m, requester: c.Requester, op: &k.Operation, origin: k.Origin}
		if offer, needsPick := flow.AsOffer(p.prepare(ctx, ready.Values.At(c.Prepared, k.Seed))); needsPick {
			return offer, nil
		}
	}
	return step, err
}
