package console

import (
	"strconv"

	"github.com/countersign-bot/countersign/adapters/internal/display"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// cardRow prints text inside a card, with each line after the first hanging under the label.
type cardRow func(look style, label, text string)

const stepIndent = "   "

// printRequests leaves nothing out, however long a plan is: a terminal scrolls.
func printRequests(in *messages.Language, row cardRow, card *core.Confirmation) {
	if card.Gate {
		row(plain, "", "\n"+in.Say(messages.ChatGate)+"\n")
		return
	}
	if len(card.Steps) == 0 {
		row(plain, "", "\n"+display.Request(card.Request, "\n")+"\n")
		if card.Undo != nil {
			printUndo(in, row, "", card.Undo)
			row(plain, "", "")
		}
		return
	}
	row(plain, "", "\n"+in.Say(display.Overview(card)))
	for i, step := range card.Steps {
		printStep(in, row, card, i)
		for _, detail := range step.Details {
			row(plain, stepIndent+detail.Name+": ", detail.Value)
		}
		row(plain, stepIndent, display.Request(step.Request, "\n"))
		if step.Undo != nil {
			printUndo(in, row, stepIndent, step.Undo)
			printUndoState(in, row, step.Undo)
		}
	}
	row(plain, "", "")
}

// printStates is for a card whose requests have been shown.
func printStates(in *messages.Language, row cardRow, card *core.Confirmation) {
	for i, step := range card.Steps {
		printStep(in, row, card, i)
		if undo := step.Undo; undo != nil && undo.State != core.StateSkipped && (undo.After != "" || display.WentWrong(step)) {
			printUndoState(in, row, undo)
		}
	}
}

// printStep has the state before anything that a person wrote, so that nothing can pass for it.
func printStep(in *messages.Language, row cardRow, card *core.Confirmation, index int) {
	step, look := card.Steps[index], strong
	if display.WentWrong(step) {
		look = alarm
	}
	row(look, strconv.Itoa(index+1)+". ", in.Say(messages.Join(" · ", display.StepState(card, step), messages.Text(step.Summary))))
	if note := display.Note(in, step.Note); note != "" {
		row(plain, stepIndent, note)
	}
}

func printUndo(in *messages.Language, row cardRow, indent string, undo *core.Undo) {
	row(plain, indent+in.Say(messages.CardItsUndo)+" ", undo.Summary)
	for _, detail := range undo.Details {
		row(plain, indent+detail.Name+": ", detail.Value)
	}
	row(plain, indent, display.Request(undo.Request, "\n"))
}

func printUndoState(in *messages.Language, row cardRow, undo *core.Undo) {
	row(plain, stepIndent, in.Say(messages.Lines(display.UndoState(undo, moment(in, undo.At)), messages.Text(display.Note(in, undo.Note)))))
}

// settles says which request /settle means, on a card that has several.
func settles(part display.Part) messages.Message {
	switch {
	case part.Step == 0:
		return messages.ConsoleSettlesUndo
	case part.Undo:
		return messages.ConsoleSettlesStepUndo(part.Step)
	}
	return messages.ConsoleSettlesStep(part.Step)
}
