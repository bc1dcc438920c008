package core

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/conversation"
	"github.com/countersign-bot/countersign/core/internal/hook"
	"github.com/countersign-bot/countersign/core/internal/limit"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// MaxEventBytes is the longest body that [Engine.Event] takes.
const MaxEventBytes = hook.MaxBodyBytes

const maxEventsListed = 50

// EventRequest is what another system has sent to a hook. The host has checked its credential.
type EventRequest struct {
	Hook string
	// Body is JSON.
	Body []byte
}

// OfferRequest is a press of an event's button, in its hook's channel.
type OfferRequest struct {
	Caller Caller
	Offer  string
}

// Event is a hook's message. Its Text and labels are another system's, and nothing in them is markup.
type Event struct {
	ID   string    `json:"id"`
	Hook string    `json:"hook"`
	At   time.Time `json:"at"`
	Text string    `json:"text"`
	// Offers are its buttons, of which there are up to five.
	Offers []Offer `json:"offers,omitempty"`
}

// Offer is a button under an [Event]. Its ID is opaque and at most 32 ASCII characters.
type Offer struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// Event stores a body's events, and is completed once it has. Their messages and cards follow.
func (e *Engine) Event(ctx context.Context, r EventRequest) (Result, error) {
	in := e.invokeAsHook("event", r.Hook)
	ctx, span := in.Trace.Span(ctx)
	defer span.End()
	result, err := in.receive(ctx, r)
	if refused, ok := reply.OfRefusal(err); ok {
		result, err = render(in.Language(), refused), nil
	}
	in.report(ctx, span, result, err)
	return result, err
}

// Offer starts the tool behind an event's button, with the caller as its requester. An offer has one open or sent card at a time.
func (e *Engine) Offer(ctx context.Context, r OfferRequest) (Result, error) {
	return e.converse(ctx, callOf("offer", r.Caller, r.Offer), "", func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.Offer(ctx, r.Offer)
	})
}

// Events lists the newest 50 messages of the hooks that post in the caller's channel. It changes nothing and calls no model or API.
func (e *Engine) Events(ctx context.Context, caller Caller) ([]Event, error) {
	events := []Event{}
	_, err := e.runWithoutReceipt(ctx, "events", caller, state.Query{}, func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		if err := t.Access.MayUseBot(ctx, t.Caller, access.Cached); err != nil || t.Caller.Agent != "" {
			return reply.Reply{}, err
		}
		here := slices.DeleteFunc(slices.Sorted(maps.Keys(t.Catalog.Hooks)), func(name string) bool {
			return t.Catalog.Hooks[name].Channel != t.Access.ChannelOf(t.Caller.Party)
		})
		rows, err := e.store.ShownEvents(ctx, here, maxEventsListed)
		for _, row := range rows {
			if opened := hook.Open(row, t.Keys); opened.Mark != "" {
				events = append(events, eventOf(opened))
			}
		}
		return reply.Reply{Status: reply.Completed}, err
	})
	return events, err
}

func eventOf(e *hook.Event) Event {
	event := Event{ID: e.ID(), Hook: e.Hook, At: e.At, Text: e.Text}
	for i, offer := range e.Offers {
		event.Offers = append(event.Offers, Offer{e.OfferID(i), offer.Label})
	}
	return event
}

func (e *Engine) invokeAsHook(call, name string) *invocation {
	party := access.HookParty(name)
	in := e.invoke(call, Caller{Platform: party.Platform, User: name})
	in.Caller.Party, in.API.Caller, in.Trace.User = party, party, party.Identity()
	return in
}

func (in *invocation) receive(ctx context.Context, r EventRequest) (Result, error) {
	declared := in.Catalog.Hooks[r.Hook]
	if declared == nil {
		return Result{}, refusal.New(refusal.NotFound, messages.NoSuchHook)
	}
	if err := in.Limiter.Charge(ctx, limit.Events(declared)); err != nil {
		return Result{}, err
	}
	arrivals, err := hook.Read(declared, in.Catalog.Secrets, in.Language(), r.Body, in.Clock.Now())
	if err != nil {
		return Result{}, err
	}
	keys := append(convert(arrivals, func(a hook.Arrival) string { return a.Key }), hook.QuotaKey(r.Hook))
	place := in.engine.quotaLines.Of(r.Hook)
	defer place.Leave(false)
	return in.retryRaces(ctx, state.Query{Events: keys}, func(t *card.Manager) (Result, error) {
		quota := t.Event(hook.QuotaKey(r.Hook))
		before := quota.Quota
		asks, err := t.Receive(ctx, declared, arrivals)
		if err != nil || quota.Quota == before {
			place.Leave(before.Used >= declared.Messages)
		} else {
			err = place.Wait(ctx)
		}
		if err == nil {
			err = in.commit(ctx, t, state.Change{})
		}
		if err == nil {
			in.engine.askApart(ctx, asks)
		}
		return Result{Status: StatusCompleted}, err
	})
}

// askApart makes events' cards in order. That is only for speed: the sweep makes any that this does not.
func (e *Engine) askApart(ctx context.Context, keys []string) {
	if len(keys) == 0 {
		return
	}
	e.apart(ctx, func(ctx context.Context) {
		for _, key := range keys {
			if err := e.ask(ctx, key); err != nil {
				e.log.WarnContext(ctx, "an event's card is left for the sweep", slog.Any("error", err))
			}
		}
	})
}

// ask gives each event a session of its own, for the facts of its card.
func (e *Engine) ask(ctx context.Context, key string) error {
	stored, err := e.store.Load(ctx, state.Query{Events: []string{key}})
	if err != nil || len(stored.Events) == 0 {
		return err
	}
	first := hook.Open(stored.Events[0], e.services.Keys)
	in := e.invokeAsHook("ask", first.Hook)
	defer in.API.Close(ctx)
	in.OwnSession = state.SessionID(digest.Of("event", first.ID()))
	query := state.Query{Events: []string{key}, Session: in.OwnSession, PendingOf: in.Caller.Identity()}
	_, err = in.retryRaces(ctx, query, func(t *card.Manager) (_ Result, err error) {
		switch event, declared := t.Event(key), in.Catalog.Hooks[first.Hook]; {
		case event.Due.IsZero() || event.ID() != first.ID():
		case event.Ask != nil && declared != nil:
			err = conversation.Ask(ctx, t, event, declared)
		case t.Loaded.Now.Sub(event.At) > card.LongestDeploy: // No replica has its hook and its key any more.
			event.Free(t.Loaded.Now)
			t.SaveEvent(event)
		}
		if err != nil {
			return Result{}, err
		}
		return Result{}, in.commit(ctx, t, state.Change{})
	})
	return err
}

// sweepEvents makes the cards that a crash or an outage has held up, and tells of storms.
func (e *Engine) sweepEvents(ctx context.Context) error {
	if len(e.config.Load().Catalog.Hooks) == 0 {
		return nil
	}
	storms, err := e.store.Storms(ctx)
	if err != nil {
		return fmt.Errorf("listing storms of events: %w", err)
	}
	for _, storm := range storms {
		in := e.invokeAsHook("sweep", storm.Hook)
		t, err := in.load(ctx, state.Query{Events: []string{hook.QuotaKey(storm.Hook)}})
		if err == nil {
			t.TellOfStorm(storm)
			err = in.commit(ctx, t, state.Change{})
		}
		if err != nil && !errors.Is(err, state.ErrConflict) {
			return err
		}
	}
	// A slow lookup must not be made again by every sweep that overlaps it.
	if !e.askingDue.CompareAndSwap(false, true) {
		return nil
	}
	defer e.askingDue.Store(false)
	due, err := e.store.DueEvents(ctx, sweepBatch)
	for _, key := range due {
		err = errors.Join(err, e.ask(ctx, key))
	}
	return err
}
