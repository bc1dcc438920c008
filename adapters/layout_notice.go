package adapters

import (
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/internal/inboxcursor"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// noticeLimit leaves room for the mentions. The card has the rest.
const noticeLimit, foldedLineLimit = 500, 100

func (l layout) notice(notice state.Notice, card state.ConfirmationID) Message {
	message := l.mentioning(notice.To, l.shorten(paragraph(visibleText(l.say(notice.Says))), noticeLimit))
	if notice.Asks {
		message.Buttons = []Button{l.button(control.ID{Verb: control.Show, Target: string(card)}, messages.ButtonShowCard, "")}
	}
	return message
}

// folded stands for the notices about several cards.
func (l layout) folded(notice state.Notice, count int, lines []messages.Message) Message {
	heading, list := messages.MoreHaveNews(count), Block{Kind: BlockQuote}
	if notice.Asks {
		heading = messages.MoreWaitForYou(count)
	}
	for _, line := range lines {
		first, _, _ := strings.Cut(visibleText(l.say(line)), "\n")
		list.addLine(Span{Text: units.Line(first, foldedLineLimit)})
	}
	message := l.mentioning(notice.To, l.sentence(heading), l.shorten(list, 2*noticeLimit))
	if notice.Asks {
		message.Buttons = []Button{l.button(control.ID{Verb: control.MoreListed, Target: inboxcursor.Cursor{}.String()}, messages.ButtonShowAll, "")}
	}
	return message
}

// mentioning names the recipients in words where the platform has no mentions.
func (l layout) mentioning(recipients []state.Recipient, blocks ...Block) Message {
	if !l.limits.Mentions && len(recipients) > 0 {
		return l.message(append(blocks, l.sentenceBlock(BlockNote, messages.ChatFor(l.say(messages.And(namesOf(recipients)...)))))...)
	}
	message := l.message(blocks...)
	for _, to := range recipients {
		message.Mentions = append(message.Mentions, Mention{ID: to.ID, Group: to.Group})
	}
	return message
}

func namesOf(recipients []state.Recipient) (names []messages.Message) {
	for _, to := range recipients {
		names = append(names, messages.Text(visibleText(to.Name)))
	}
	return names
}
