package approval

import (
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

// Awaited lists what the blanks read of one request.
func (w PreparedWrite) Awaited(index int) (references []string) {
	for _, blank := range w.Blanks {
		for reference, request := range blank.Awaits {
			if request == index && !slices.Contains(references, reference) {
				references = append(references, reference)
			}
		}
	}
	slices.Sort(references)
	return references
}

// Filler fills the record's blanks from what has been learned so far.
func Filler(r Record) expr.Filler {
	return expr.Filler{Blanks: r.Blanks, Learned: r.learned, Now: r.Prepared}
}

func (t *transition) learn(index int, more expr.Learned) {
	values := jsonvalue.Object{}
	maps.Copy(values, t.learned[index].Values)
	maps.Copy(values, more.Values)
	all := map[int]expr.Learned{}
	maps.Copy(all, t.learned)
	more.Values = values
	all[index] = more
	t.learned, t.status.Learned = all, nil
}

// fill gives a request that is about to leave the values of its blanks, and checks them as its tool would have.
func (t *transition) fill(index int) (send Send, err error) {
	step := t.Step(index)
	send = Send{Step: index, Request: step.Request, Shown: step.visible(), Values: step.Values}
	if len(t.Blanks) == 0 {
		return send, nil
	}
	if slices.Contains(t.Awaited(index), expr.SentAt) {
		t.learn(index, expr.Sent(t.now))
	}
	filler := Filler(t.Record)
	var secrets []string
	if send.Request, secrets, err = step.Request.Fill(filler); err != nil {
		return send, err
	}
	send.Shown = send.Shown.Show(filler)
	inArgs := t.Blanks.In(map[string]any(step.Values.Args))
	for _, name := range inArgs {
		if _, _, err := filler.Scalar(name); err != nil {
			return send, err
		}
	}
	if send.Values, err = step.Values.Fill(filler, secrets); err != nil || len(inArgs) == 0 {
		return send, err
	}
	input, faults := schema.Compile(t.Schemas[step.Tool])
	if len(faults) > 0 {
		return send, &expr.Error{Message: messages.NotWorkedOut}
	}
	if problems := input.Check(map[string]any(send.Values.Args)); len(problems) > 0 {
		return send, &expr.Error{Message: problems[0].Message}
	}
	return send, nil
}

// labelled is a request as a card shows it before anything is sent.
func (w PreparedWrite) labelled(prepared request.Prepared) request.Prepared {
	return prepared.Show(expr.Filler{Blanks: w.Blanks})
}

// UndoOperation is what a card that undoes the record asks for, apart from its picks. What the record masks stays masked.
func UndoOperation(r Record) (flow.Operation, error) {
	op, filler := flow.Operation{Tool: r.Undo.Tool, Args: jsonvalue.Object{}}, Filler(r)
	for _, name := range slices.Sorted(maps.Keys(r.Undo.Args)) {
		value, secret, err := filler.Fill(r.Undo.Args[name])
		if err != nil {
			return op, err
		}
		if op.Args[name] = value; secret || r.Undo.Shown != nil && !jsonvalue.Equal(r.Undo.Args[name], r.Undo.Shown[name]) {
			op.Hidden = append(op.Hidden, name)
		}
	}
	return op, nil
}
