package core

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/conversation"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Chat handles a message: a request, an answer, a pick, a correction or a side
// question. No message approves anything.
func (e *Engine) Chat(ctx context.Context, r ChatRequest) (Result, error) {
	asked := callOf("chat", r.Caller, r.Text)
	if r.Forwarded != "" || len(r.References) > 0 { // Without them, its digest is as in stored receipts.
		asked = callOf("chat", r.Caller, r.Text, r.Forwarded, r.References)
	}
	references := make([]conversation.Reference, len(r.References))
	for i, reference := range r.References {
		references[i] = conversation.Reference(reference)
	}
	return e.converse(ctx, asked, "", func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.Chat(ctx, r.Text, r.Forwarded, references)
	})
}

// Invoke starts a tool by its name. Valid values are kept even when others are refused.
func (e *Engine) Invoke(ctx context.Context, r InvokeRequest) (Result, error) {
	return e.converse(ctx, callOf("invoke", r.Caller, r.Tool, r.Args, r.Typed, r.Picks), "", func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.Invoke(ctx, r.Tool, r.Args, r.Typed, r.Picks)
	})
}

// Answer gives values to the operation in progress: missing ones, or corrections.
func (e *Engine) Answer(ctx context.Context, r AnswerRequest) (Result, error) {
	return e.converse(ctx, callOf("answer", r.Caller, r.Form, r.Args, r.Typed), r.Form, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.Answer(ctx, r.Form, r.Args, r.Typed)
	})
}

// Select picks an option of a menu.
func (e *Engine) Select(ctx context.Context, r SelectRequest) (Result, error) {
	return e.SelectMany(ctx, SelectManyRequest{r.Caller, r.Selection, []string{r.Option}})
}

// SelectMany picks several options of a menu that takes several.
func (e *Engine) SelectMany(ctx context.Context, r SelectManyRequest) (Result, error) {
	return e.converse(ctx, callOf("select", r.Caller, r.Selection, r.Options), r.Selection, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.Select(ctx, r.Selection, r.Options)
	})
}

// Search replaces a menu with one that is narrowed to a query. If nothing matches, the menu stays.
func (e *Engine) Search(ctx context.Context, r SearchRequest) (Result, error) {
	return e.converse(ctx, callOf("search", r.Caller, r.Selection, r.Query), r.Selection, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.Search(ctx, r.Selection, r.Query)
	})
}

// Back undoes the last pick that had an alternative, and offers its menu again:
// in the operation in progress, or else in the last read or the latest card, if that is pending.
func (e *Engine) Back(ctx context.Context, r PromptRequest) (Result, error) {
	return e.converse(ctx, callOf("back", r.Caller, r.ID), r.ID, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.Back(ctx, r.ID)
	})
}

// Prompt returns a form or a menu again. It changes nothing and calls no model or API.
func (e *Engine) Prompt(ctx context.Context, r PromptRequest) (Result, error) {
	return e.runWithoutReceipt(ctx, "prompt", r.Caller, sessionQuery(r.Caller, r.ID), entering(r.ID, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.Prompt(ctx, r.ID)
	}))
}

// More shows the next page of the [List] that r.ID names or, with no ID, of the session's latest.
func (e *Engine) More(ctx context.Context, r PromptRequest) (Result, error) {
	return e.converse(ctx, callOf("more", r.Caller, r.ID), r.ID, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.More(ctx, r.ID)
	})
}

// Export gives the whole of a list as a CSV [File]. r.ID is as for [Engine.More].
func (e *Engine) Export(ctx context.Context, r PromptRequest) (Result, error) {
	return e.converse(ctx, callOf("export", r.Caller, r.ID), r.ID, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		return c.Export(ctx, r.ID)
	})
}

// Clear forgets the history, picks, facts and unfinished requests of the caller's session. Its pending cards stay.
func (e *Engine) Clear(ctx context.Context, caller Caller) (Result, error) {
	return e.run(ctx, callOf("clear", caller), sessionQuery(caller, ""), entering("", func(_ context.Context, c *conversation.Conversation) (reply.Reply, error) {
		c.Session.Clear()
		return reply.Say(reply.Completed, messages.SessionCleared), nil
	}))
}

// talk is work in the caller's conversation.
type talk func(context.Context, *conversation.Conversation) (reply.Reply, error)

// converse runs a call that continues the conversation of someone who may use the bot.
func (e *Engine) converse(ctx context.Context, asked call, prompt string, do talk) (Result, error) {
	return e.run(ctx, asked, sessionQuery(asked.caller, prompt), entering(prompt, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		if err := c.Admit(ctx); err != nil {
			return reply.Reply{}, err
		}
		return do(ctx, c)
	}))
}

func entering(prompt string, do talk) work {
	return func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		c, err := conversation.Enter(ctx, t, prompt)
		if err != nil {
			return reply.Reply{}, err
		}
		return do(ctx, c)
	}
}

// sessionQuery loads the caller's session or, for a prompt, the session that asked it.
func sessionQuery(caller Caller, prompt string) state.Query {
	if asked, ok := session.OfPrompt(prompt); ok {
		return state.Query{Session: asked}
	}
	return state.Query{Session: sessionOf(caller)}
}
