package adapters

import (
	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// event quotes a hook's text under the hook's name, so that it cannot pass for the bot's own words.
func (l layout) event(e *core.Event) Message {
	text := visibleText(e.Text)
	message := l.message(l.sentenceBlock(BlockNote, messages.ChatFromHook(e.Hook)), textBlock(BlockQuote, text))
	message.Summary = l.summary(l.say(messages.ChatEventNotification(e.Hook, text)))
	for _, offer := range e.Offers {
		message.Buttons = append(message.Buttons, l.button(control.ID{Verb: control.Offer, Target: offer.ID}, messages.Text(visibleText(offer.Label)), ""))
	}
	return message
}
