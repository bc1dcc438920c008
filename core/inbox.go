package core

import (
	"context"
	"errors"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/inboxcursor"
	"github.com/countersign-bot/countersign/internal/state"
)

// Inbox is a page of one person's unfinished confirmations, newest first.
type Inbox struct {
	// Waiting are those that the person can approve or settle.
	Waiting []Confirmation `json:"waiting"`
	// Asked are those that the person asked for, and other people's grants that they can end. Those that grant access now have an EndsAt.
	Asked []Confirmation `json:"asked"`
	// MoreWaiting and MoreAsked mean that the list goes on.
	MoreWaiting bool `json:"more_waiting,omitempty"`
	MoreAsked   bool `json:"more_asked,omitempty"`
	// Cursor is opaque, and gives [Engine.InboxPage] the next page. It is empty on the last.
	Cursor string `json:"cursor,omitempty"`
}

// InboxRequest asks for a page of an inbox.
type InboxRequest struct {
	Caller Caller
	// Cursor is that of the page before, or empty for the first.
	Cursor string
}

// Inbox is the first page of [Engine.InboxPage].
func (e *Engine) Inbox(ctx context.Context, caller Caller) (Inbox, error) {
	return e.InboxPage(ctx, InboxRequest{Caller: caller})
}

// InboxPage lists up to 50 confirmations that wait for the caller, and as many that they asked for.
// Deciding some between two pages skips no others. It changes nothing and calls no model or API.
func (e *Engine) InboxPage(ctx context.Context, r InboxRequest) (Inbox, error) {
	inbox := Inbox{Waiting: []Confirmation{}, Asked: []Confirmation{}}
	from, ok := inboxcursor.Parse(r.Cursor)
	if !ok {
		return inbox, errors.New("the cursor is not one that an inbox gave")
	}
	_, err := e.runWithoutReceipt(ctx, "inbox", r.Caller, state.Query{}, func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		waiting, err := t.Waiting(ctx, from.Waiting)
		if err != nil {
			return reply.Reply{}, err
		}
		asked, err := t.Open(ctx, from.Asked)
		if err != nil {
			return reply.Reply{}, err
		}
		listed := func(r approval.Record) Confirmation { return confirmationOf(t.LanguageOf(r), r, t.Actions(ctx, r)) }
		inbox.Waiting, inbox.MoreWaiting = append(inbox.Waiting, convert(waiting.Records, listed)...), waiting.Next != inboxcursor.End
		inbox.Asked, inbox.MoreAsked = append(inbox.Asked, convert(asked.Records, listed)...), asked.Next != inboxcursor.End
		if inbox.MoreWaiting || inbox.MoreAsked {
			inbox.Cursor = inboxcursor.Cursor{Waiting: waiting.Next, Asked: asked.Next}.String()
		}
		return reply.Reply{Status: reply.Completed}, nil
	})
	return inbox, err
}
