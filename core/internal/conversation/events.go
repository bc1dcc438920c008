package conversation

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/hook"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

// An event's card that something passing holds up is tried again every askEvery, for askFor.
const askEvery, askFor = 5 * time.Second, 5 * time.Minute

const maxQuotedEventChars = 500

// Offer is a press of an event's button. It starts that tool as the presser's own request.
func (c *Conversation) Offer(ctx context.Context, id string) (reply.Reply, error) {
	over := refusal.New(refusal.Stale, messages.EventOver)
	event, index, ok := hook.SplitOffer(id)
	if !ok {
		return reply.Reply{}, over
	}
	if err := c.CountMessage(ctx); err != nil {
		return reply.Reply{}, err
	}
	switch e, err := c.cards.LoadEvent(ctx, event); {
	case err != nil:
		return reply.Reply{}, err
	case e == nil || index >= len(e.Offers) || c.Catalog.Hooks[e.Hook] == nil:
		return reply.Reply{}, over
	case c.Caller.Agent != "" || c.Access.ChannelOf(c.asker.Party) != c.Catalog.Hooks[e.Hook].Channel:
		return reply.Reply{}, refusal.New(refusal.Forbidden, messages.OfferElsewhere)
	default:
		return c.startFor(ctx, e, index, e.Offers[index].Call)
	}
}

func (c *Conversation) startFor(ctx context.Context, e *hook.Event, offer int, call flow.Call) (reply.Reply, error) {
	k := c.newTask(call.Tool, "")
	k.Origin.Event = approval.EventRef{ID: e.ID(), Hook: e.Hook, Offer: offer, Text: visible.Cut(approval.OneLine(e.Text), maxQuotedEventChars)}
	k.Unheard = true // An API's answer may repeat the event's values.
	if e.Epoch != c.Loaded.Epoch {
		k.Epoch = e.Epoch
	}
	tool, err := c.startable(ctx, k)
	if err == nil {
		err = c.cards.CheckOfferOpen(ctx, k.Origin)
	}
	if err == nil {
		k.Picks, err = flow.GivenPicks(tool, call.Picks)
	}
	if err != nil {
		return reply.Reply{}, err
	}
	given, err := readValues(c.Turn, tool, call.Args, nil)
	if err != nil {
		return reply.Reply{}, err
	}
	c.dropReplacedTasks(tool)
	c.heard(tool.Title)
	return c.supply(ctx, k, tool, given)
}

// Ask makes the card that an event asks for, with its hook as the caller. Where that cannot be done, the event becomes a message that says why.
func Ask(ctx context.Context, cards *card.Manager, e *hook.Event, declared *catalog.Hook) error {
	c := &Conversation{Turn: cards.Turn, cards: cards, asker: cards.Caller}
	err := c.askFor(ctx, e)
	refused, ok := refusal.As(err)
	e.Due, c.Session.Tasks = time.Time{}, nil
	cards.SaveEvent(e)
	if !ok {
		return err
	}
	// No clock lifts the limit on open cards.
	tooManyCards := refused.Code == refusal.RateLimited && refused.RetryAfter == 0
	passing := refused.Code.Temporary() || refused.Code == refusal.APIError && !refused.RecordGone
	if passing && !tooManyCards && c.Now().Sub(e.At) < askFor {
		e.Due = c.Now().Add(askEvery)
		return nil
	}
	e.Text = c.Language().Say(messages.Lines(messages.Text(e.Text), messages.EventNotAsked(e.Ask.Tool, refused.Message)))
	e.Passed = passing // A repeat may fare better.
	cards.Post(e, declared)
	return nil
}

func (c *Conversation) askFor(ctx context.Context, e *hook.Event) error {
	if err := c.Access.MayUseBot(ctx, c.asker, access.Fresh); err != nil {
		return err
	}
	switch answer, err := c.startFor(ctx, e, 0, *e.Ask); {
	case err != nil || answer.Card != nil:
		return err
	case answer.Menu != nil:
		return refusal.New(refusal.InvalidInput, messages.EventNeedsPick)
	default:
		return refusal.New(refusal.InvalidInput, answer.Words())
	}
}
