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
func printRequests(row cardRow, card *core.Confirmation) {
	if card.Gate {
		row(plain, "", "\n"+messages.ChatGate.String()+"\n")
		return
	}
	if len(card.Steps) == 0 {
		row(plain, "", "\n"+display.Request(card.Request, "\n")+"\n")
		if card.Undo != nil {
			printUndo(row, "", card.Undo)
			row(plain, "", "")
		}
		return
	}
	row(plain, "", "\n"+display.Overview(card).String())
	for i, step := range card.Steps {
		printStep(row, card, i)
		for _, detail := range step.Details {
			row(plain, stepIndent+detail.Name+": ", detail.Value)
		}
		row(plain, stepIndent, display.Request(step.Request, "\n"))
		if step.Undo != nil {
			printUndo(row, stepIndent, step.Undo)
			printUndoState(row, step.Undo)
		}
	}
	row(plain, "", "")
}

// printStates is for a card whose requests have been shown.
func printStates(row cardRow, card *core.Confirmation) {
	for i, step := range card.Steps {
		printStep(row, card, i)
		if undo := step.Undo; undo != nil && undo.State != core.StateSkipped && (undo.After != "" || display.WentWrong(step)) {
			printUndoState(row, undo)
		}
	}
}

// printStep has the state before anything that a person wrote, so that nothing can pass for it.
func printStep(row cardRow, card *core.Confirmation, index int) {
	step, look := card.Steps[index], strong
	if display.WentWrong(step) {
		look = alarm
	}
	row(look, strconv.Itoa(index+1)+". ", messages.Join(" · ", display.StepState(card, step), messages.Text(step.Summary)).String())
	if note := display.Note(step.Note); note != "" {
		row(plain, stepIndent, note)
	}
}

func printUndo(row cardRow, indent string, undo *core.Undo) {
	row(plain, indent+messages.CardItsUndo.String()+" ", undo.Summary)
	for _, detail := range undo.Details {
		row(plain, indent+detail.Name+": ", detail.Value)
	}
	row(plain, indent, display.Request(undo.Request, "\n"))
}

func printUndoState(row cardRow, undo *core.Undo) {
	row(plain, stepIndent, messages.Lines(display.UndoState(undo, moment(undo.At)), messages.Text(display.Note(undo.Note))).String())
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
