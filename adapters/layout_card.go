package adapters

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/visible"
)

// visibleText is a value as a card shows it, with nothing hidden.
func visibleText(text string) string { return visible.Text(strings.ToValidUTF8(text, "\uFFFD")) }

// card is the message that the engine keeps up to date.
func (l layout) card(c *core.Confirmation) Message { return l.cardIn(l.limits.Blocks, c, false) }

// snapshot is a card that changes only when one of its own buttons is pressed.
func (l layout) snapshot(c *core.Confirmation) Message { return l.cardIn(l.limits.Blocks, c, true) }

// cardIn gives the state and the people their room first, so that a long request never hides them.
func (l layout) cardIn(blocks int, c *core.Confirmation, snapshot bool) Message {
	space := room{l.limits.Card, blocks}
	foot := []Block{statusBlock(c), l.people(c)}
	content, rest := l.fill(space, append(proposalBlocks(c), foot...))
	if len(rest) > 0 {
		for i := range foot {
			foot[i] = l.shorten(foot[i], l.limits.Card/4)
			space.units -= l.size(foot[i]) + blockGap
			space.blocks--
		}
		mark := textBlock(BlockNote, "Shortened. Press Full request to read all of it.")
		content = append(l.within(space, proposalBlocks(c), mark), foot...)
	}
	words, tone := stateLabel(c)
	return Message{
		Summary: units.Line(words+": "+visibleText(cmp.Or(c.Summary, c.Title)), summaryLimit),
		Tone:    tone,
		Blocks:  content,
		Buttons: cardButtons(c, len(rest) > 0, snapshot),
	}
}

// wholeCard is everything on a card, in as many messages as it needs.
func (l layout) wholeCard(c *core.Confirmation) []Message {
	return l.messages(append(proposalBlocks(c), statusBlock(c), l.people(c))...)
}

// proposalBlocks is the part of a card that never changes.
func proposalBlocks(c *core.Confirmation) []Block {
	title, summary := visibleText(cmp.Or(c.Title, c.Tool)), visibleText(c.Summary)
	if summary == title {
		summary = ""
	}
	if c.Destructive {
		title = "Destructive: " + title
	}
	notices, details := Block{Kind: BlockQuote}, Block{Kind: BlockParagraph}
	for _, notice := range c.Notices {
		notices.addLine(Span{Text: visibleText(notice)})
	}
	for _, detail := range c.Details {
		// The indent keeps a value's second line from passing for another field.
		value := strings.ReplaceAll(visibleText(detail.Value), "\n", "\n    ")
		details.addLine(Span{Text: visibleText(detail.Name) + ":", Bold: true}, Span{Text: " " + value})
	}
	return []Block{
		textBlock(BlockHeading, units.Line(title, headingLimit)),
		paragraph(summary), notices, details, requestBlock(c.Request),
	}
}

func (b *Block) addLine(spans ...Span) {
	if len(b.Spans) > 0 {
		b.Spans = appendSpans(b.Spans, Span{Text: "\n"})
	}
	b.Spans = appendSpans(b.Spans, spans...)
}

func requestBlock(request core.Request) Block {
	lines := []string{request.Method + " " + request.URL}
	for _, name := range slices.Sorted(maps.Keys(request.Headers)) {
		lines = append(lines, name+": "+request.Headers[name])
	}
	if request.Body != "" {
		lines = append(lines, "", request.Body)
	}
	return textBlock(BlockCode, visibleText(strings.Join(lines, "\n")))
}

func stateLabel(c *core.Confirmation) (string, Tone) {
	switch c.State {
	case core.StatePending:
		if c.Destructive {
			return "Waiting for approval", ToneDanger
		}
		return "Waiting for approval", ToneWaiting
	case core.StateExecuting:
		return "Approved, sending…", ToneWaiting
	case core.StateAccepted:
		return "Sent, waiting for the API to finish", ToneWaiting
	case core.StateSucceeded:
		return "Done", ToneSuccess
	case core.StateFailed:
		return "Failed", ToneDanger
	case core.StateUnknown:
		return "Outcome unknown: it may have happened", ToneWarning
	case core.StateRejected:
		return "Rejected", ToneNeutral
	case core.StateCancelled:
		return "Withdrawn", ToneNeutral
	case core.StateExpired:
		return "Expired", ToneNeutral
	case core.StateSuperseded:
		return "Superseded", ToneNeutral
	}
	return string(c.State), ToneNeutral
}

// statusBlock says where a confirmation stands, and why.
func statusBlock(c *core.Confirmation) Block {
	words, _ := stateLabel(c)
	block := Block{Kind: BlockParagraph, Spans: []Span{{Text: words, Bold: true}}}
	// The engine's note is written to stand alone, so it may repeat the state or the name.
	note := strings.TrimSpace(strings.TrimPrefix(c.Note, words+"."))
	if c.DecidedBy != nil && !strings.HasSuffix(note, " by "+cmp.Or(c.DecidedBy.Name, c.DecidedBy.User)+".") {
		verb := " · marked so by "
		switch c.State {
		case core.StateRejected, core.StateCancelled:
			verb = " by "
		case core.StateSuperseded:
			verb = " · changed by "
		}
		block.Spans = append(block.Spans, Span{Text: verb + nameOf(*c.DecidedBy)})
	}
	if c.State == core.StatePending && len(c.Waiting) > 0 {
		block.addLine(Span{Text: "Still needed: " + visibleText(strings.Join(c.Waiting, "; "))})
	}
	if note != "" {
		block.addLine(Span{Text: visibleText(note)})
	}
	return block
}

func (l layout) people(c *core.Confirmation) Block {
	asked := "Asked by " + nameOf(c.RequestedBy)
	if c.Agent != "" {
		asked += " through the agent " + visibleText(c.Agent)
	}
	block := textBlock(BlockNote, asked)
	switch c.State {
	case core.StatePending:
		if c.VotesOn != "" && c.VotesOn != l.platform {
			block.addLine(Span{Text: "Approvers vote on " + c.VotesOn})
		}
		block.addLine(Span{Text: "Expires "}, l.timeSpan(c.ExpiresAt))
	case core.StateExpired:
		block.addLine(Span{Text: "Expired "}, l.timeSpan(c.ExpiresAt))
	}
	if len(c.Approvers) > 0 {
		names := make([]string, len(c.Approvers))
		for i, approver := range c.Approvers {
			names[i] = nameOf(approver)
		}
		block.addLine(Span{Text: "Approved by " + strings.Join(names, ", ")})
	}
	return block
}

func nameOf(person core.Person) string {
	return units.Line(visibleText(cmp.Or(person.Name, person.User)), 80)
}

func cardButtons(c *core.Confirmation, shortened, snapshot bool) []Button {
	var buttons []Button
	add := func(when bool, verb control.Verb, label string, style ButtonStyle) {
		if when {
			id := control.ID{Verb: verb, Target: c.ID, Snapshot: snapshot}
			buttons = append(buttons, Button{ID: id.String(), Label: label, Style: style})
		}
	}
	switch c.State {
	case core.StatePending:
		add(!c.Destructive, control.Approve, "Approve", StylePrimary)
		add(c.Destructive, control.Approve, "Approve", StyleDanger)
		add(true, control.Reject, "Reject", "")
		add(true, control.Reason, "Reject with reason", "")
		add(c.Editable, control.Edit, "Edit", "")
		add(true, control.Withdraw, "Withdraw", "")
		add(c.Masked, control.Reveal, "Reveal", "")
	case core.StateUnknown:
		add(true, control.Happened, "It happened", "")
		add(true, control.DidNot, "It did not", "")
		add(c.Successor == "", control.Retry, "Try again", "")
	case core.StateFailed:
		add(c.Successor == "", control.Retry, "Try again", "")
	}
	add(shortened, control.Full, "Full request", "")
	return buttons
}

func summaryBlock(c *core.Confirmation) Block {
	return paragraph(visibleText(cmp.Or(c.Summary, c.Title)))
}

// destructiveWarning asks once more about a destructive tool.
func (l layout) destructiveWarning(c *core.Confirmation) Message {
	message := l.message(
		Block{Kind: BlockParagraph, Spans: []Span{{Text: "Are you sure?", Bold: true}, {Text: " This is destructive."}}},
		summaryBlock(c),
	)
	message.Buttons = []Button{{ID: control.ID{Verb: control.Sure, Target: c.ID}.String(), Label: "Yes, approve", Style: StyleDanger}}
	return message
}
