package conversation

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	optionIDLength = 10
	maxSearchChars = 200
	// maxOptionsInText bounds the menu as a reply's words list it.
	maxOptionsInText = 25
)

// Select picks options of a menu.
func (c *Conversation) Select(ctx context.Context, selection string, options []string) (reply.Reply, error) {
	k := c.Session.Task(selection)
	if selection == "" || k.Menu == nil {
		return reply.Reply{}, refusal.New(refusal.InvalidInput, messages.NotAMenu)
	}
	byID := map[string]int{}
	for i := range k.Menu.Options {
		byID[optionID(k, i)] = i
	}
	var picked []int
	for _, option := range options {
		if i, listed := byID[option]; listed {
			picked = append(picked, i)
		} else if option == optionID(k, allOptions) {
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
		k.Choose(options[0].Pick)
		return c.advance(ctx, k)
	}
	tool, err := c.Access.Startable(ctx, c.asker, options[0].ID)
	if err != nil {
		return reply.Reply{}, err
	}
	return c.start(ctx, tool, k.Words, nil)
}

// offer leaves the menu as it was where a search has found nothing.
func (c *Conversation) offer(k *session.Task, offer flow.Offer) reply.Reply {
	if held := c.Session.Task(k.Prompt); len(offer.Options) == 0 && held != nil && held.Menu != nil {
		nothing := messages.SearchFoundNothing
		if offer.Partial {
			nothing = messages.Sentences(nothing, messages.MayBeFurtherDown)
		}
		return showMenu(held).After(nothing)
	}
	title, many := messages.PickThe(flow.Noun(offer.Need)), offer.Need.Choose.Many
	if many > 0 {
		title = messages.PickSome(flow.Noun(offer.Need), many)
	}
	if !offer.For.IsZero() {
		title = messages.PickFor(title, offer.For)
	}
	c.Session.SaveTask(k, c.asker.Party, nil, &session.Menu{
		Title: title.String(), Many: many, Key: offer.Key, Options: offer.Options, Partial: offer.Partial,
		Private: private(offer.Need.Tool), Optional: k.Optional() && k.Menu.Key == offer.Key,
	}, c.Random)
	c.said(fmt.Sprintf(historyMenu, k.Menu.Title))
	if !offer.Lost.IsZero() {
		return showMenu(k).After(offer.Lost)
	}
	return showMenu(k)
}

func (c *Conversation) offerTools(words string, tools []*catalog.Tool) reply.Reply {
	c.Session.Tasks = slices.DeleteFunc(c.Session.Tasks, func(k *session.Task) bool { return k.Tool == "" })
	offered := &session.Menu{Title: messages.WhichTool.String()}
	for _, tool := range tools {
		offered.Options = append(offered.Options, flow.Option{Pick: flow.Pick{ID: tool.Name, Label: tool.Title}})
	}
	k := c.newTask("", words)
	c.Session.SaveTask(k, c.asker.Party, nil, offered, c.Random)
	return showMenu(k)
}

func optionID(k *session.Task, index int) string {
	return digest.Of(k.Prompt, strconv.Itoa(index))[:optionIDLength]
}

func showMenu(k *session.Task) reply.Reply {
	menu := &reply.Menu{
		ID: k.Prompt, Title: k.Menu.Title, Query: k.Search, Partial: k.Menu.Partial, Many: k.Menu.Many,
		CanGoBack: k.CanGoBack() && !k.Optional(), ExpiresAt: k.ExpiresAt,
	}
	lines := []messages.Message{messages.Text(menu.Title)}
	for i, option := range k.Menu.Options {
		menu.Options = append(menu.Options, reply.Option{ID: optionID(k, i), Label: option.Label})
		if i < maxOptionsInText {
			lines = append(lines, messages.Text(fmt.Sprintf("%d. %s", i+1, option.Label)))
		}
	}
	if more := len(menu.Options) - maxOptionsInText; more > 0 {
		lines = append(lines, messages.MoreOptions(more))
	}
	if menu.Partial {
		lines = append(lines, messages.MenuPartial)
	}
	if menu.Many > 0 {
		lines = append(lines, messages.HowToPickMany)
	}
	if k.Menu.OffersAll() {
		menu.All, lines = optionID(k, allOptions), append(lines, messages.HowToPickAll(len(menu.Options)))
	}
	return reply.Reply{Status: reply.NeedsSelection, Menu: menu, Private: k.Menu.Private}.Then(reply.Echo(messages.Lines(lines...)))
}

// private reports whether a menu that comes from a tool, or from one of its lookups, is only for its person.
func private(tool *catalog.Tool) bool {
	return tool.Request.API.Auth.Type == catalog.AuthUser || tool.Response.OnlyRequester ||
		slices.ContainsFunc(tool.Needs, func(need *catalog.Need) bool { return private(need.Tool) })
}
