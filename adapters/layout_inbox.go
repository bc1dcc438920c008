package adapters

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/display"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	// listedLine is the room for one request in a list.
	listedLine = 200
	// homeCardBlocks is enough for every part of a card that is not unusually long.
	homeCardBlocks = 8
	// homeOverhead is what a page spends on each message, beyond its blocks.
	homeOverhead = 2
)

type section struct {
	title         messages.Message
	confirmations []core.Confirmation
}

// sections lists each confirmation once: one's own request that one can approve is waiting.
func sections(inbox core.Inbox) []section {
	all := []section{{messages.InboxWaiting, inbox.Waiting}, {messages.InboxAsked, display.OnlyAsked(inbox)}}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.confirmations) == 0 })
}

// pending lists one page of an inbox, with a menu that opens each card.
func (l layout) pending(inbox core.Inbox, page int) Message {
	size := min(l.limits.Options, l.limits.Message/listedLine)
	var blocks []Block
	var options []core.Option
	count := 0
	for _, s := range sections(inbox) {
		list := Block{Kind: BlockParagraph, Spans: []Span{bold(s.title)}}
		for _, c := range s.confirmations {
			if count++; (count-1)/size != page {
				continue
			}
			summary := fmt.Sprintf("%d. %s", count, units.Line(visibleText(cmp.Or(c.Summary, c.Title)), 120))
			label, _ := stateLabel(&c)
			list.addLine(Span{Text: summary + " · " + nameOf(c.RequestedBy) + " · "}, span(label))
			options = append(options, core.Option{ID: c.ID, Label: summary})
		}
		if len(list.Spans) > 1 {
			blocks = append(blocks, list)
		}
	}
	switch {
	case count == 0:
		return l.message(sentence(messages.InboxEmpty))
	case len(options) == 0:
		return l.pending(inbox, (count-1)/size) // The list has shrunk since its last page was shown.
	}
	message := l.message(blocks...)
	message.Menu = &Menu{
		ID:          control.ID{Verb: control.OpenListed, Target: "inbox"}.String(),
		Placeholder: l.label(messages.InboxOpen.String()),
		Options:     l.options(options),
	}
	if count > (page+1)*size {
		message.Buttons = []Button{button(control.ID{Verb: control.MoreListed, Target: "inbox", Page: page + 1}, messages.ButtonMore, "")}
	}
	return message
}

// home is an inbox as cards, as many as the page holds.
func (l layout) home(inbox core.Inbox) []Message {
	var page []Message
	// One message is kept for saying what was left out.
	left, omitted := l.limits.Home-1-homeOverhead, 0
	add := func(message Message) bool {
		if left -= len(message.Blocks) + homeOverhead; left >= 0 {
			page = append(page, message)
		}
		return left >= 0
	}
	for _, s := range sections(inbox) {
		add(l.message(sentenceBlock(BlockHeading, messages.InboxHeading(s.title, len(s.confirmations)))))
		for i := range s.confirmations {
			if left < 0 || !add(l.cardIn(homeCardBlocks, &s.confirmations[i], false)) {
				omitted++
			}
		}
	}
	if omitted > 0 {
		return append(page, l.message(sentenceBlock(BlockNote, messages.InboxMore(omitted))))
	}
	if len(page) == 0 {
		return []Message{l.message(sentence(messages.InboxEmpty))}
	}
	return page
}
