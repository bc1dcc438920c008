package transcript

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/suggest"
)

func (p *player) sendEvent(ctx context.Context, s step) (core.Result, error) {
	if hooks := p.script.catalog.Hooks; hooks[s.Event] == nil {
		return core.Result{}, fmt.Errorf("there is no hook %q%s", s.Event, suggest.Hint(s.Event, slices.Sorted(maps.Keys(hooks))))
	}
	// Text is sent as it is, so that a sender's own JSON can be pasted in.
	return p.engine.Event(ctx, core.EventRequest{Hook: s.Event, Body: []byte(jsonvalue.Text(s.Body.get()))})
}

// gatherEvents makes what hooks have posted the step's reply, and numbers the cards that they have asked for.
func (p *player) gatherEvents(ctx context.Context, result *core.Result) error {
	for _, name := range slices.Sorted(maps.Keys(p.script.catalog.Hooks)) {
		// Nothing is delivered to a host, which lists its messages instead.
		if platform, _, channel := p.script.catalog.Hooks[name].Channel.Split(); platform == hostPlatform {
			listed, err := p.engine.Events(ctx, core.Caller{Platform: platform, User: p.caller.User, Channel: channel})
			if err != nil {
				return err
			}
			for _, event := range slices.Backward(listed) {
				if event.Hook == name && !slices.ContainsFunc(p.events, func(seen core.Event) bool { return seen.ID == event.ID }) {
					p.script.posted = append(p.script.posted, event)
				}
			}
		}
	}
	for _, event := range p.script.posted {
		p.events, result.Text = append(p.events, event), strings.TrimSpace(result.Text+"\n"+event.Text)
	}
	for _, card := range p.script.asked {
		if !slices.Contains(p.cards, card) {
			p.cards = append(p.cards, card)
		}
	}
	return nil
}

// pressOffer moves the conversation to the hook's channel, where the button is and its questions follow.
func (p *player) pressOffer(ctx context.Context, label string) (core.Result, error) {
	for _, event := range slices.Backward(p.events) {
		at := slices.IndexFunc(event.Offers, func(offer core.Offer) bool { return strings.EqualFold(offer.Label, label) })
		if at < 0 {
			continue
		}
		platform, _, channel := p.script.catalog.Hooks[event.Hook].Channel.Split()
		if platform != p.caller.Platform {
			return core.Result{}, fmt.Errorf("that button is on %[1]s, so say who presses it there, as in as: %[1]s:user:ID", platform)
		}
		p.caller.Channel = channel
		return p.engine.Offer(ctx, core.OfferRequest{Caller: p.caller, Offer: event.Offers[at].ID})
	}
	return core.Result{}, fmt.Errorf("no event has offered %q; the buttons so far are %q", label, offerLabels(p.events))
}

func offerLabels(events []core.Event) (labels []string) {
	for _, event := range events {
		labels = append(labels, mapped(event.Offers, func(offer core.Offer) string { return offer.Label })...)
	}
	return labels
}
