package console

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// offer is an event's button, which works only in its hook's channel.
type offer struct {
	id      string
	channel catalog.Ref
}

// event sends a hook a body and shows what is new. With no body, it shows what the hook has posted.
func (c *console) event(ctx context.Context, rest string) error {
	name, body, _ := strings.Cut(rest, " ")
	hooks := backend.Of(c.engine).Catalog().Hooks
	hook := hooks[name]
	switch {
	case len(hooks) == 0:
		return c.advise(messages.ConsoleNoHooks)
	case hook == nil:
		return c.advise(messages.ConsoleBadHook(messages.Join(", ", messages.Texts(slices.Sorted(maps.Keys(hooks)))...)))
	}
	// The engine would try for minutes, and then say so in a message.
	if platform := hook.Channel.Platform(); body != "" && hook.Ask != nil && platform != "http" {
		if served, err := backend.Of(c.engine).Store.Worked(ctx, state.DeliveryQueue(platform)); err != nil {
			return err
		} else if !served {
			return c.advise(messages.ConsoleHookUnserved(platform))
		}
	}
	events, err := c.eventsOf(ctx, hook)
	if err == nil && body != "" {
		if result, err := c.engine.Event(ctx, core.EventRequest{Hook: name, Body: []byte(body)}); err != nil || result.Error != nil {
			return c.show(ctx)(result, err)
		}
		before := events
		events, err = c.eventsOf(ctx, hook)
		events = slices.DeleteFunc(events, func(e core.Event) bool {
			return slices.ContainsFunc(before, func(old core.Event) bool { return old.ID == e.ID })
		})
	}
	if err != nil {
		return err
	}
	for _, event := range slices.Backward(events) {
		c.renderEvent(event, hook.Channel)
	}
	switch {
	case len(events) > 0:
		c.out.line(plain, "")
		return nil
	case body == "":
		return c.advise(messages.ConsoleNoEvents)
	case hook.Ask != nil:
		return c.advise(messages.ConsoleEventAsks(name))
	}
	return c.advise(messages.ConsoleEventUnshown)
}

func (c *console) eventsOf(ctx context.Context, hook *catalog.Hook) ([]core.Event, error) {
	reader := c.caller
	reader.Platform, _, reader.Channel = hook.Channel.Split()
	events, err := c.engine.Events(ctx, reader)
	return slices.DeleteFunc(events, func(e core.Event) bool { return e.Hook != hook.Name }), err
}

// renderEvent numbers buttons on from event to event, so that all on the screen can still be pressed.
func (c *console) renderEvent(event core.Event, channel catalog.Ref) {
	c.out.say(faint, messages.ChatFromHook(event.Hook))
	for line := range strings.SplitSeq(event.Text, "\n") {
		c.out.line(plain, "  > "+line)
	}
	for _, button := range event.Offers {
		c.offers = append(c.offers, offer{button.ID, channel})
		c.out.indented(strong, fmt.Sprintf("  /press %d  ", len(c.offers)), button.Label)
	}
}

// pressOffer moves to the hook's channel, where the button is and its questions follow.
func (c *console) pressOffer(ctx context.Context, number string) error {
	n, _ := strconv.Atoi(number)
	if n < 1 || n > len(c.offers) {
		return c.advise(messages.ConsoleBadOffer)
	}
	pressed := c.offers[n-1]
	if platform, _, channel := pressed.channel.Split(); platform != c.caller.Platform || channel != c.caller.Channel {
		c.caller.Platform, c.caller.Channel, c.joined[platform] = platform, channel, channel
		c.listed, c.cursor = nil, ""
		c.out.say(plain, messages.ConsoleYouAreNowIn(string(catalog.UserRef(platform, c.caller.User)), string(pressed.channel)))
	}
	return c.show(ctx)(c.engine.Offer(ctx, core.OfferRequest{Caller: c.caller, Offer: pressed.id}))
}
