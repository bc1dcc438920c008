package adapters

import (
	"context"

	"github.com/countersign-bot/countersign/internal/messages"
)

// howToType says how a typed answer can reach the bot. It is zero where any message would.
func (o *outbox) howToType(to Event, private bool) messages.Message {
	switch {
	case o.hears == "", to.Direct, o.hears == HearsThreads && to.Place.Thread != "":
		return messages.Message{}
	case o.hears == HearsReplies && !private:
		return messages.ChatTypeInReply
	case o.command != "":
		return messages.ChatTypeInCommand(o.command)
	}
	return messages.ChatTypeWithMention
}

// followThread hears the answer of someone who is asked in a thread where they have only pressed a button.
func (o *outbox) followThread(ctx context.Context, to Event, a answer) error {
	if a.prompt == "" || to.Kind == EventMessage || to.Place.Thread == "" {
		return nil
	}
	return o.notes.save(ctx, o.notes.threadKey(to), true)
}
