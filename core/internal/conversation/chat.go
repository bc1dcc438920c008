package conversation

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/limit"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/visible"
)

const maxMessageChars = 16_000

// Chat handles a message: a request, an answer, a pick, a correction or a side question.
func (c *Conversation) Chat(ctx context.Context, text, forwarded string, references []Reference) (reply.Reply, error) {
	if utf8.RuneCountInString(text)+utf8.RuneCountInString(forwarded) > maxMessageChars {
		return reply.Reply{}, refusal.New(refusal.TooLarge, messages.MessageTooLong(maxMessageChars))
	}
	if err := c.CountMessage(ctx); err != nil {
		return reply.Reply{}, err
	}
	clean := func(text string) string {
		return redact.Text(strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")), c.Catalog.Secrets)
	}
	c.forwarded = clean(forwarded)
	for _, r := range references {
		c.references = append(c.references, Reference{clean(r.Text), clean(r.ID), clean(r.Email), clean(r.URL)})
	}
	answer, err := c.handleMessage(ctx, clean(text))
	// In a conversation, a value that will not do is simply asked for again.
	if asking, ok := reply.OfRefusal(err); ok && asking.Failure.Code == refusal.InvalidInput && len(asking.Missing) > 0 {
		asking.Status, asking.Failure, asking.Private = reply.NeedsInput, nil, false
		return asking, nil
	}
	return answer, err
}

// handleMessage deals with what is plain without routing, and routes the rest.
func (c *Conversation) handleMessage(ctx context.Context, text string) (reply.Reply, error) {
	k := c.Session.Current()
	c.unheard, c.controls = c.awaitsSecret(), controlsOf(&c.Catalog.Assistant)
	if k == nil || c.idle(k) { // An answer or a pick may be a name in any language.
		c.HearLanguage(text)
	}
	if c.forwarded != "" {
		return c.handleForward(ctx, k, text)
	}
	if answer, handled, err := c.runCommand(ctx, k, text); handled {
		return answer, err
	}
	if err := c.refuseToken(text); err != nil {
		return reply.Reply{}, err
	}
	if k != nil {
		if answer, handled, err := c.takeAnswer(ctx, k, text); handled {
			return answer, err
		}
	}
	latest, err := c.cardInQuestion(ctx, k)
	if err != nil {
		return reply.Reply{}, err
	}
	if tool := c.cards.ToolOf(latest); tool != nil {
		if typed := namedValues(tool, text); typed != nil {
			if err := refuseSensitive(tool, typed); err != nil {
				return reply.Reply{}, err
			}
			return c.editInWords(ctx, latest, nil, c.dereferenceAll(tool, typed))
		}
	}
	return c.route(ctx, c.HideSensitive(text), k, latest)
}

// cardInQuestion is the card that a message may be about: the latest, unless a task is under way.
func (c *Conversation) cardInQuestion(ctx context.Context, k *session.Task) (*card.Card, error) {
	if k != nil && !c.idle(k) {
		return nil, nil
	}
	return c.cards.Latest(ctx)
}

// route asks where a message leads, and goes there. latest is set when a card, and no task, is what is pending.
func (c *Conversation) route(ctx context.Context, text string, k *session.Task, latest *card.Card) (reply.Reply, error) {
	decision, err := c.Router.Route(ctx, c.routingInput(ctx, text, k, latest))
	c.Trace.Shortlist = decision.Shortlist
	if err != nil {
		return reply.Reply{}, c.modelFailure(ctx, err)
	}
	c.heard(c.withForward(text))
	decision.Args = c.mentionedValues(text, decision)
	decision.Args = c.forwardedValues(decision)
	if len(decision.Skipped) > 0 {
		c.Remark(messages.OneThingAtATime(messages.And(decision.Skipped...)))
	}
	if answer, handled, err := c.correctPick(ctx, text, decision, k, latest); handled {
		return answer, err
	}
	if typed := c.correctedValue(text, decision, latest); typed != nil {
		return c.editInWords(ctx, latest, nil, typed)
	}
	if latest != nil && !c.modelRoutes() && c.asksAboutCard(ctx, text, decision, latest) {
		return c.readOut(latest), nil
	}
	c.Remarks = append(c.Remarks, decision.Problems...)

	words := c.keptWords(text)
	sameTool := k != nil && !c.idle(k) && decision.Kind == route.Call && decision.Tool.Name == k.Tool
	another := sameTool && contradicts(decision.Args, k.Args)
	if another {
		c.Remark(messages.DroppedUnfinished(decision.Tool.Title))
	}
	switch {
	case decision.Kind == route.Amend && latest != nil:
		return c.editInWords(ctx, latest, decision.Args, nil)
	case decision.Kind == route.Amend || sameTool && !another && len(k.Missing) > 0:
		k = k.Copy()
		k.Later = visible.Cut(words+"\n"+k.Later, maxMessageChars)
		return c.supply(ctx, k, decision.Tool, values{valid: decision.Args})
	case decision.Kind == route.Choose:
		return c.pickChosen(ctx, k, text, decision.Option)
	case decision.Kind == route.Call:
		return c.start(ctx, decision.Tool, words, decision.Args)
	case decision.Kind == route.Ambiguous:
		return c.offerTools(words, decision.Close), nil
	case c.awaitedToken() != "":
		return reply.Reply{}, &refusal.Error{Code: refusal.InvalidInput, Message: messages.TokenAwaited(c.awaitedToken()), Connect: c.awaitedToken()}
	case k != nil && c.toolOf(k) != nil && !c.modelRoutes():
		if typed := c.newValue(k, c.toolOf(k), text, true); typed != nil {
			return c.supplyTyped(ctx, k, c.toolOf(k), typed)
		}
	}
	return c.answerWithoutTool(ctx, text, decision.Text, k, latest), nil
}

// routingInput is all that the routing model may know. It has no sensitive value and no private label.
func (c *Conversation) routingInput(ctx context.Context, text string, k *session.Task, latest *card.Card) route.Input {
	input := route.Input{
		Message: text, Allowed: c.Access.Offers(ctx, c.asker),
		History: c.Session.Messages(c.Catalog.Assistant.History), Now: c.Loaded.Now, Zone: c.LocalNow().Location(),
	}
	if c.modelRoutes() {
		input.Model, input.Message = c.Routing(limit.ModelCalls(c.Catalog)), c.withForward(text)
	}
	if latest != nil {
		if len(input.History) == 0 { // Providers want a conversation to begin with the person.
			input.History = []model.Message{{Role: model.User, Text: latest.Title}}
		}
		input.History = append(input.History, model.Message{Role: model.Assistant, Text: cardForModel(latest)})
	}
	for _, name := range c.Session.Recent {
		if tool := c.Catalog.ToolByName[name]; tool != nil {
			input.Recent = append(input.Recent, tool)
		}
	}
	for _, r := range c.Session.References {
		if !r.Private {
			input.Remembered = append(input.Remembered, r.Key+": "+r.Label)
		}
	}
	var pending route.Pending
	secret := false
	switch {
	case latest != nil:
		pending.Tool, pending.Args, pending.Card = c.cards.ToolOf(latest), latest.Operation.Shown(), true
		secret = withheld(latest)
	case k != nil:
		pending.Tool, pending.Args, pending.Missing = c.toolOf(k), k.Shown(), k.Missing
		secret = k.Origin.Event.ID != "" || k.Unheard
	}
	if secret {
		pending.Args = nil
	}
	if k != nil && k.Menu != nil {
		for _, option := range k.Menu.Options {
			pending.Options = append(pending.Options, route.Option{Label: option.Label, Facts: option.Facts})
		}
	}
	if tool := pending.Tool; tool != nil {
		sensitive := func(name string) bool { return slices.Contains(tool.Sensitive, name) }
		pending.Args, pending.Missing = maps.Clone(pending.Args), slices.DeleteFunc(slices.Clone(pending.Missing), sensitive)
		maps.DeleteFunc(pending.Args, func(name string, _ any) bool { return sensitive(name) })
	}
	if pending.Tool != nil || pending.Options != nil {
		input.Pending = &pending
	}
	return input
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

// start begins the tool that a message asked for.
func (c *Conversation) start(ctx context.Context, tool *catalog.Tool, words string, args jsonvalue.Object) (reply.Reply, error) {
	c.dropReplacedTasks(tool)
	interrupted := c.Session.Current()
	answer, err := c.supply(ctx, c.newTask(tool.Name, words), tool, values{valid: args})
	if err == nil && interrupted != nil && interrupted == c.Session.Current() {
		answer = answer.Then(reply.Text(messages.StillWaiting(c.toolOf(interrupted).Title)))
	}
	return answer, err
}

// answerWithoutTool leaves whatever is pending as it is.
func (c *Conversation) answerWithoutTool(ctx context.Context, text, modelsWords string, k *session.Task, latest *card.Card) reply.Reply {
	// The routing model saw the menu, so its answer to a side question is the better informed.
	if m := c.Presentation(); m != nil && !c.unheard && (modelsWords == "" || c.OwnPresenter && k == nil) {
		words, err := present.Reply(ctx, m, c.ForModel(c.withForward(text)), c.Access.OfferedTools(ctx, c.asker), cardForModel(latest))
		if err != nil {
			c.Trace.Warn(ctx, "a reply could not be worded", err)
		} else {
			modelsWords = words
		}
	}
	switch hasMenu := k != nil && k.Menu != nil; {
	case modelsWords != "":
		answer := reply.Reply{Status: reply.Replied, Private: hasMenu && k.Menu.Private}
		if !answer.Private {
			c.said(modelsWords)
		}
		answer = answer.Then(reply.Markdown(modelsWords))
		if latest != nil && withheld(latest) && c.isQuestion(text) {
			return answer.Then(c.readOut(latest).Parts...)
		}
		return answer
	case hasMenu && !k.Optional():
		return reply.OfMenu(k).After(messages.HowToPick)
	case c.says(text, messages.SayMore) || c.says(text, messages.SayExport):
		return reply.Say(reply.Replied, messages.NoListToGoOn)
	case latest != nil:
		return reply.Say(reply.Replied, messages.Sentences(messages.NothingMatches, c.howToCorrect(latest)))
	case k != nil && len(k.Doubted) > 0 && c.toolOf(k) != nil:
		return reply.Say(reply.Replied, messages.Sentences(messages.NothingMatches, reply.HowToGoOn(c.toolOf(k), k.Doubted)))
	}
	return Help(ctx, c.Turn, c.asker).After(messages.NothingMatches)
}

func (c *Conversation) modelFailure(ctx context.Context, err error) error {
	if refused, ok := refusal.As(err); ok {
		return refused
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	c.Trace.Warn(ctx, "the routing model failed", err)
	advice := messages.ModelTryLater
	if failed, ok := errors.AsType[*model.Error](err); ok {
		switch failed.Kind {
		case model.QuotaExhausted, model.Unauthorized, model.BadRequest:
			advice = messages.ModelCheckSettings
		case model.PromptTooLong, model.Truncated, model.Refused, model.Malformed:
			advice = messages.ModelRephrase
		}
	}
	return refusal.New(refusal.ModelError, messages.Sentences(messages.ModelFailed, advice))
}
