package core

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
)

const (
	optionIDLength = 10
	// maxOptionsInText bounds the menu as Result.Text lists it.
	maxOptionsInText = 25
)

// Select picks an option of a menu.
func (e *Engine) Select(ctx context.Context, r SelectRequest) (Result, error) {
	return e.converse(ctx, "select", r.Caller, r.Selection, func(ctx context.Context, t *turn) (Result, error) {
		k := t.session.task(r.Selection)
		if r.Selection == "" || k.Menu == nil {
			return Result{}, refuse(CodeInvalidInput, "The selection must be the id of a menu.")
		}
		for i := range k.Menu.Options {
			if optionID(k, i) == r.Option {
				return t.pick(ctx, k, i)
			}
		}
		return Result{}, refuse(CodeInvalidInput, "The option must be one of those on the menu.")
	})
}

// Search replaces a menu with one that is narrowed to a query. If nothing matches, the menu stays.
func (e *Engine) Search(ctx context.Context, r SearchRequest) (Result, error) {
	return e.converse(ctx, "search", r.Caller, r.Selection, func(ctx context.Context, t *turn) (Result, error) {
		held := t.session.task(r.Selection)
		if held == nil || held.Menu == nil || held.Tool == "" {
			return Result{}, refuse(CodeInvalidInput, "The selection must be the id of a menu of records.")
		}
		if utf8.RuneCountInString(r.Query) > maxSearchChars {
			return Result{}, refuse(CodeTooLarge, "A search may have at most %d characters.", maxSearchChars)
		}
		tool, err := t.startable(ctx, held.Tool)
		if err != nil {
			return Result{}, err
		}
		k := held.clone()
		k.Reopen, k.Search = k.Menu.Key, strings.TrimSpace(r.Query)
		step, err := t.searchStep(ctx, k, tool)
		if err != nil {
			return Result{}, err
		}
		if offer, ok := step.(flow.Offer); ok && len(offer.Options) == 0 {
			return menuResult(held).after(plain("Nothing matches that search.")), nil
		}
		return t.take(ctx, k, tool, step)
	})
}

// searchStep narrows a read's results in place, since their tool's own fields have not been asked for yet.
func (t *turn) searchStep(ctx context.Context, k *task, tool *catalog.Tool) (flow.Step, error) {
	if !k.optional() {
		return t.step(ctx, k, tool)
	}
	return t.resolve(ctx, tool, &k.Operation, flow.World{Context: t.session.Context, MenuFirst: true})
}

// Back undoes the last pick that had an alternative, and offers its menu again:
// in the operation in progress, or else in the last read or the latest card, if that is pending.
func (e *Engine) Back(ctx context.Context, r PromptRequest) (Result, error) {
	return e.converse(ctx, "back", r.Caller, r.ID, func(ctx context.Context, t *turn) (Result, error) {
		return t.back(ctx, t.session.task(r.ID))
	})
}

func (t *turn) back(ctx context.Context, held *task) (Result, error) {
	var k *task
	switch last := t.session.LastRead; {
	case held != nil && !held.optional():
		k = held.clone()
	case last != nil:
		k = &task{Operation: last.Clone()}
	default:
		latest, err := t.latestCard(ctx)
		if err != nil {
			return Result{}, err
		}
		if latest != nil && latest.Operation.CanGoBack() {
			op := latest.Operation.Clone()
			op.GoBack()
			return t.revise(ctx, latest, op)
		}
	}
	if k == nil || !k.CanGoBack() {
		return Result{}, refuse(CodeNotFound, "There is no pick to go back to.")
	}
	if held != nil && held.optional() {
		t.session.finish(held)
	}
	k.GoBack()
	return t.advance(ctx, k)
}

func (t *turn) pick(ctx context.Context, held *task, index int) (Result, error) {
	option, k := held.Menu.Options[index], held.clone()
	if held.Tool != "" {
		k.Choose(option.Pick)
		return t.advance(ctx, k)
	}
	tool, err := t.startable(ctx, option.ID)
	if err != nil {
		return Result{}, err
	}
	return t.start(ctx, tool, k.Words, nil)
}

func (t *turn) offer(k *task, offer flow.Offer) Result {
	t.park(k, nil, &menu{
		Title: "Pick the " + flow.Noun(offer.Need), Key: offer.Key, Options: offer.Options, Partial: offer.Partial,
		Private: private(offer.Need.Tool), Optional: k.optional() && k.Menu.Key == offer.Key,
	})
	t.remember(model.Assistant, k.Menu.Title+" from the menu.")
	if offer.Gone != "" {
		return menuResult(k).after(plain("The earlier pick is no longer listed: %s.", offer.Gone))
	}
	return menuResult(k)
}

func (t *turn) offerTools(words string, tools []*catalog.Tool) Result {
	t.session.Tasks = slices.DeleteFunc(t.session.Tasks, func(k *task) bool { return k.Tool == "" })
	offered := &menu{Title: "Which of these do you mean?"}
	for _, tool := range tools {
		offered.Options = append(offered.Options, flow.Option{Pick: flow.Pick{ID: tool.Name, Label: tool.Title}})
	}
	k := t.newTask("", words)
	t.park(k, nil, offered)
	return menuResult(k)
}

func optionID(k *task, index int) string {
	return digest.Of(k.Prompt, strconv.Itoa(index))[:optionIDLength]
}

func menuResult(k *task) Result {
	selection := &Selection{
		ID: k.Prompt, Title: k.Menu.Title, Query: k.Search, Partial: k.Menu.Partial,
		CanGoBack: k.CanGoBack() && !k.optional(), ExpiresAt: k.ExpiresAt,
	}
	lines := []string{k.Menu.Title}
	for i, option := range k.Menu.Options {
		selection.Options = append(selection.Options, Option{ID: optionID(k, i), Label: option.Label})
		if i < maxOptionsInText {
			lines = append(lines, fmt.Sprintf("%d. %s", i+1, option.Label))
		}
	}
	if more := len(k.Menu.Options) - maxOptionsInText; more > 0 {
		lines = append(lines, fmt.Sprintf("…and %d more.", more))
	}
	return Result{Status: StatusNeedsSelection, Selection: selection, Private: k.Menu.Private}.saying(echo("%s", strings.Join(lines, "\n")))
}

func (m *menu) labels() []string {
	labels := make([]string, len(m.Options))
	for i, option := range m.Options {
		labels[i] = option.Label
	}
	return labels
}

// private reports whether a menu that comes from a tool, or from one of its lookups, is only for its person.
func private(tool *catalog.Tool) bool {
	return tool.Request.API.Auth.Type == catalog.AuthUser || tool.Response.OnlyRequester ||
		slices.ContainsFunc(tool.Needs, func(need *catalog.Need) bool { return private(need.Tool) })
}
