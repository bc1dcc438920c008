package conversation

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/inboxcursor"
	"github.com/countersign-bot/countersign/internal/messages"
)

// runCommand handles a message that means the same with or without a model, unless it makes no sense now and may be an ordinary word.
func (c *Conversation) runCommand(ctx context.Context, k *session.Task, text string) (answer reply.Reply, handled bool, err error) {
	asking := k != nil && len(k.Missing) > 0
	switch {
	case c.says(text, messages.SayCancel):
		answer, err = c.Cancel(ctx, "")
	case c.says(text, messages.SayHelp) || bareWords(text) == "":
		answer = Help(ctx, c.Turn, c.asker)
	case c.says(text, messages.SayBack) && (!asking || k.CanGoBack()):
		answer, err = c.Back(ctx, "")
	case c.says(text, messages.SayAgain) && k != nil && !k.Asks():
		answer, err = c.advance(ctx, k.Copy())
	case c.says(text, messages.SaySkip) && asking:
		skipping := k.Copy()
		delete(skipping.Args, k.Missing[0])
		answer, err = c.advance(ctx, skipping)
	case c.says(text, messages.SayVerdict) && !asking:
		pending, err := c.cards.Pending(ctx)
		if err != nil || len(pending) == 0 {
			return reply.Reply{}, err != nil, err
		}
		answer, err = c.cards.ShowAgain(ctx, pending[0])
		return answer.After(messages.TypingDecidesNothing), true, err
	default:
		return c.runAside(ctx, k, text)
	}
	return answer, true, err
}

// runAside handles the commands that leave a task alone. They give way to a value or a label that is the same word.
func (c *Conversation) runAside(ctx context.Context, k *session.Task, text string) (answer reply.Reply, handled bool, err error) {
	var run func() (reply.Reply, error)
	switch hasList := c.Session.Result != nil; {
	case c.says(text, messages.SayThanks):
		run = func() (reply.Reply, error) { return reply.Say(reply.Replied, messages.YouAreWelcome), nil }
	case c.says(text, messages.SayPending):
		run = func() (reply.Reply, error) { return c.listPending(ctx) }
	case c.says(text, messages.SayMore) && hasList:
		run = func() (reply.Reply, error) { return c.More(ctx, "") }
	case c.says(text, messages.SayExport) && hasList:
		run = func() (reply.Reply, error) { return c.Export(ctx, "") }
	}
	if run == nil || k != nil && c.couldAnswer(k, text) {
		return reply.Reply{}, false, nil
	}
	answer, err = run()
	return answer, true, err
}

func (c *Conversation) couldAnswer(k *session.Task, text string) bool {
	if tool := c.toolOf(k); tool != nil && len(k.Missing) > 0 {
		_, problem := tool.Asked.ReadTyped(k.Missing[0], text, c.LocalNow())
		return problem == nil
	}
	return isLabel(k, text)
}

// listPending is the first page of the caller's inbox, in words.
func (c *Conversation) listPending(ctx context.Context) (reply.Reply, error) {
	waiting, err := c.cards.Waiting(ctx, "")
	if err != nil {
		return reply.Reply{}, err
	}
	asked, err := c.cards.Open(ctx, "")
	if err != nil {
		return reply.Reply{}, err
	}
	section := func(name messages.Message, records []approval.Record, next string) messages.Message {
		lines := []messages.Message{messages.InboxHeading(name, len(records))}
		if len(records) == 0 {
			return messages.Message{}
		} else if next != inboxcursor.End {
			lines[0] = messages.InboxHeadingOfMany(name, len(records))
		}
		for _, r := range records {
			lines = append(lines, messages.InboxLine(r.Summary))
		}
		return messages.Lines(lines...)
	}
	listed := reply.Say(reply.Replied, section(messages.InboxWaiting, waiting.Records, waiting.Next), section(messages.InboxAsked, asked.Records, asked.Next))
	if listed.Silent() {
		listed = reply.Say(reply.Replied, messages.InboxEmpty)
	}
	return listed.Privately(), nil
}
