// Package conversation takes a person from their first words to a result or a card: it routes
// messages, asks for values, offers menus and shows reads. No message approves anything, and
// valid values are kept whatever else goes wrong. A write goes no further than package card.
//
//	chat.go, commands.go, typed.go  a message
//	forward.go, references.go       someone else's message in it, and its mentions and links
//	words.go, named.go, correct.go  what its words mean, which option they name, and which pick they correct
//	secrets.go, aboutcard.go        what a model may not hear, and a question about a card
//	operation.go                    a task, step by step
//	forms.go, menus.go, values.go   asking, and reading the answers
//	read.go, pages.go, edit.go, undo.go, events.go, history.go, tools.go
package conversation

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Conversation is one turn's work in a session.
type Conversation struct {
	*turn.Turn
	// controls are set for a message.
	controls
	cards *card.Manager
	// asker is whose access and token its tools use. It is the caller, but for an edit of someone else's card.
	asker access.Member
	// unheard means that the turn's message may hold a secret, so that no model gets any of it.
	unheard bool
	// forwarded and references came with the turn's message.
	forwarded  string
	references []Reference
	// named are the fields that the turn has given to a task.
	named []string
}

// Enter makes sure that the loaded session is the caller's and holds the prompt, if one is named, and gives it the host's context.
func Enter(ctx context.Context, cards *card.Manager, prompt string) (*Conversation, error) {
	c := &Conversation{Turn: cards.Turn, cards: cards, asker: cards.Caller}
	if c.Session.ID != c.OwnSession {
		if err := c.checkAsked(); err != nil {
			c.Session.ReadOnly = true
			return nil, err
		}
		c.asker.Party = c.Session.Party
		c.ReplyWhereAsked(c.asker.Party)
	}
	if err := cards.AdoptContext(ctx); err != nil {
		return nil, err
	}
	if prompt != "" && !c.Session.Knows(prompt) {
		return nil, promptOver()
	}
	return c, nil
}

// checkAsked is for a session that was found by a prompt's id. Only its own person may go on with it, and not from another conversation.
func (c *Conversation) checkAsked() error {
	switch asked := c.Session.Party; {
	case asked.User == "":
		return promptOver()
	case asked.Identity() != c.Caller.Identity() || asked.Agent != c.Caller.Agent:
		return refusal.New(refusal.Forbidden, messages.OnlyAskedAnswers(asked.DisplayName()))
	case c.Caller.Channel != "":
		return refusal.New(refusal.NotFound, messages.AskedSomewhereElse)
	}
	return nil
}

func promptOver() error { return refusal.New(refusal.Stale, messages.PromptOver) }

// Admit refuses someone who may not use the bot here.
func (c *Conversation) Admit(ctx context.Context) error {
	return c.Access.MayUseBot(ctx, c.asker, access.Cached)
}

// Cancel drops the task behind a prompt. Where none is named and none is waiting, it withdraws the latest card.
// Either way, what was picked is forgotten.
func (c *Conversation) Cancel(ctx context.Context, prompt string) (reply.Reply, error) {
	k := c.Session.Task(prompt)
	if k == nil && prompt != "" {
		return reply.Reply{}, promptOver()
	}
	c.Session.ForgetPicks()
	if k == nil || prompt == "" && c.idle(k) {
		latest, err := c.cards.LatestUnsent(ctx)
		if err != nil {
			return reply.Reply{}, err
		}
		if latest != nil {
			c.said(historyWithdrawn)
			withdrawn, err := c.cards.Withdraw(ctx, latest)
			return withdrawn.After(messages.CancelledTool(latest.Title)), err
		}
	}
	if k == nil {
		return reply.Say(reply.Replied, messages.NothingToCancel), nil
	}
	c.Session.Finish(k)
	c.said(historyCancelled)
	cancelled := messages.Cancelled
	if tool := c.toolOf(k); tool != nil {
		cancelled = messages.CancelledTool(tool.Title)
	}
	return reply.Say(reply.Cancelled, messages.Sentences(cancelled, messages.NothingSent)), nil
}

// Connected goes on with the operation that was waiting for a token for the API, if there is one.
func (c *Conversation) Connected(ctx context.Context, api string) (reply.Reply, error) {
	c.Session.Facts.Drop()
	if k := c.Session.Current(); k != nil && k.Connect == api && c.Admit(ctx) == nil {
		c.Remark(messages.Connected(api))
		return c.advance(ctx, k.Copy())
	}
	return reply.Say(reply.Completed, messages.Connected(api)).Privately(), nil
}

// toolOf is nil for a menu of tools, and for a tool that is no longer configured.
func (c *Conversation) toolOf(k *session.Task) *catalog.Tool { return c.Catalog.ToolByName[k.Tool] }

// startable is a task's tool, if its person may still use it. An undo's or a hook's need not be one that people can ask for.
func (c *Conversation) startable(ctx context.Context, k *session.Task) (*catalog.Tool, error) {
	if tool := c.toolOf(k); tool != nil && (k.Origin.Undoes != "" || k.Origin.Event.ID != "") {
		return tool, c.Access.MayUseTool(ctx, c.asker, tool, access.Cached)
	}
	return c.Access.Startable(ctx, c.asker, k.Tool)
}

// idle is a task that asks nothing of its person: results on offer, or a read that failed.
func (c *Conversation) idle(k *session.Task) bool {
	tool := c.toolOf(k)
	return k.Optional() || tool != nil && tool.Effect == catalog.Read && !k.Asks() && k.Connect == ""
}
