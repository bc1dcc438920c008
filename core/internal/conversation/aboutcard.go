package conversation

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// withheld reports whether no model may read a card. Anyone who can cause an event may have written its values, and an undo may repeat them.
func withheld(c *card.Card) bool {
	return c.Origin.Event.ID != "" || c.Origin.Undoes != "" || c.Operation.Unheard
}

// cardForModel is what a model is told of the pending card, which may be nil.
func cardForModel(c *card.Card) string {
	if c == nil {
		return ""
	}
	waits := fmt.Sprintf(historyWaiting, c.Title)
	if withheld(c) {
		return waits
	}
	return waits + " " + fmt.Sprintf(historyCardSays, reply.Contents(c.Record))
}

// asksAboutCard tells, with no model, a question about the pending card from one that a tool answers.
func (c *Conversation) asksAboutCard(ctx context.Context, text string, decision route.Decision, pending *card.Card) bool {
	if !c.isQuestion(text) || len(decision.Args) > 0 {
		return false
	}
	tool := decision.Tool
	if decision.Kind == route.NoTool || tool != nil && tool.Name == pending.Tool {
		return true
	}
	if tool != nil && tool.Effect != catalog.Read || c.namesARead(ctx, text) {
		return false
	}
	words := retrieve.Words(text)
	for _, detail := range pending.Details {
		if name := retrieve.Words(detail.Name); len(name) == 1 && slices.Contains(words, name[0]) && c.holds(text, messages.SayThat) {
			return true
		}
	}
	// A read that can answer at once is the better answer.
	return c.holds(text, messages.SayThat) && (tool == nil || len(tool.Asked.Missing(tool.Asked.WithDefaults(map[string]any{}))) > 0)
}

// readOut answers any question about a card with all that it says.
func (c *Conversation) readOut(pending *card.Card) reply.Reply {
	contents := messages.Lines(messages.CardSays, reply.Contents(pending.Record), messages.CardExpiresAt(messages.Text(reply.Time(pending.ExpiresAt))))
	return reply.Say(reply.Replied, contents, c.howToCorrect(pending))
}

func (c *Conversation) howToCorrect(pending *card.Card) messages.Message {
	how := messages.PendingCardWaits
	if tool := c.cards.ToolOf(pending); tool != nil && pending.Editable && len(tool.Offered.Fields()) > 0 {
		how = messages.HowToChangeCard(tool.Offered.Fields()[0].Title)
	}
	if pending.Operation.CanGoBack() {
		return messages.Sentences(how, messages.HowToChangePick)
	}
	return how
}
