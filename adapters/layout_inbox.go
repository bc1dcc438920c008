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
	// more means that the list which it is part of goes on, and whole that it has all of that list so far.
	more, whole bool
}

// sections sorts a page of an inbox, with what is most urgent first.
func sections(inbox core.Inbox) []section {
	alarms, waiting := section{title: messages.InboxAlarms}, section{title: messages.InboxWaiting}
	granted, scheduled, asked := section{title: messages.InboxGranted}, section{title: messages.InboxScheduled}, section{title: messages.InboxAsked}
	for i, c := range slices.Concat(inbox.Waiting, inbox.Asked) {
		s := &asked
		switch {
		case c.Alarm != "":
			s = &alarms
		case i < len(inbox.Waiting):
			s = &waiting
		case !c.EndsAt.IsZero():
			s = &granted
		case c.State == core.StateScheduled:
			s = &scheduled
		}
		s.confirmations, s.more = append(s.confirmations, c), inbox.MoreWaiting || inbox.MoreAsked && s != &waiting
	}
	waiting.whole, asked.whole = len(waiting.confirmations) == len(inbox.Waiting), len(asked.confirmations) == len(inbox.Asked)
	return slices.DeleteFunc([]section{alarms, waiting, granted, scheduled, asked}, func(s section) bool { return len(s.confirmations) == 0 })
}

// heading counts a section only as far as that is known.
func (s section) heading() messages.Message {
	switch {
	case !s.more:
		return messages.InboxHeading(s.title, len(s.confirmations))
	case s.whole:
		return messages.InboxHeadingOfMany(s.title, len(s.confirmations))
	}
	return s.title
}

// standing is what a list says of a card after its summary.
func (l layout) standing(c *core.Confirmation) []Span {
	label, _ := stateLabel(c)
	words, at := display.Standing(c, slot)
	switch {
	case words.IsZero():
		return []Span{l.span(label)}
	case c.Alarm != "" || c.State == core.StateScheduled || c.State == core.StateSucceeded: // Its section's title says the rest.
		return l.withTime(words, at)
	}
	return append([]Span{l.span(label), separator}, l.withTime(words, at)...)
}

// listedAtOnce is how many requests fit a message of [layout.pending].
func (l layout) listedAtOnce() int { return max(min(l.limits.Options, l.limits.Message/listedLine), 1) }

// pending lists a page of an inbox, with a menu that opens each card.
func (l layout) pending(inbox core.Inbox) Message {
	var blocks []Block
	var options []core.Option
	for _, s := range sections(inbox) {
		list := Block{Kind: BlockParagraph, Spans: []Span{l.bold(s.title)}}
		for _, c := range s.confirmations {
			summary := fmt.Sprintf("%d. %s", len(options)+1, units.Line(visibleText(cmp.Or(c.Summary, c.Title)), 120))
			list.addLine(append([]Span{{Text: summary}, separator, {Text: nameOf(c.RequestedBy)}, separator}, l.standing(&c)...)...)
			options = append(options, core.Option{ID: c.ID, Label: summary})
		}
		blocks = append(blocks, list)
	}
	if len(options) == 0 {
		return l.message(l.sentence(messages.InboxEmpty))
	}
	var buttons []Button
	if inbox.Cursor != "" {
		blocks = append(blocks, l.sentenceBlock(BlockNote, messages.InboxGoesOn))
		buttons = []Button{l.button(control.ID{Verb: control.MoreListed, Target: inbox.Cursor}, messages.ButtonMore, "")}
	}
	message := l.message(blocks...)
	message.Buttons, message.Menu = buttons, &Menu{
		ID:          control.ID{Verb: control.OpenListed, Target: "inbox"}.String(),
		Placeholder: l.label(l.say(messages.InboxOpen)),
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
		add(l.message(textBlock(BlockHeading, units.Line(l.say(s.heading()), headingLimit))))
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
		return []Message{l.message(l.sentence(messages.InboxEmpty))}
	default:
		return page
	}
	return append(page, l.message(l.sentenceBlock(BlockNote, messages.Sentences(rest, messages.InboxSeeAll))))
}
