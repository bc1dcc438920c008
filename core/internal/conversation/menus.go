package conversation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

const maxSearchChars = 200

// Select picks options of a menu.
func (c *Conversation) Select(ctx context.Context, selection string, options []string) (reply.Reply, error) {
	k := c.Session.Task(selection)
	if selection == "" || k == nil || k.Menu == nil {
		return reply.Reply{}, refusal.New(refusal.InvalidInput, messages.NotAMenu)
	}
	byID := map[string]int{}
	for i := range k.Menu.Options {
		byID[k.OptionID(i)] = i
	}
	var picked []int
	for _, option := range options {
		if i, listed := byID[option]; listed {
			picked = append(picked, i)
		} else if option == k.OptionID(session.AllOptions) {
			return c.pickAll(ctx, k)
		} else {
			return reply.Reply{}, refusal.New(refusal.InvalidInput, messages.NotAnOption)
		}
	}
	return c.pick(ctx, k, picked...)
}

// Search replaces a menu with one that is narrowed to a query. If nothing matches, the menu stays.
func (c *Conversation) Search(ctx context.Context, selection, query string) (reply.Reply, error) {
	held := c.Session.Task(selection)
	if held == nil || held.Menu == nil || held.Tool == "" {
		return reply.Reply{}, refusal.New(refusal.InvalidInput, messages.NotAMenuOfRecords)
	}
	if utf8.RuneCountInString(query) > maxSearchChars {
		return reply.Reply{}, refusal.New(refusal.TooLarge, messages.SearchTooLong(maxSearchChars))
	}
	tool, err := c.startable(ctx, held)
	if err != nil {
		return reply.Reply{}, err
	}
	k := held.Copy()
	k.Reopen, k.Search = k.Menu.Key, strings.TrimSpace(query)
	var step flow.Step
	if k.Optional() { // A read's results are narrowed in place, since their tool's own fields have not been asked for yet.
		step, err = c.resolve(ctx, k, tool, flow.World{Context: c.Session.Context, MenuFirst: true})
	} else {
		step, err = c.nextStep(ctx, k, tool)
	}
	if err != nil {
		return reply.Reply{}, err
	}
	return c.takeStep(ctx, k, tool, step)
}

// Back undoes the last pick that had an alternative: in a prompt's task, or else in the last read or the latest card.
func (c *Conversation) Back(ctx context.Context, prompt string) (reply.Reply, error) {
	var k *session.Task
	held := c.Session.Task(prompt)
	switch last := c.Session.LastRead; {
	case held != nil && !held.Optional():
		k = held.Copy()
	case last != nil:
		k = &session.Task{Operation: last.Clone()}
	default:
		latest, err := c.cards.Latest(ctx)
		if err != nil {
			return reply.Reply{}, err
		}
		if latest != nil && latest.Operation.CanGoBack() {
			return c.repick(ctx, latest)
		}
	}
	if k == nil || !k.CanGoBack() {
		return reply.Reply{}, refusal.New(refusal.NotFound, messages.NoPickToUndo)
	}
	if held != nil && held.Optional() {
		c.Session.Finish(held)
	}
	k.GoBack()
	return c.advance(ctx, k)
}

func (c *Conversation) pick(ctx context.Context, held *session.Task, indexes ...int) (reply.Reply, error) {
	var options []flow.Option
	for _, i := range slices.Compact(slices.Sorted(slices.Values(indexes))) {
		options = append(options, held.Menu.Options[i])
	}
	k := held.Copy()
	switch most := max(held.Menu.Many, 1); {
	case len(options) == 0:
		return reply.Reply{}, refusal.New(refusal.InvalidInput, messages.NotAnOption)
	case len(options) > most:
		return reply.Reply{}, refusal.New(refusal.InvalidInput, messages.TooManyPicked(most))
	case held.Menu.Many > 0:
		k.Choose(flow.Many(options))
		return c.advance(ctx, k)
	case held.Tool != "":
		k.Take(options[0])
		return c.advance(ctx, k)
	}
	tool, err := c.Access.Startable(ctx, c.asker, options[0].ID)
	if err != nil {
		return reply.Reply{}, err
	}
	args, remarks := route.Values(tool, k.Words, c.LocalNow())
	c.Remarks = append(c.Remarks, remarks...)
	return c.start(ctx, tool, k.Words, args)
}

// offer leaves the menu as it was where a search has found nothing.
func (c *Conversation) offer(k *session.Task, offer flow.Offer) reply.Reply {
	if held := c.Session.Task(k.Prompt); len(offer.Options) == 0 && held != nil && held.Menu != nil {
		nothing := messages.SearchFoundNothing
		if offer.Partial {
			nothing = messages.Sentences(nothing, messages.MayBeFurtherDown)
		}
		return reply.OfMenu(held).After(nothing)
	}
	menu := session.MenuOf(offer, c.Language())
	menu.Optional = k.Optional() && k.Menu.Key == offer.Key
	c.Session.SaveTask(k, c.asker.Party, nil, menu, c.Random)
	c.said(fmt.Sprintf(historyMenu, k.Menu.Title))
	if !offer.Lost.IsZero() {
		return reply.OfMenu(k).After(offer.Lost)
	}
	return reply.OfMenu(k)
}

func (c *Conversation) offerTools(words string, tools []*catalog.Tool) reply.Reply {
	c.Session.Tasks = slices.DeleteFunc(c.Session.Tasks, func(k *session.Task) bool { return k.Tool == "" })
	offered := &session.Menu{Title: c.Language().Say(messages.WhichTool)}
	for _, tool := range tools {
		offered.Options = append(offered.Options, flow.Option{Pick: flow.Pick{ID: tool.Name, Label: tool.Title}})
	}
	k := c.newTask("", words)
	c.Session.SaveTask(k, c.asker.Party, nil, offered, c.Random)
	return reply.OfMenu(k)
}
