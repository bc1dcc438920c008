package simulation

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/messages"
)

const platformName = "sim"

// channels are what people can see.
type channels struct {
	messages []*message
	// cards are the stored ids, by which a message's buttons are matched to its card.
	cards []string
}

type message struct {
	id, key, card string
	place         adapters.Place
	// versions are all that it has shown. A slow screen may still have an earlier one.
	versions []adapters.Message
}

func (c *channels) know(card string) {
	if !slices.Contains(c.cards, card) {
		c.cards = append(c.cards, card)
	}
}

func (w *world) show(m *message, content adapters.Message) {
	m.versions = append(m.versions, content)
	var text strings.Builder
	for _, block := range content.Blocks {
		text.WriteString(block.Text() + "\n")
	}
	for _, card := range w.channels.cards {
		switch {
		case len(content.Buttons) == 0 || !strings.Contains(content.Buttons[0].ID, card):
		case content.Tone != "":
			m.card = card
		default:
			w.history.add(asked{card, text.String()})
		}
	}
	w.history.add(shown{m.id, m.place.Thread, m.card, text.String()})
}

// platform is the chat service as one replica reaches it. Like Slack, it can look for an earlier try at a post.
type platform struct{ *replica }

func (platform) Traits() adapters.Traits { return adapters.Traits{Name: platformName} }

func (platform) Markup(block adapters.Block) string { return block.Text() }

func (p platform) Listen(ctx context.Context, inlet *adapters.Inlet) error {
	p.locked(func() { p.inlet = inlet })
	<-ctx.Done()
	return nil
}

// abandoned calls are dropped. Platforms have no conditional post or update, so nothing could
// keep one from overtaking its next try, and leaving a card out of date.
func (p platform) abandoned(ctx context.Context) bool { return ctx.Err() != nil || isClosed(p.dead) }

func (p platform) Post(ctx context.Context, post adapters.Post) (string, error) {
	return remote(ctx, p.replica, call{what: "post" + post.Key, point: true}, func(d dice) (string, error) {
		if p.abandoned(ctx) {
			return "", errLost
		}
		if d.fault(0.02) {
			return "", &adapters.RateLimitError{Wait: d.upTo(2 * time.Second)}
		}
		if i := slices.IndexFunc(p.channels.messages, func(m *message) bool { return m.key == post.Key }); i >= 0 && !post.Tried.IsZero() {
			return p.channels.messages[i].id, nil
		}
		m := &message{id: strconv.Itoa(len(p.channels.messages)), key: post.Key, place: post.Place}
		if post.Audience == adapters.AudienceDirect {
			m.place.Channel = "with " + post.User
		}
		p.channels.messages = append(p.channels.messages, m)
		p.show(m, post.Message)
		switch {
		case post.Interaction != "":
			p.history.add(answered{post.Interaction})
		case post.Message.Summary != messages.ChatWorking.String():
			p.history.add(answered{post.Place.Thread})
		}
		return m.id, nil
	})
}

func (p platform) Update(ctx context.Context, ref adapters.Ref, content adapters.Message) error {
	return remoteDo(ctx, p.replica, call{what: taskOf(ctx) + "update" + ref.ID, point: true}, func(dice) error {
		i, err := strconv.Atoi(ref.ID)
		if err == nil && !p.abandoned(ctx) {
			p.show(p.channels.messages[i], content)
		}
		return err
	})
}

func (p platform) Delete(ctx context.Context, ref adapters.Ref) error {
	return p.Update(ctx, ref, adapters.Message{})
}

func (p platform) Dismiss(ctx context.Context, interaction string) error {
	return remoteDo(ctx, p.replica, call{what: "dismiss" + interaction}, func(dice) error {
		p.history.add(answered{interaction})
		return nil
	})
}

// deliver offers an event up to three times, each to any replica, until one acknowledges it. It may come once more even then.
func (w *world) deliver(ctx context.Context, event adapters.Event) (form *adapters.Form) {
	d, began := w.diceFor(event.ID), time.Now()
	for range 3 {
		w.sleep(d.delay())
		acked := false
		if r := w.anyReplica(d, func(r *replica) bool { return r.inlet != nil && !w.database.restoredAt.After(began) }); r != nil {
			// An event that fails is one that was not acknowledged.
			_ = r.inlet.Receive(context.WithValue(ctx, eventKey{}, event.ID), event, func(ack adapters.Ack) error {
				if isClosed(r.dead) || d.fault(0.02) {
					return errLost
				}
				acked, form = true, ack.Form
				w.locked(func() { w.history.add(acknowledged{event.ID}) })
				return nil
			})
		}
		if acked && (form != nil || !d.fault(0.1)) {
			break
		}
		w.sleep(d.upTo(3 * time.Second))
	}
	return form
}
