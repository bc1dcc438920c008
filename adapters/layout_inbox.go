package adapters

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	// listedLine is the room for one request in a list.
	listedLine = 200
	// homeCards is how many are read for a home page, which counts those that it has no room for.
	homeCards = 50
	// homeCardBlocks is enough for every part of a card that is not unusually long.
	homeCardBlocks = 8
	// homeOverhead is what a page spends on each message, beyond its blocks.
	homeOverhead = 2
)

type section struct {
	title         messages.Message
	confirmations []core.Confirmation
	more          bool
}

func sections(inbox core.Inbox) []section {
	all := []section{{messages.InboxWaiting, inbox.Waiting, inbox.MoreWaiting}, {messages.InboxAsked, inbox.Asked, inbox.MoreAsked}}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.confirmations) == 0 })
}

// listedAtOnce is how many requests fit a message of [layout.pending].
func (l layout) listedAtOnce() int { return max(min(l.limits.Options, l.limits.Message/listedLine), 1) }

// pending lists a page of an inbox, with a menu that opens each card.
func (l layout) pending(inbox core.Inbox) Message {
	var blocks []Block
	var options []core.Option
	for _, s := range sections(inbox) {
		list := Block{Kind: BlockParagraph, Spans: []Span{bold(s.title)}}
		for _, c := range s.confirmations {
			summary := fmt.Sprintf("%d. %s", len(options)+1, units.Line(visibleText(cmp.Or(c.Summary, c.Title)), 120))
			label, _ := stateLabel(&c)
			list.addLine(Span{Text: summary + " · " + nameOf(c.RequestedBy) + " · "}, span(label))
			options = append(options, core.Option{ID: c.ID, Label: summary})
		}
		blocks = append(blocks, list)
	}
	if len(options) == 0 {
		return l.message(sentence(messages.InboxEmpty))
	}
	var buttons []Button
	if inbox.Cursor != "" {
		blocks = append(blocks, sentenceBlock(BlockNote, messages.InboxGoesOn))
		buttons = []Button{button(control.ID{Verb: control.MoreListed, Target: inbox.Cursor}, messages.ButtonMore, "")}
	}
	message := l.message(blocks...)
	message.Buttons, message.Menu = buttons, &Menu{
		ID:          control.ID{Verb: control.OpenListed, Target: "inbox"}.String(),
		Placeholder: l.label(messages.InboxOpen.String()),
		Options:     l.options(options),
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
		heading := messages.InboxHeading
		if s.more {
			heading = messages.InboxHeadingOfMany
		}
		add(l.message(sentenceBlock(BlockHeading, heading(s.title, len(s.confirmations)))))
		for i := range s.confirmations {
			if left < 0 || !add(l.cardIn(homeCardBlocks, &s.confirmations[i], false)) {
				omitted++
			}
		}
	}
	var rest messages.Message
	switch {
	case inbox.Cursor != "":
		rest = messages.InboxMoreUncounted
	case omitted > 0:
		rest = messages.InboxMore(omitted)
	case len(page) == 0:
		return []Message{l.message(sentence(messages.InboxEmpty))}
	default:
		return page
	}
	return append(page, l.message(sentenceBlock(BlockNote, messages.Sentences(rest, messages.InboxSeeAll))))
}
