package console

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/suggest"
)

// action is a control's work. rest is what follows its name.
type action func(ctx context.Context, rest string) error

type control struct {
	name, takes, does string
	act               action
}

func (c *console) controls() []control {
	return []control{
		{"/approve", "", "approve the card last shown", c.onCard(c.approve)},
		{"/reject", "[reason]", "reject it", c.onCard(c.reject)},
		{"/edit", "field=value ...", "change it; a field alone is asked for", c.onCard(c.edit)},
		{"/withdraw", "", "take back your own request", c.onCard(c.withdraw)},
		{"/reveal", "", "show what it masks", c.onCard(c.press(c.engine.Reveal))},
		{"/settle", "succeeded|failed", "say how an unknown outcome ended", c.onCard(c.settle)},
		{"/retry", "", "make a new card for a write that failed", c.onCard(c.press(c.engine.Retry))},
		{"/pending", "", "list what waits for you, and what you asked for", c.pending},
		{"/show", "[number]", "show the card again, or one from /pending", c.showCard},
		{"/run", "TOOL [field=value ...]", "start a tool by its name; alone, list them", c.run},
		{"/search", "WORDS", "narrow the menu", c.search},
		{"/connect", "[API]", "give your own token for an API", c.connect},
		{"/disconnect", "[API]", "delete it", c.disconnect},
		{"/as", "NAME", "become someone else", c.switchTo},
		{"/help", "", "show this", c.help},
		{"/quit", "", "leave", func(context.Context, string) error { return io.EOF }},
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
	if hint := suggest.Hint(name, names); hint != "" {
		_ = c.advise("There is no such control%s", hint)
	} else {
		_ = c.advise("There is no such control. /help lists them.")
	}
}

// advise answers a control that cannot be used like that. Its result is always nil.
func (c *console) advise(format string, args ...any) error {
	c.out.indented(plain, "  ", fmt.Sprintf(format, args...))
	c.out.say(plain, "")
	return nil
}

func (c *console) help(ctx context.Context, _ string) error {
	for _, known := range c.controls() {
		c.out.say(plain, "  %-28s %s", known.name+" "+known.takes, known.does)
	}
	c.out.say(plain, "")
	return c.show(ctx)(c.engine.Help(ctx, c.caller))
}

func (c *console) onCard(act action) action {
	return func(ctx context.Context, rest string) error {
		if c.card == nil {
			return c.advise("No card is on show. /pending lists those that are open.")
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
		return c.advise("/approve takes nothing after it: it approves the card last shown. /show NUMBER shows another.")
	}
	result, err := c.engine.Confirm(ctx, core.ConfirmRequest{Caller: c.caller, Confirmation: c.card.ID, Destructive: c.warned})
	c.warned = result.AskAgain
	if result.AskAgain {
		return c.advise("This is destructive and may be impossible to undo. Type /approve once more to go ahead.")
	}
	return c.show(ctx)(result, err)
}

func (c *console) reject(ctx context.Context, reason string) error {
	return c.show(ctx)(c.engine.Reject(ctx, core.RejectRequest{Caller: c.caller, Confirmation: c.card.ID, Reason: reason}))
}

func (c *console) withdraw(ctx context.Context, _ string) error {
	return c.show(ctx)(c.engine.Cancel(ctx, core.CancelRequest{Caller: c.caller, Confirmation: c.card.ID}))
}

func (c *console) settle(ctx context.Context, outcome string) error {
	return c.show(ctx)(c.engine.Settle(ctx, core.SettleRequest{Caller: c.caller, Confirmation: c.card.ID, Outcome: core.State(strings.ToLower(outcome))}))
}

func (c *console) search(ctx context.Context, query string) error {
	prompt, err := c.engine.Prompt(ctx, core.PromptRequest{Caller: c.caller})
	if err != nil {
		return err
	}
	if prompt.Selection == nil {
		return c.advise("No menu is open.")
	}
	return c.show(ctx)(c.engine.Search(ctx, core.SearchRequest{Caller: c.caller, Selection: prompt.Selection.ID, Query: query}))
}

// switchTo shows an open card again, so that nobody approves what they have not seen.
func (c *console) switchTo(ctx context.Context, person string) error {
	if !c.become(person) {
		return c.advise("/as takes a name, or an identity such as slack:user:U01.")
	}
	c.asking, c.listed = false, nil
	c.out.say(plain, "  You are now %s:user:%s.", c.caller.Platform, c.caller.User)
	if c.card != nil && c.card.State == core.StatePending {
		return c.showCard(ctx, "")
	}
	c.out.say(plain, "")
	return nil
}

func (c *console) pending(ctx context.Context, _ string) error {
	inbox, err := c.engine.Inbox(ctx, c.caller)
	if err != nil {
		return err
	}
	c.listed = inbox.Waiting
	for _, asked := range inbox.Asked {
		if !slices.ContainsFunc(inbox.Waiting, func(card core.Confirmation) bool { return card.ID == asked.ID }) {
			c.listed = append(c.listed, asked)
		}
	}
	switch len(c.listed) {
	case 0:
		return c.advise("Nothing is waiting for you, and nothing that you asked for is open.")
	case 1:
		return c.showCard(ctx, "1")
	}
	for i, card := range c.listed {
		whose := "waits for you"
		if i >= len(inbox.Waiting) {
			whose = "you asked"
		}
		c.out.indented(plain, fmt.Sprintf("  %2d. ", i+1), fmt.Sprintf("%s (%s, %s)", card.Summary, card.State, whose))
	}
	c.card = nil // After a list, it would not be plain which card a control means.
	return c.advise("/show NUMBER opens one.")
}

func (c *console) showCard(ctx context.Context, number string) error {
	if number == "" {
		return c.onCard(c.press(c.engine.Confirmation))(ctx, "")
	}
	n, _ := strconv.Atoi(number)
	if n < 1 || n > len(c.listed) {
		return c.advise("/show takes a number from the list of /pending.")
	}
	return c.show(ctx)(c.engine.Confirmation(ctx, c.naming(c.listed[n-1].ID)))
}
