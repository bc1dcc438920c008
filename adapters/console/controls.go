package console

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/display"
	"github.com/countersign-bot/countersign/adapters/internal/inbox"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/suggest"
)

const maxListed = 50

// action is a control's work. rest is what follows its name.
type action func(ctx context.Context, rest string) error

type control struct {
	name        string
	takes, does messages.Message
	act         action
}

// usage is a control's name and what follows it.
func usage(name string, takes messages.Message) messages.Message {
	return messages.Join(" ", messages.Text(name), takes)
}

func (c *console) controls() []control {
	var nothing messages.Message
	return []control{
		{"/approve", nothing, messages.ConsoleApprove, c.onCard(c.approve)},
		{"/reject", messages.ConsoleTakesReason, messages.ConsoleReject, c.onCard(c.reject)},
		{"/edit", messages.ConsoleTakesValues, messages.ConsoleEdit, c.onCard(c.edit)},
		{"/withdraw", nothing, messages.ConsoleWithdraw, c.onCard(c.withdraw)},
		{"/override", messages.ConsoleNeedsReason, messages.ConsoleOverride, c.onCard(c.override)},
		{"/reveal", nothing, messages.ConsoleReveal, c.onCard(c.press(c.engine.Reveal))},
		{"/settle", messages.Text("succeeded|failed"), messages.ConsoleSettle, c.onCard(c.settle)},
		{"/retry", nothing, messages.ConsoleRetry, c.onCard(c.press(c.engine.Retry))},
		{"/undo", nothing, messages.ConsoleUndo, c.onCard(c.press(c.engine.Undo))},
		{"/pending", messages.ConsoleTakesMore, messages.ConsoleList, c.pending},
		{"/show", messages.ConsoleTakesNumber, messages.ConsoleShow, c.showCard},
		{"/run", messages.ConsoleTakesTool, messages.ConsoleRun, c.run},
		{"/event", messages.ConsoleTakesEvent, messages.ConsoleEvent, c.event},
		{"/press", messages.ConsoleNeedsNumber, messages.ConsolePress, c.pressOffer},
		{"/search", messages.ConsoleTakesWords, messages.ConsoleSearch, c.search},
		{"/connect", messages.ConsoleTakesAPI, messages.ConsoleConnect, c.connect},
		{"/disconnect", messages.ConsoleTakesAPI, messages.ConsoleDisconnect, c.disconnect},
		{"/as", messages.ConsoleTakesName, messages.ConsoleAs, c.switchTo},
		{"/help", nothing, messages.ConsoleHelp, c.help},
		{"/quit", nothing, messages.ConsoleQuit, func(context.Context, string) error { return io.EOF }},
	}
}

func (c *console) control(name string) action {
	for _, known := range c.controls() {
		if known.name == name {
			return known.act
		}
	}
	return nil
}

func (c *console) refuseControl(name string) {
	var names []string
	for _, known := range c.controls() {
		names = append(names, known.name)
	}
	if closest, ok := suggest.Closest(name, names); ok {
		_ = c.advise(messages.ConsoleMisspelt(closest))
	} else {
		_ = c.advise(messages.ConsoleNoSuchControl)
	}
}

// advise answers a control that cannot be used like that. Its result is always nil.
func (c *console) advise(words messages.Message) error {
	c.out.say(plain, words)
	c.out.line(plain, "")
	return nil
}

func (c *console) help(ctx context.Context, _ string) error {
	for _, known := range c.controls() {
		c.out.listed(c.out.language.Say(usage(known.name, known.takes)), c.out.language.Say(known.does))
	}
	c.out.line(plain, "")
	return c.show(ctx)(c.engine.Help(ctx, c.caller))
}

func (c *console) onCard(act action) action {
	return func(ctx context.Context, rest string) error {
		if c.card == nil {
			return c.advise(messages.ConsoleNoCard)
		}
		return act(ctx, rest)
	}
}

func (c *console) naming(id string) core.ConfirmationRequest {
	return core.ConfirmationRequest{Caller: c.caller, Confirmation: id}
}

func (c *console) press(call func(context.Context, core.ConfirmationRequest) (core.Result, error)) action {
	return func(ctx context.Context, _ string) error { return c.show(ctx)(call(ctx, c.naming(c.card.ID))) }
}

func (c *console) approve(ctx context.Context, rest string) error {
	if rest != "" {
		return c.advise(messages.ConsoleApproveAlone)
	}
	result, err := c.engine.Confirm(ctx, core.ConfirmRequest{Caller: c.caller, Confirmation: c.card.ID, Destructive: c.warned != ""})
	if c.warned = ""; result.AskAgain {
		c.warned = "/approve"
		return c.advise(messages.ConsoleApproveAgain)
	}
	return c.show(ctx)(result, err)
}

func (c *console) override(ctx context.Context, reason string) error {
	result, err := c.engine.Override(ctx, core.OverrideRequest{Caller: c.caller, Confirmation: c.card.ID, Reason: reason, Destructive: c.warned != ""})
	if c.warned = ""; result.AskAgain {
		c.warned = "/override"
		return c.advise(messages.ConsoleOverrideAgain)
	}
	return c.show(ctx)(result, err)
}

func (c *console) reject(ctx context.Context, reason string) error {
	return c.show(ctx)(c.engine.Reject(ctx, core.RejectRequest{Caller: c.caller, Confirmation: c.card.ID, Reason: reason}))
}

func (c *console) withdraw(ctx context.Context, _ string) error {
	return c.show(ctx)(c.engine.Cancel(ctx, core.CancelRequest{Caller: c.caller, Confirmation: c.card.ID}))
}

// settle means the request that the card named when it was printed, whatever has happened since.
func (c *console) settle(ctx context.Context, outcome string) error {
	request := display.Unsettled(c.card).Settling(c.caller, c.card.ID, core.State(strings.ToLower(outcome)))
	return c.show(ctx)(c.engine.Settle(ctx, request))
}

func (c *console) search(ctx context.Context, query string) error {
	prompt, err := c.engine.Prompt(ctx, core.PromptRequest{Caller: c.caller})
	if err != nil {
		return err
	}
	if prompt.Selection == nil {
		return c.advise(messages.ConsoleNoMenu)
	}
	return c.show(ctx)(c.engine.Search(ctx, core.SearchRequest{Caller: c.caller, Selection: prompt.Selection.ID, Query: query}))
}

// switchTo shows an open card again, so that nobody approves what they have not seen.
func (c *console) switchTo(ctx context.Context, person string) error {
	if !c.become(person) {
		return c.advise(messages.ConsoleBadName)
	}
	c.asking, c.listed, c.cursor = false, nil, ""
	c.out.say(plain, messages.ConsoleYouAreNow(c.caller.Platform+":user:"+c.caller.User))
	if c.card != nil && c.card.State == core.StatePending {
		return c.showCard(ctx, "")
	}
	c.out.line(plain, "")
	return nil
}

func (c *console) pending(ctx context.Context, more string) error {
	if more == "" {
		c.listed, c.cursor = nil, ""
	} else if c.cursor == "" {
		return c.advise(messages.ConsoleListEnded)
	}
	page, err := inbox.Read(ctx, c.engine, c.caller, c.cursor, maxListed)
	if err != nil {
		return err
	}
	// Numbers go on from page to page, so that all on the screen can still be opened.
	before, cards := len(c.listed), slices.Concat(page.Waiting, page.Asked)
	c.listed, c.cursor = append(c.listed, cards...), page.Cursor
	switch len(c.listed) {
	case 0:
		return c.advise(messages.ConsoleNothingOpen)
	case 1:
		return c.showCard(ctx, "1")
	case before:
		return c.advise(messages.ConsoleListEnded)
	}
	for i, card := range cards {
		row := messages.ConsoleListedWaiting
		if i >= len(page.Waiting) {
			row = messages.ConsoleListedAsked
		}
		look := plain
		if card.Alarm != "" {
			look = alarm
		}
		in, state := c.out.language, string(card.State)
		if !in.Like(messages.BuiltIn()[0]) {
			state = in.Say(headings[card.State].words)
		}
		line := messages.Join(" ", row(card.Summary, state), dated(in, display.Standing, &card))
		c.out.indented(look, fmt.Sprintf("  %2d. ", before+i+1), in.Say(line))
	}
	if c.cursor != "" {
		c.out.say(plain, messages.ConsoleListGoesOn)
	}
	c.card = nil // After a list, it would not be plain which card a control means.
	return c.advise(messages.ConsoleHowToShow)
}

func (c *console) showCard(ctx context.Context, number string) error {
	if number == "" {
		return c.onCard(c.press(c.engine.Confirmation))(ctx, "")
	}
	n, _ := strconv.Atoi(number)
	if n < 1 || n > len(c.listed) {
		return c.advise(messages.ConsoleBadNumber)
	}
	return c.show(ctx)(c.engine.Confirmation(ctx, c.naming(c.listed[n-1].ID)))
}
