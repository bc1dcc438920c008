package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/adapters/internal/display"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

const maxOptionsShown = 50

// headings word each state, and give its colour.
var headings = map[core.State]struct {
	words messages.Message
	look  style
}{
	core.StatePending:    {messages.ConsolePending, waiting},
	core.StateScheduled:  {messages.ConsoleScheduled, waiting},
	core.StateExecuting:  {messages.ConsoleExecuting, waiting},
	core.StateAccepted:   {messages.ConsoleAccepted, waiting},
	core.StateSucceeded:  {messages.ConsoleSucceeded, success},
	core.StateFailed:     {messages.ConsoleFailed, alarm},
	core.StateUnknown:    {messages.ConsoleUnknown, alarm},
	core.StateRejected:   {messages.ConsoleRejected, alarm},
	core.StateCancelled:  {messages.ConsoleCancelled, faint},
	core.StateExpired:    {messages.ConsoleExpired, faint},
	core.StateSuperseded: {messages.ConsoleSuperseded, faint},
}

func (c *console) render(result core.Result) {
	c.out.language = c.speaks(result.Language)
	look, echoed := plain, false
	if result.Error != nil {
		look = alarm
	}
	for _, part := range result.Parts {
		if part.Kind == core.PartEcho {
			echoed = true
		} else {
			c.out.indented(look, "  ", part.Text)
		}
	}
	if result.File != nil {
		c.save(result.File)
	}
	if result.Selection != nil {
		c.renderMenu(result.Selection)
	}
	if result.Confirmation != nil && (echoed || result.Error == nil) {
		c.renderCard(result.Confirmation)
	}
	if result.Connect != "" {
		c.out.say(faint, messages.ConsoleHowToConnect(result.Connect))
	}
	c.asking = len(result.Missing) > 0
}

func (c *console) renderMenu(menu *core.Selection) {
	c.out.indented(strong, "  ", menu.Title)
	shown := menu.Options[:min(len(menu.Options), maxOptionsShown)]
	for i, option := range shown {
		c.out.indented(plain, fmt.Sprintf("  %2d. ", i+1), option.Label)
	}
	advice := messages.ConsolePick
	if menu.CanGoBack {
		advice = messages.ConsolePickOrBack
	}
	if menu.Many > 0 {
		advice = messages.Sentences(advice, messages.ConsolePickSeveral)
	}
	if menu.All != "" {
		advice = messages.Sentences(advice, messages.ConsolePickAll(len(menu.Options)))
	}
	if len(shown) < len(menu.Options) {
		advice = messages.Sentences(messages.ConsoleMoreOptions, advice)
	}
	if menu.Partial {
		c.out.say(plain, messages.MenuPartial)
	}
	c.out.say(faint, advice)
}

func (c *console) renderCard(card *core.Confirmation) {
	in, heading := c.speaks(card.Language), headings[card.State]
	if card.Destructive && card.State == core.StatePending {
		heading.words, heading.look = messages.ConsoleDestructive, alarm
	}
	if display.Passed(card) {
		heading.words = messages.ChatGatePassed
	} else if card.Gate && card.State == core.StateRejected {
		heading.words = messages.CardRejected
	}
	if card.Undone {
		heading.words, heading.look = messages.CardUndone, faint
	}
	if card.Alarm != "" {
		heading.words, heading.look = messages.CardAlarmed(heading.words), alarm
	}
	title := card.Title
	if card.Undoes != "" {
		title = in.Say(messages.CardUndoes(title))
	}
	row := func(look style, label, text string) {
		for line := range strings.SplitSeq(hanging(label, text), "\n") {
			c.out.write(heading.look, "  │ ")
			c.out.line(look, line)
		}
	}
	c.out.indented(heading.look, "  ┌ ", in.Say(messages.ConsoleHeading(heading.words, title)))
	for _, notice := range card.Notices {
		row(waiting, "! ", notice)
	}
	if card.Summary != card.Title {
		row(strong, "", card.Summary)
	}
	if card.State == core.StatePending || c.card == nil || c.card.ID != card.ID {
		for _, detail := range slices.Concat(card.Details, card.ArgumentLines) {
			row(plain, detail.Name+": ", detail.Value)
		}
		printRequests(in, row, card)
	} else {
		printStates(in, row, card)
	}
	row(plain, "", in.Say(status(in, card)))
	if card.Alarm != "" {
		row(alarm, "! ", card.Alarm)
	}
	c.out.write(heading.look, "  └")
	c.out.line(strong, buttons(in, card))
	c.card = card
}

// status says who has done what, and what came of it.
func status(in *messages.Language, card *core.Confirmation) messages.Message {
	var approvers []messages.Message
	for _, person := range display.Approvers(card) {
		approvers = append(approvers, messages.Text(person.Name))
	}
	var approved, rejected, needed messages.Message
	if len(approvers) > 0 {
		approved = messages.ConsoleApprovedBy(messages.And(approvers...))
	}
	if card.State == core.StateRejected && card.DecidedBy != nil {
		rejected = messages.ConsoleRejectedBy(card.DecidedBy.Name)
	}
	if card.State == core.StatePending {
		needed = messages.ConsoleWaitingFor(messages.And(messages.Texts(card.Waiting)...), in.Time(card.ExpiresAt.Local(), "Mon 2 Jan 15:04 MST"))
	}
	asked := messages.ConsoleAskedBy(cmp.Or(card.Agent, card.RequestedBy.Name))
	if card.RequestedBy.Platform == core.HookPlatform {
		asked = messages.ConsoleAskedByHook(card.Hook)
	}
	var progress, sendAt, note messages.Message
	if !display.Passed(card) {
		note = messages.Text(card.Note)
	}
	if !card.SendAt.IsZero() && (card.State == core.StatePending || card.State == core.StateScheduled) {
		sendAt = messages.CardSendAt(moment(in, card.SendAt))
	}
	if card.Override != nil || slices.ContainsFunc(card.Needs, func(need core.Need) bool { return len(need.Why) > 0 }) {
		progress = messages.Lines(display.Progress(card)...)
	}
	return messages.Lines(messages.Sentences(asked, approved, rejected), sendAt, needed, progress, note, dated(in, display.Ending, card))
}

func moment(in *messages.Language, t time.Time) messages.Message {
	return messages.Text(in.Time(t.Local(), "Mon 2 Jan 2006 15:04 MST"))
}

// dated asks for a sentence twice: first to learn its moment, and then with that written in.
func dated(in *messages.Language, sentence func(*core.Confirmation, messages.Message) (messages.Message, time.Time), card *core.Confirmation) messages.Message {
	_, at := sentence(card, messages.Message{})
	words, _ := sentence(card, moment(in, at))
	return words
}

// actionControls are what to type for each action, in the order in which they are shown.
var actionControls = []struct {
	action core.Action
	usage  messages.Message
}{
	{core.ActionApprove, messages.Text("/approve")},
	{core.ActionReject, usage("/reject", messages.ConsoleTakesReason)},
	{core.ActionEdit, usage("/edit", messages.ConsoleTakesValue)},
	{core.ActionReveal, messages.Text("/reveal")},
	{core.ActionWithdraw, messages.Text("/withdraw")},
	{core.ActionOverride, usage("/override", messages.ConsoleNeedsReason)},
	{core.ActionSettle, messages.Text("/settle succeeded")},
	{core.ActionSettle, messages.Text("/settle failed")},
	{core.ActionRetry, messages.Text("/retry")},
	{core.ActionUndo, messages.Text("/undo")},
}

// buttons names the controls for the actions that the engine lists.
func buttons(in *messages.Language, card *core.Confirmation) string {
	var offered []string
	for _, known := range actionControls {
		if slices.Contains(card.Actions, known.action) {
			offered = append(offered, " "+in.Say(known.usage))
		}
	}
	if part := display.Unsettled(card); part != (display.Part{}) && slices.Contains(card.Actions, core.ActionSettle) {
		offered = append(offered, " "+in.Say(settles(part)))
	}
	// A printed card cannot update itself, so one that is about to change says how to look again.
	if card.State == core.StateScheduled || card.State == core.StateExecuting || card.State == core.StateAccepted {
		offered = append(offered, " /show")
	}
	return strings.Join(offered, " ")
}
