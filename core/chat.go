package core

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/visible"
)

// Chat handles a message: a request, an answer, a pick, a correction or a side
// question. No message approves anything.
func (e *Engine) Chat(ctx context.Context, r ChatRequest) (Result, error) {
	return e.converse(ctx, "chat", r.Caller, "", func(ctx context.Context, t *turn) (Result, error) {
		if utf8.RuneCountInString(r.Text) > maxMessageChars {
			return Result{}, refuse(CodeTooLarge, "A message may have at most %d characters.", maxMessageChars)
		}
		if err := t.countMessage(ctx); err != nil {
			return Result{}, err
		}
		text := redact.Text(strings.TrimSpace(strings.ToValidUTF8(r.Text, "\uFFFD")), t.catalog.Secrets)
		result, err := t.hear(ctx, text)
		// In a conversation, a value that will not do is simply asked for again.
		if refused, ok := errors.AsType[*refusal](err); ok && refused.Code == CodeInvalidInput && len(refused.beside.Missing) > 0 {
			return refused.beside.saying(plain("%s", refused.Message)), nil
		}
		return result, err
	})
}

// hear deals with what is plain without routing, and routes the rest.
func (t *turn) hear(ctx context.Context, text string) (Result, error) {
	k := t.session.current()
	if result, handled, err := t.obey(ctx, k, text); handled {
		return result, err
	}
	if k != nil {
		if result, handled, err := t.hearAnswer(ctx, k, text); handled {
			return result, err
		}
	}
	var newest *card
	if k == nil || t.idle(k) {
		var err error
		if newest, err = t.latestCard(ctx); err != nil {
			return Result{}, err
		}
	}
	if tool := t.toolOf(newest); tool != nil {
		if typed := namedValues(tool, text); typed != nil {
			if refused := refuseSensitive(tool, typed); refused != nil {
				return Result{}, refused
			}
			return t.edit(ctx, newest, nil, typed)
		}
	}
	return t.route(ctx, t.hideSensitive(text), k, newest)
}

func (t *turn) route(ctx context.Context, text string, k *task, newest *card) (Result, error) {
	input := route.Input{
		Message: text, Allowed: t.offers(ctx), Model: t.metered(t.models.Routing, "routing"),
		History: t.session.messages(), Pending: t.pending(k, newest), Now: t.now,
	}
	for _, name := range t.session.Recent {
		if tool := t.catalog.ToolByName[name]; tool != nil {
			input.Recent = append(input.Recent, tool)
		}
	}
	for _, r := range t.session.References {
		if !r.Private {
			input.Remembered = append(input.Remembered, r.Key+": "+r.Label)
		}
	}
	decision, err := t.router.Route(ctx, input)
	t.tracer.trace.Shortlist = candidates(decision.Shortlist)
	if err != nil {
		return Result{}, t.modelFailure(ctx, err)
	}
	t.remember(model.User, text)
	for _, problem := range decision.Problems {
		t.note("%s", problem)
	}
	if len(decision.Skipped) > 0 {
		t.note("I do one thing at a time, so this was not done: %s.", listed(decision.Skipped, "and"))
	}
	return t.follow(ctx, decision, text, k, newest)
}

// follow acts on where a message was routed. newest is set when a card, and no task, is what is pending.
func (t *turn) follow(ctx context.Context, decision route.Decision, text string, k *task, newest *card) (Result, error) {
	sameTool := k != nil && !t.idle(k) && decision.Kind == route.Call && decision.Tool.Name == k.Tool
	another := sameTool && contradicts(decision.Args, k.Args)
	if another {
		t.note("I dropped the unfinished request: %s.", decision.Tool.Title)
	}
	switch {
	case decision.Kind == route.Amend && newest != nil:
		return t.edit(ctx, newest, decision.Args, nil)
	case decision.Kind == route.Amend || sameTool && !another && len(k.Missing) > 0:
		k = k.clone()
		k.Later = visible.Cut(text+"\n"+k.Later, maxMessageChars)
		return t.supply(ctx, k, decision.Tool, values{valid: decision.Args})
	case decision.Kind == route.Choose:
		return t.pick(ctx, k, decision.Option)
	case decision.Kind == route.Call:
		return t.start(ctx, decision.Tool, text, decision.Args)
	case decision.Kind == route.Ambiguous:
		return t.offerTools(text, decision.Close), nil
	}
	return t.chatBack(ctx, text, decision.Text, k, newest)
}

// contradicts tells a second request from an answer to the first.
func contradicts(proposed, held jsonvalue.Object) bool {
	for name, value := range proposed {
		if earlier, given := held[name]; given && !jsonvalue.Equal(earlier, value) {
			return true
		}
	}
	return false
}

func (t *turn) start(ctx context.Context, tool *catalog.Tool, words string, args jsonvalue.Object) (Result, error) {
	if t.models.Routing == nil {
		args = t.evidentValues(tool, words)
	}
	t.makeRoom(tool)
	interrupted := t.session.current()
	result, err := t.supply(ctx, t.newTask(tool.Name, words), tool, values{valid: args})
	if err == nil && interrupted != nil && interrupted == t.session.current() {
		result = result.then(plain("%s is still waiting for your answer.", t.catalog.ToolByName[interrupted.Tool].Title))
	}
	return result, err
}

// pending describes the task or the card to a model, without what a model may not see.
func (t *turn) pending(k *task, newest *card) *route.Pending {
	var pending route.Pending
	switch {
	case newest != nil:
		pending.Tool, pending.Args, pending.Card = t.toolOf(newest), newest.Operation.Args, true
	case k != nil:
		pending.Tool, pending.Args, pending.Missing = t.catalog.ToolByName[k.Tool], k.Args, k.Missing
	}
	if k != nil && k.Menu != nil {
		for _, option := range k.Menu.Options {
			pending.Options = append(pending.Options, route.Option{Label: option.Label, Facts: option.Facts})
		}
	}
	if pending.Tool == nil && pending.Options == nil {
		return nil
	}
	if tool := pending.Tool; tool != nil {
		sensitive := func(name string) bool { return slices.Contains(tool.Sensitive, name) }
		pending.Args, pending.Missing = maps.Clone(pending.Args), slices.DeleteFunc(slices.Clone(pending.Missing), sensitive)
		maps.DeleteFunc(pending.Args, func(name string, _ any) bool { return sensitive(name) })
	}
	return &pending
}

// chatBack answers a message that needs no tool. Whatever is pending stays as it is.
func (t *turn) chatBack(ctx context.Context, text, modelsWords string, k *task, newest *card) (Result, error) {
	waiting := k != nil && !k.optional()
	// The routing model saw the menu, so its answer to a side question is the better informed.
	if m := t.models.Presentation; m != nil && (modelsWords == "" || t.ownPresenter && k == nil) {
		pending := ""
		if newest != nil {
			pending = newest.Title + " is waiting for the Approve button."
		}
		words, err := present.Reply(ctx, t.metered(m, "presentation"), t.conversation(text), t.offeredTools(ctx), pending)
		if err != nil {
			t.warn(ctx, "a reply could not be worded", err)
		} else {
			modelsWords = words
		}
	}
	switch {
	case modelsWords != "":
		result := reply(StatusReplied, Part{PartMarkdown, modelsWords})
		if result.Private = k != nil && k.Menu != nil && k.Menu.Private; !result.Private {
			t.remember(model.Assistant, modelsWords)
		}
		return result, nil
	case waiting && k.Menu != nil:
		return menuResult(k).after(plain("Pick from the menu, type an option's number, or say \"cancel\".")), nil
	case newest != nil:
		return reply(StatusReplied, plain("Nothing I can do matches that. %s", howToCorrect(t.toolOf(newest)))), nil
	}
	return reply(StatusReplied, plain("Nothing I can do matches that."), plain("%s", present.Help(t.catalog.Assistant, t.offeredTools(ctx)))), nil
}

func howToCorrect(tool *catalog.Tool) string {
	if tool == nil || len(tool.Offered.Fields()) == 0 {
		return "The card is still waiting for its buttons."
	}
	return "To change the pending card, press Edit or type a line such as \"" + tool.Offered.Fields()[0].Title + ": …\"."
}

func (t *turn) modelFailure(ctx context.Context, err error) error {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	t.warn(ctx, "the routing model failed", err)
	advice := "Try again shortly."
	if failed, ok := errors.AsType[*model.Error](err); ok {
		switch failed.Kind {
		case model.QuotaExhausted, model.Unauthorized, model.BadRequest:
			advice = "An administrator must check the model's settings and account."
		case model.PromptTooLong, model.Truncated, model.Refused, model.Malformed:
			advice = "Try saying it more briefly, or in other words."
		}
	}
	return refuse(CodeModelError, "The model gave no usable answer, so nothing was done. %s", advice)
}

func candidates(ranked []route.Candidate) []Candidate {
	list := make([]Candidate, len(ranked))
	for i, candidate := range ranked {
		list[i] = Candidate{Tool: candidate.Tool.Name, Score: candidate.Score}
	}
	return list
}
