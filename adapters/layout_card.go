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

// cardIn gives the state and the people their room first, so that a long request never hides them.
func (l layout) cardIn(blocks int, c *core.Confirmation, snapshot bool) Message {
	space := room{l.limits.Card, blocks}
	foot := []Block{l.status(c), l.people(c)}
	content, rest := l.fill(space, append(proposalBlocks(c), foot...))
	if len(rest) > 0 {
		for i := range foot {
			foot[i] = l.shorten(foot[i], l.limits.Card/4)
			space.units -= l.size(foot[i]) + blockGap
			space.blocks--
		}
		mark := sentenceBlock(BlockNote, messages.CardShortened(messages.ButtonFullRequest))
		content = append(l.within(space, proposalBlocks(c), mark), foot...)
	}
	label, tone := stateLabel(c)
	return Message{
		Summary: units.Line(messages.CardNotification(label, visibleText(cmp.Or(c.Summary, c.Title))).String(), summaryLimit),
		Tone:    tone,
		Blocks:  content,
		Buttons: cardButtons(c, len(rest) > 0, snapshot),
	}
}

// wholeCard is everything on a card, in as many messages as it needs.
func (l layout) wholeCard(c *core.Confirmation) []Message {
	return l.split(append(proposalBlocks(c), l.status(c), l.people(c))...)
}

// proposalBlocks is the part of a card that never changes.
func proposalBlocks(c *core.Confirmation) []Block {
	title, summary := visibleText(cmp.Or(c.Title, c.Tool)), visibleText(c.Summary)
	if summary == title {
		summary = ""
	}
	if c.Destructive {
		title = messages.CardDestructive(title).String()
	}
	notices, details := Block{Kind: BlockQuote}, Block{Kind: BlockParagraph}
	for _, notice := range c.Notices {
		notices.addLine(Span{Text: visibleText(notice)})
	}
	for _, detail := range slices.Concat(c.Details, c.ArgumentLines) {
		// The indent keeps a value's second line from passing for another field.
		value := strings.ReplaceAll(visibleText(detail.Value), "\n", "\n    ")
		details.addLine(Span{Text: visibleText(detail.Name) + ":", Bold: true}, Span{Text: " " + value})
	}
	return []Block{
		textBlock(BlockHeading, units.Line(title, headingLimit)),
		paragraph(summary), notices, details, requestBlock(c.Request),
	}
}

func requestBlock(request core.Request) Block {
	return textBlock(BlockCode, visibleText(display.Request(request, "\n\n")))
}

func stateLabel(c *core.Confirmation) (messages.Message, Tone) {
	switch c.State {
	case core.StatePending:
		if c.Destructive {
			return messages.CardPending, ToneDanger
		}
		return messages.CardPending, ToneWaiting
	case core.StateScheduled:
		return messages.CardScheduled, ToneWaiting
	case core.StateExecuting:
		return messages.CardExecuting, ToneWaiting
	case core.StateAccepted:
		return messages.CardAccepted, ToneWaiting
	case core.StateSucceeded:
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
			status = messages.CardEndedBy(slot, nameOf(*c.DecidedBy))
		case core.StateSuperseded:
			status = messages.CardChangedBy(slot, nameOf(*c.DecidedBy))
		}
	}
	label, _ := stateLabel(c)
	block := Block{Kind: BlockParagraph, Spans: withSpan(status, bold(label))}
	if !c.SendAt.IsZero() && (c.State == core.StatePending || c.State == core.StateScheduled) {
		block.addLine(withSpan(messages.CardSendAt(slot), l.timeSpan(c.SendAt))...)
	}
	for _, line := range display.Progress(c) {
		block.addLine(Span{Text: visibleText(line.String())})
	}
	if c.Reason != "" {
		block.addLine(Span{Text: visibleText(c.Reason)})
	}
	return block
}

func (l layout) people(c *core.Confirmation) Block {
	asked := messages.CardAskedBy(nameOf(c.RequestedBy))
	if c.Agent != "" {
		asked = messages.CardAskedByAgent(nameOf(c.RequestedBy), visibleText(c.Agent))
	}
	block := sentenceBlock(BlockNote, asked)
	switch c.State {
	case core.StatePending:
		if c.VotesOn != "" && c.VotesOn != l.platform {
			block.addLine(span(messages.CardVotesOn(c.VotesOn)))
		}
		block.addLine(withSpan(messages.CardExpiresAt(slot), l.timeSpan(c.ExpiresAt))...)
	case core.StateExpired:
		if c.SendAt.IsZero() {
			block.addLine(withSpan(messages.CardExpiredAt(slot), l.timeSpan(c.ExpiresAt))...)
		}
	}
	var names []string
	for _, approver := range display.Approvers(c) {
		names = append(names, nameOf(approver))
	}
	if len(names) > 0 {
		block.addLine(span(messages.CardApprovedBy(commaList(names))))
	}
	return block
}

func nameOf(person core.Person) string {
	return units.Line(visibleText(cmp.Or(person.Name, person.User)), 80)
}

// cardButtons draws the actions that the engine lists, and leaves out any that it does not know.
func cardButtons(c *core.Confirmation, shortened, snapshot bool) []Button {
	var buttons []Button
	add := func(verb control.Verb, label messages.Message, style ButtonStyle) {
		buttons = append(buttons, button(control.ID{Verb: verb, Target: c.ID, Snapshot: snapshot}, label, style))
	}
	for _, action := range c.Actions {
		switch action {
		case core.ActionApprove:
			style := StylePrimary
			if c.Destructive {
				style = StyleDanger
			}
			add(control.Approve, messages.ButtonApprove, style)
		case core.ActionReject:
			add(control.Reject, messages.ButtonReject, "")
			add(control.Reason, messages.ButtonRejectWithReason, "")
		case core.ActionEdit:
			add(control.Edit, messages.ButtonEdit, "")
		case core.ActionWithdraw:
			add(control.Withdraw, messages.ButtonWithdraw, "")
		case core.ActionOverride:
			add(control.Override, messages.ButtonOverride, "")
		case core.ActionReveal:
			add(control.Reveal, messages.ButtonReveal, "")
		case core.ActionSettle:
			add(control.Happened, messages.ButtonHappened, "")
			add(control.DidNot, messages.ButtonDidNotHappen, "")
		case core.ActionRetry:
			add(control.Retry, messages.ButtonRetry, "")
		}
	}
	if shortened {
		add(control.Full, messages.ButtonFullRequest, "")
	}
	return buttons
}

func summaryBlock(c *core.Confirmation) Block {
	return paragraph(visibleText(cmp.Or(c.Summary, c.Title)))
}

// destructiveWarning asks once more about a destructive tool.
func (l layout) destructiveWarning(c *core.Confirmation) Message {
	warning := withSpan(messages.Sentences(slot, messages.CardIsDestructive), bold(messages.CardAreYouSure))
	message := l.message(Block{Kind: BlockParagraph, Spans: warning}, summaryBlock(c))
	message.Buttons = []Button{button(control.ID{Verb: control.Sure, Target: c.ID}, messages.ButtonApproveAnyway, StyleDanger)}
	return message
}
