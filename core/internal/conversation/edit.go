package conversation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Edit changes the named card's values. It goes on in the card's own session, which only its requester may write to.
func Edit(ctx context.Context, cards *card.Manager, args map[string]any, typed map[string]string) (reply.Reply, error) {
	edit, err := beginEdit(ctx, cards, access.Fresh)
	if err != nil {
		return reply.Reply{}, err
	}
	if err := cards.CountMessage(ctx); err != nil {
		return reply.Reply{}, err
	}
	if err := cards.OpenSession(ctx, edit.Card); err != nil {
		return reply.Reply{}, err
	}
	requester := edit.Card.Requester
	cards.Session.ReadOnly = cards.Caller.Identity() != requester.Identity() || requester.Agent != ""
	c := &Conversation{Turn: cards.Turn, cards: cards, asker: cards.Member(requester)}
	return c.changeValues(ctx, edit, args, typed)
}

// EditForm is the named card's fields and their values, for someone who may edit it.
func EditForm(ctx context.Context, cards *card.Manager) (reply.Reply, error) {
	edit, err := beginEdit(ctx, cards, access.Cached)
	if err != nil {
		return reply.Reply{}, err
	}
	return WholeForm(edit.Tool, edit.Card.Operation.Args), nil
}

func beginEdit(ctx context.Context, cards *card.Manager, freshness access.Freshness) (*card.Edit, error) {
	pending, err := cards.Pressed(ctx, approval.Edit)
	if err != nil {
		return nil, err
	}
	return cards.BeginEdit(ctx, pending, approval.Edit, freshness)
}

// editInWords is Edit for the card that a message corrects.
func (c *Conversation) editInWords(ctx context.Context, pending *card.Card, args map[string]any, typed map[string]string) (reply.Reply, error) {
	edit, err := c.cards.BeginEdit(ctx, pending, approval.Edit, access.Fresh)
	if err != nil {
		return reply.Reply{}, err
	}
	return c.changeValues(ctx, edit, args, typed)
}

// repick undoes a card's last pick.
func (c *Conversation) repick(ctx context.Context, pending *card.Card) (reply.Reply, error) {
	edit, err := c.cards.BeginEdit(ctx, pending, approval.Repick, access.Fresh)
	if err != nil {
		return reply.Reply{}, err
	}
	op := pending.Operation.Clone()
	op.GoBack()
	return c.revise(ctx, edit, op)
}

func (c *Conversation) changeValues(ctx context.Context, edit *card.Edit, args map[string]any, typed map[string]string) (reply.Reply, error) {
	op := edit.Card.Operation.Clone()
	if err := merge(c.Turn, edit.Tool, op.Args, args, typed); err != nil {
		return reply.Reply{}, err
	}
	if edit.Changes(op.Args) {
		op.Unheard = op.Unheard || c.unheard
		return c.revise(ctx, edit, op)
	}
	why := messages.EditChangesNothing
	if op.CanGoBack() && edit.Card.IsRequester(c.Caller.Party) {
		why = messages.EditChangesNoValue
	}
	return c.cards.Show(edit.Card).After(why).Privately(), nil
}

// merge puts an edit's values into the held arguments. Null or a blank removes an optional one.
func merge(t *turn.Turn, tool *catalog.Tool, held jsonvalue.Object, args map[string]any, typed map[string]string) error {
	args, typed = maps.Clone(args), maps.Clone(typed)
	// A form comes back whole, and typing cannot say all that JSON can, so an untouched field is left alone.
	maps.DeleteFunc(typed, func(name, text string) bool {
		value, given := held[name]
		return given && sameTyping(text, tool.Asked.AsTyped(name, value))
	})
	for name, value := range args {
		if field, own := tool.Asked.Field(name); own && !field.Required && value == nil && len(tool.Asked.CheckSupplied(map[string]any{name: nil})) > 0 {
			delete(args, name)
			delete(held, name)
		}
	}
	given, err := readValues(t, tool, args, typed)
	if err != nil {
		return err
	}
	if len(given.problems) > 0 {
		return refusal.Values(given.problems)
	}
	maps.Copy(held, given.valid)
	for _, name := range given.blank {
		if field, _ := tool.Asked.Field(name); !field.Required && !slices.Contains(tool.Sensitive, name) {
			delete(held, name)
		}
	}
	return turn.CheckArgsSize(len(jsonvalue.Encode(held)))
}

func sameTyping(a, b string) bool {
	plain := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
	return plain(a) == plain(b)
}

// revise replaces a card with one for a changed operation. If that is refused, the card stands.
// If it needs a pick or a value first, the card ends now and its requester is asked.
func (c *Conversation) revise(ctx context.Context, edit *card.Edit, op flow.Operation) (reply.Reply, error) {
	k, err := edit.Task(ctx, op)
	if err != nil {
		return reply.Reply{}, err
	}
	step, err := c.resolve(ctx, k, edit.Tool, flow.World{Context: edit.Card.Context})
	if err != nil {
		return reply.Reply{}, err
	}
	switch next := step.(type) {
	case flow.Ready:
		replaced, err := edit.Replace(ctx, k, next.Values)
		if err == nil {
			c.said(fmt.Sprintf(historyReplaced, edit.Tool.Title))
			c.rememberUse(k, next, flow.Private(edit.Tool))
			c.tellAssumed(k, replaced)
		}
		var needsPick bool
		if step, needsPick = flow.AsOffer(err); !needsPick {
			return replaced, err
		}
	case flow.Stop:
		return reply.Reply{}, next.Refusal()
	case flow.Ask:
		if len(next.Problems) > 0 {
			return reply.Reply{}, refusal.Values(next.Problems)
		}
	}
	if c.Session.ReadOnly {
		return reply.Reply{}, refusal.New(refusal.InvalidInput, messages.EditNeedsRequester(edit.Card.Requester.DisplayName()))
	}
	if err := edit.Close(ctx); err != nil {
		return reply.Reply{}, err
	}
	c.dropReplacedTasks(edit.Tool)
	return c.takeStep(ctx, k, edit.Tool, step)
}
