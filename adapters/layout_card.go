package adapters

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/display"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// card is the message that the engine keeps up to date.
func (l layout) card(c *core.Confirmation) Message { return l.cardIn(l.limits.Blocks, c, false) }

// snapshot is a card that changes only when one of its own buttons is pressed.
func (l layout) snapshot(c *core.Confirmation) Message { return l.cardIn(l.limits.Blocks, c, true) }

// cardIn gives the alarm, the state and the people their room first, so that a long request never hides them.
func (l layout) cardIn(blocks int, c *core.Confirmation, snapshot bool) Message {
	l = l.in(c.Language)
	space, foot := room{l.limits.Card, blocks}, l.foot(c)
	var content, rest []Block
	shortened := !mayFit(space, c.Steps)
	if !shortened {
		content, rest = l.fill(space, append(l.proposalBlocks(c), foot...))
		shortened = len(rest) > 0
	}
	if shortened {
		for i := range foot {
			foot[i] = l.shorten(foot[i], l.limits.Card/2/len(foot))
		}
		if space = l.after(space, foot...); len(c.Steps) > 0 {
			content = l.shortPlan(space, c)
		} else {
			content = l.within(space, l.proposalBlocks(c), l.sentenceBlock(BlockNote, messages.CardShortened(messages.ButtonFullRequest)))
		}
		content = append(content, foot...)
	}
	label, tone := stateLabel(c)
	card := l.finished(l.say(messages.CardNotification(label, visibleText(cmp.Or(c.Summary, c.Title)))), content)
	card.Tone, card.Buttons = tone, l.cardButtons(c, shortened, snapshot)
	return card
}

// wholeCard is everything on a card, in as many messages as it needs, up to most.
func (l layout) wholeCard(c *core.Confirmation, most int) []Message {
	l = l.in(c.Language)
	return l.splitUpTo(most, append(l.proposalBlocks(c), l.foot(c)...))
}

func (l layout) foot(c *core.Confirmation) []Block {
	foot := []Block{l.status(c), l.people(c)}
	if alarm := textBlock(BlockQuote, visibleText(c.Alarm)); !alarm.blank() {
		foot = slices.Insert(foot, 1, alarm)
	}
	return foot
}

// proposalBlocks are what a card is about, with every request in full.
func (l layout) proposalBlocks(c *core.Confirmation) []Block {
	blocks := l.openingBlocks(c)
	switch {
	case c.Gate:
		return append(blocks, l.sentenceBlock(BlockNote, messages.ChatGate))
	case len(c.Steps) > 0:
		return append(blocks, l.stepBlocks(c)...)
	}
	if blocks = append(blocks, requestBlock(c.Request)); c.Undo != nil {
		about := l.undoOpening(c.Undo)
		if c.Alarm == "" { // An alarm has the note.
			l.addNote(&about, c.Undo.Note)
		}
		blocks = append(blocks, about, requestBlock(c.Undo.Request))
	}
	return blocks
}

// openingBlocks come before the requests.
func (l layout) openingBlocks(c *core.Confirmation) []Block {
	title, summary := visibleText(cmp.Or(c.Title, c.Tool)), visibleText(c.Summary)
	if summary == title {
		summary = ""
	}
	if c.Undoes != "" {
		title = l.say(messages.CardUndoes(title))
	}
	if c.Destructive {
		title = l.say(messages.CardDestructive(title))
	}
	notices, details := Block{Kind: BlockQuote}, Block{Kind: BlockParagraph}
	for _, notice := range c.Notices {
		notices.addLine(Span{Text: visibleText(notice)})
	}
	details.addDetails(slices.Concat(c.Details, c.ArgumentLines))
	return []Block{textBlock(BlockHeading, units.Line(title, headingLimit)), paragraph(summary), notices, details}
}

const indent = "    "

// indented keeps a value's second line from passing for another field or step.
func indented(value string) string { return strings.ReplaceAll(visibleText(value), "\n", "\n"+indent) }

func (b *Block) addDetails(details []core.Detail) {
	for _, detail := range details {
		b.addLine(Span{Text: visibleText(detail.Name) + ":", Bold: true}, Span{Text: " " + indented(detail.Value)})
	}
}

func requestBlock(request core.Request) Block {
	return textBlock(BlockCode, visibleText(display.Request(request, "\n\n")))
}

// stateLabel never lets a card with an alarm pass for one that is done.
func stateLabel(c *core.Confirmation) (messages.Message, Tone) {
	label, tone := plainState(c)
	if c.Alarm != "" {
		return messages.CardAlarmed(label), ToneDanger
	}
	return label, tone
}

func plainState(c *core.Confirmation) (messages.Message, Tone) {
	switch c.State {
	case core.StatePending:
		if c.Destructive {
			return messages.CardPending, ToneDanger
		}
		return messages.CardPending, ToneWaiting
	case core.StateScheduled:
		return messages.CardScheduled, ToneWaiting
	case core.StateExecuting:
		if len(c.Steps) > 0 {
			return messages.CardPlanRunning, ToneWaiting
		}
		return messages.CardExecuting, ToneWaiting
	case core.StateAccepted:
		return messages.CardAccepted, ToneWaiting
	case core.StateSucceeded:
		if c.Undone {
			return messages.CardUndone, ToneNeutral
		}
		if c.Gate {
			return messages.ChatGatePassed, ToneSuccess
		}
		return messages.CardSucceeded, ToneSuccess
	case core.StateFailed:
		return messages.CardFailed, ToneDanger
	case core.StateUnknown:
		return messages.CardUnknown, ToneWarning
	case core.StateRejected:
		return messages.CardRejected, ToneNeutral
	case core.StateCancelled:
		return messages.CardCancelled, ToneNeutral
	case core.StateExpired:
		return messages.CardExpired, ToneNeutral
	case core.StateSuperseded:
		return messages.CardSuperseded, ToneNeutral
	}
	return messages.Text(string(c.State)), ToneNeutral
}

// status says where a confirmation stands, and why.
func (l layout) status(c *core.Confirmation) Block {
	status := slot
	// Whoever settled an outcome is named in its reason.
	if c.DecidedBy != nil {
		switch c.State {
		case core.StateRejected, core.StateCancelled:
			status = messages.CardEndedBy(slot, l.identify(*c.DecidedBy))
		case core.StateSuperseded:
			status = messages.CardChangedBy(slot, l.identify(*c.DecidedBy))
		}
	}
	label, _ := stateLabel(c)
	block := Block{Kind: BlockParagraph, Spans: l.withSpan(status, l.bold(label))}
	if !c.SendAt.IsZero() && (c.State == core.StatePending || c.State == core.StateScheduled) {
		block.addLine(l.withSpan(messages.CardSendAt(slot), l.timeSpan(c.SendAt))...)
	}
	for _, line := range display.Progress(c) {
		block.addLine(Span{Text: visibleText(l.say(line))})
	}
	if ending, at := display.Ending(c, slot); !ending.IsZero() {
		block.addLine(l.withTime(ending, at)...)
	}
	if c.UndoneBy != "" && !c.Undone {
		block.addLine(l.span(messages.CardUndoAsked))
	}
	if c.Reason != "" && !display.Passed(c) {
		block.addLine(Span{Text: visibleText(c.Reason)})
	}
	return block
}

func (l layout) people(c *core.Confirmation) Block {
	asked := messages.CardAskedBy(l.identify(c.RequestedBy))
	switch {
	case c.RequestedBy.Platform == core.HookPlatform:
		asked = messages.ChatAskedByHook(nameOf(c.RequestedBy))
	case c.RequestedBy.Platform == core.AgentPlatform:
		asked = messages.ChatAskedByProgram(nameOf(c.RequestedBy))
	case c.Agent != "":
		asked = messages.CardAskedByAgent(l.identify(c.RequestedBy), visibleText(c.Agent))
	}
	block := l.sentenceBlock(BlockNote, asked)
	switch c.State {
	case core.StatePending:
		if c.VotesOn != "" && c.VotesOn != l.platform {
			block.addLine(l.span(messages.CardVotesOn(c.VotesOn)))
		}
		block.addLine(l.withSpan(messages.CardExpiresAt(slot), l.timeSpan(c.ExpiresAt))...)
	case core.StateExpired:
		if c.SendAt.IsZero() {
			block.addLine(l.withSpan(messages.CardExpiredAt(slot), l.timeSpan(c.ExpiresAt))...)
		}
	}
	var names []string
	for _, approver := range display.Approvers(c) {
		names = append(names, l.identify(approver))
	}
	if len(names) > 0 {
		block.addLine(l.span(messages.CardApprovedBy(commaList(names))))
	}
	return block
}

func nameOf(person core.Person) string {
	return units.Line(visibleText(cmp.Or(person.Name, person.User)), 80)
}

// identify adds the id, where anyone could have taken the name.
func (l layout) identify(person core.Person) string {
	name, id := nameOf(person), nameOf(core.Person{User: person.User})
	if !l.showsIDs || name == id {
		return name
	}
	return name + " (" + id + ")"
}

func summaryBlock(c *core.Confirmation) Block {
	return paragraph(visibleText(cmp.Or(c.Summary, c.Title)))
}

// destructiveWarning asks once more about a destructive tool.
func (l layout) destructiveWarning(c *core.Confirmation) Message {
	l = l.in(c.Language)
	warning := l.withSpan(messages.Sentences(slot, messages.CardIsDestructive), l.bold(messages.CardAreYouSure))
	message := l.message(Block{Kind: BlockParagraph, Spans: warning}, summaryBlock(c))
	message.Buttons = []Button{l.button(control.ID{Verb: control.Sure, Target: c.ID}, messages.ButtonApproveAnyway, StyleDanger)}
	return message
}
