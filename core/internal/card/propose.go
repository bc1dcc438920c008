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
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const maxAuditedWords = 2000

// draft is a card that has been made but not yet added to the turn.
type draft struct {
	record  approval.Record
	effects []approval.Effect
}

// Propose makes the card for a task that has all its values. An agent's repeated call gets the card that it already has.
func (m *Manager) Propose(ctx context.Context, requester state.Party, k *session.Task, tool *catalog.Tool, values flow.Values) (c *Card, isNew bool, err error) {
	if requester.Agent != "" {
		if same, err := m.samePending(ctx, k, tool); same != nil || err != nil {
			return same, false, err
		}
	}
	if err := m.checkOpenCards(requester, m.Loaded.Pending); err != nil {
		return nil, false, err
	}
	if err := m.checkStillRepeatable(ctx, &k.Origin); err != nil {
		return nil, false, err
	}
	if err := m.checkNotUndone(ctx, k.Origin); err != nil {
		return nil, false, err
	}
	if k.Epoch != m.Loaded.Epoch {
		k.Origin = k.Origin.AfterRestore()
	}
	next, err := m.draft(ctx, preparation{requester: requester, op: &k.Operation, origin: k.Origin}, m.Session.ID, values, nil)
	if err == nil {
		err = m.checkNotPast(next.record)
	}
	if err != nil {
		return nil, false, err
	}
	// A card that was closed for a correction, or whose record was gone, can only now name its successor.
	before, err := m.load(ctx, k.Origin.Predecessor)
	if before != nil && before.Phase() == state.Failed {
		_, err = m.apply(ctx, before, approval.Retried{By: m.Caller.Party, Successor: next.record.ID, Automatic: true})
	} else if before != nil {
		_, err = m.apply(ctx, before, approval.Replaced{By: m.Caller.Party, Successor: next.record.ID})
	}
	if err != nil {
		return nil, false, err
	}
	m.Session.AddCard()
	c, err = m.add(ctx, next)
	return c, true, err
}

func (m *Manager) samePending(ctx context.Context, k *session.Task, tool *catalog.Tool) (*Card, error) {
	cards, err := m.unsent(ctx)
	for _, c := range cards {
		if c.Fingerprint == tool.Fingerprint && c.Operation.HasPicksOf(k.Operation) && c.Operation.Rest.Stand == 0 && jsonvalue.Same(c.Operation.Args, k.Args) {
			return c, nil
		}
	}
	return nil, err
}

// checkOpenCards takes from the stored count the requester's cards that this turn has ended.
func (s *Set) checkOpenCards(requester state.Party, stored int) error {
	for _, c := range s.cards {
		if c.wasOpen && c.Phase() != state.Pending && c.Requester.Identity() == requester.Identity() {
			stored--
		}
	}
	if most := s.Catalog.Limits.OpenConfirmations; most > 0 && stored >= most {
		return refusal.New(refusal.RateLimited, messages.TooManyOpenCards(most))
	}
	return nil
}

func (s *Set) add(ctx context.Context, d draft) (*Card, error) {
	c := &Card{}
	s.hold(d.record.ID, c)
	if err := s.accept(ctx, c, d.record, d.effects); err != nil {
		return nil, err
	}
	return c, s.tieToEvent(ctx, c)
}

// replace applies the event that names a card's successor, and only if that is accepted adds the successor.
func (m *Manager) replace(ctx context.Context, c *Card, event approval.Event, next draft) (reply.Reply, error) {
	if _, err := m.apply(ctx, c, event); err != nil {
		return reply.Reply{}, err
	}
	added, err := m.add(ctx, next)
	if err != nil {
		return reply.Reply{}, err
	}
	return m.Show(added), nil
}

// renew drafts a card's successor from its operation.
func (m *Manager) renew(ctx context.Context, c *Card, op flow.Operation, values flow.Values, origin approval.Origin) (draft, error) {
	// In doubt, the same key and bytes let the API tell that this is a repeat. A plan keeps the seeds of just the steps in doubt.
	prepared := values.Real.Now
	if !origin.InDoubt() {
		prepared = m.Loaded.Now
	}
	if !origin.InDoubt() || c.Plan != nil {
		op.Seed = m.Random.Text()
	}
	p := preparation{requester: c.Requester, op: &op, pinned: true, origin: origin}
	return m.draft(ctx, p, c.Session, values.At(prepared, op.Seed), c.Places())
}

// draft makes a pending card, unless nobody could approve it. shownIn are the places of the card that it replaces.
func (m *Manager) draft(ctx context.Context, p preparation, in state.SessionID, values flow.Values, shownIn []state.Place) (draft, error) {
	p.m = m
	if err := m.CheckOfferOpen(ctx, p.origin); err != nil {
		return draft{}, err
	}
	if err := p.prepare(ctx, values); err != nil {
		return draft{}, err
	}
	p.listPicks()
	tool, now, requester, op, write, origin := p.tool, m.Loaded.Now, p.requester, *p.op, p.write, p.origin
	if at := p.earlier.At; !tool.IsPlan() && !at.IsZero() {
		origin = origin.Noting(messages.TakesOver(reply.Time(at)))
	}
	if origin.Predecessor == "" {
		origin.Language = m.Language().Tag()
	}
	secrets := sensitiveTexts(tool, values.Real.Args)
	for _, secret := range secrets {
		op.Words = strings.ReplaceAll(op.Words, secret, expr.Mask)
		origin.Event.Text = strings.ReplaceAll(origin.Event.Text, secret, expr.Mask)
	}
	if event := origin.Event; event.Text != "" {
		origin = origin.Noting(messages.EventSays(event.Hook, event.Text))
	}
	op.Words = visible.Cut(op.Words, maxAuditedWords)
	id := m.Random.OrderedID(m.Clock.Now())
	r := approval.Record{
		ID: state.ConfirmationID(digest.Encoding.EncodeToString(id[:])), Session: in, Tool: tool.Name,
		Requester: requester, CreatedAt: now, ExpiresAt: now.Add(tool.Approval.TTL), People: m.Catalog,
		Proposal: approval.Proposal{
			Context: values.Real.Context, Operation: op, Facts: digests(values.Real.Needs),
			Fingerprint: tool.Fingerprint, Configured: m.Configured, Prepared: values.Real.Now, PreparedWrite: write,
			Title: tool.Title, Origin: origin,
			Editable: len(tool.Asked.Fields()) > 0 && !access.ActsForNobody(requester) && !write.Gate && origin.Undoes == "" && op.Rest.Stand == 0,
			Masked:   write.Shown != nil || len(secrets) > 0 || slices.ContainsFunc(write.Steps, func(step approval.Step) bool { return step.Shown != nil }),
		},
	}
	if last, scheduled := r.LastMoment(); scheduled && last.Before(r.ExpiresAt) {
		r.ExpiresAt = last
	}
	places, err := m.places(ctx, r, shownIn)
	if err != nil {
		return draft{}, err
	}
	if err := m.Access.CheckApprovable(ctx, r); err != nil {
		return draft{}, err
	}
	r, effects := approval.New(r, m.Loaded.Epoch, places, m.Access.ChannelOf(requester))
	return draft{r, effects}, nil
}

func sensitiveTexts(tool *catalog.Tool, args map[string]any) []string {
	var texts []string
	for _, name := range tool.Sensitive {
		if text := jsonvalue.Text(args[name]); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func digests(values map[string]any) map[string]string {
	sums := make(map[string]string, len(values))
	for name, value := range values {
		sums[name] = digest.Of(jsonvalue.Text(value))
	}
	return sums
}
