package core

import (
	"context"

	"github.com/countersign-bot/countersign/internal/state"
)

const (
	maxInbox = 50
	// An inbox looks through this many of the newest unfinished confirmations.
	maxInboxScan = 2000
)

// Inbox lists up to 50 confirmations that wait for the caller, and as many that
// they asked for. It changes nothing and calls no model or API.
func (e *Engine) Inbox(ctx context.Context, caller Caller) (Inbox, error) {
	inbox := Inbox{Waiting: []Confirmation{}, Asked: []Confirmation{}}
	_, err := e.look(ctx, "inbox", caller, state.Query{}, func(ctx context.Context, t *turn) (Result, error) {
		own := state.Filter{Phases: []state.Phase{state.Pending, state.Executing, state.Accepted, state.Unknown}, Limit: maxInbox}
		for _, identity := range t.identities(t.party) {
			own.Requesters = append(own.Requesters, string(identity))
		}
		asked, err := t.listCards(ctx, own)
		if err != nil {
			return Result{}, err
		}
		for _, c := range asked {
			if !t.overdue(c) && (t.party.Agent == "" || t.party.Agent == c.Requester.Agent) {
				inbox.Asked = append(inbox.Asked, *t.view(c))
			}
		}
		open, err := t.listCards(ctx, state.Filter{Phases: []state.Phase{state.Pending, state.Unknown}, Limit: maxInboxScan})
		for _, c := range open {
			if len(inbox.Waiting) < maxInbox && t.waitsFor(ctx, c) {
				inbox.Waiting = append(inbox.Waiting, *t.view(c))
			}
		}
		return Result{Status: StatusCompleted}, err
	})
	return inbox, err
}

// waitsFor reports whether the caller could approve or settle a card now. Doubt says no.
func (t *turn) waitsFor(ctx context.Context, c *card) bool {
	s, err := t.standing(ctx, c, t.asMember(), false)
	if c.Status.Phase == state.Unknown {
		return err == nil && s.maySettle(c)
	}
	return err == nil && s.mayVote() && !t.voted(c, t.party) && !t.overdue(c)
}
