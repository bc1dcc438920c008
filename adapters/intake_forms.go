package adapters

import (
	"cmp"
	"context"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// loadDraft returns a sentence instead if the person cannot go on with that page.
func (in *intake) loadDraft(ctx context.Context, event Event, id control.ID) (d draft, problem messages.Message, err error) {
	err = in.notes.load(ctx, in.notes.draftKey(id.Target), &d)
	switch {
	case id.Page >= in.layout.pages(d):
		problem = messages.FormClosed
	case d.Job.Event.From.User != event.From.User:
		problem = messages.FormNotYours
	}
	return d, problem, err
}

func (in *intake) openForm(ctx context.Context, j job, form core.Form, submit messages.Message) (plan, error) {
	id, d := in.random.Text(), in.layout.newDraft(j, form, submit)
	return plan{ack: Ack{Form: in.layout.formPage(id, d, 0)}}, in.notes.save(ctx, in.notes.draftKey(id), d)
}

func (in *intake) planReopen(ctx context.Context, j job, id control.ID) (plan, error) {
	d, problem, err := in.loadDraft(ctx, j.Event, id)
	if err != nil || !problem.IsZero() {
		return plan{job: j.saying(problem), now: true}, err
	}
	if d.Job.Call == callConnect && in.engine.SignsIn(d.Job.Target) { // There is nothing to fill in: each press gets a new link.
		return queued(d.submitted(j.Event))
	}
	return plan{ack: Ack{Form: in.layout.formPage(id.Target, d, id.Page)}}, nil
}

func (in *intake) planSubmit(ctx context.Context, event Event) (plan, error) {
	id, _ := control.Parse(event.Control)
	d, problem, err := in.loadDraft(ctx, event, id)
	if err != nil || !problem.IsZero() {
		return plan{job: newJob(event).saying(problem), now: true}, err
	}
	in.layout.readPage(&d, id.Page, event.Values)
	problems, err := in.checkPage(ctx, d, id.Page)
	if err != nil {
		return plan{}, err
	}
	if len(problems) > 0 && in.layout.limits.FieldErrors {
		return plan{ack: Ack{FieldErrors: problems}}, nil
	}

	j := d.submitted(event)
	if j.Call == callConnect {
		j.token = d.Job.Typed[tokenField]
		delete(d.Job.Typed, tokenField)
	}
	if err := in.notes.save(ctx, in.notes.draftKey(id.Target), d); err != nil {
		return plan{}, err
	}
	switch pages := in.layout.pages(d); {
	case len(problems) > 0:
		return immediate(j.saying(listProblems(d.Form, problems)).withFormButton(messages.ButtonCorrect, id.Target, id.Page))
	case id.Page+1 < pages:
		saved := messages.FormPageSaved(d.Form.Title, id.Page+1, pages)
		return immediate(j.saying(saved).withFormButton(messages.ButtonNextPage, id.Target, id.Page+1))
	}
	j.Draft = id.Target
	return plan{job: j.with(d.Job.Typed), now: j.Call == callConnect}, nil
}

// with hands the values to the call, in the shape that it takes.
func (j job) with(typed map[string]string) job {
	switch j.Call {
	case callReject, callOverride:
		j.Text = typed[reasonField]
	case callSearch:
		j.Text = typed[queryField]
	case callConnect:
		j.Target = cmp.Or(j.Target, strings.TrimSpace(typed[apiField]))
	default:
		j.Typed = typed
	}
	return j
}

// checkPage returns a sentence for each bad value on the page, by the field's id.
func (in *intake) checkPage(ctx context.Context, d draft, page int) (map[string]string, error) {
	var faults map[string]string
	if d.Form.Tool != "" {
		caller := d.Job.Event.caller(in.name)
		caller.Locale = cmp.Or(d.Job.Language, caller.Locale)
		result, err := in.engine.CheckForm(ctx, core.InvokeRequest{Caller: caller, Tool: d.Form.Tool, Typed: d.Job.Typed})
		if err != nil {
			return nil, err
		}
		// Any other objection is raised again by the call itself.
		if result.Error != nil {
			faults = result.Error.Fields
		}
	}
	problems := map[string]string{}
	for index := range in.layout.onPage(d, page) {
		source := d.Form.Fields[index]
		if fault := faults[source.Name]; fault != "" {
			problems[fieldID(index, source)] = units.Cut(fault, 150)
		} else if source.Required && strings.TrimSpace(d.value(source)) == "" {
			problems[fieldID(index, source)] = units.Cut(in.layout.to(d.Job).say(messages.FormFieldNeeded(cmp.Or(source.Title, source.Name))), 150)
		}
	}
	return problems, nil
}

func listProblems(form core.Form, problems map[string]string) messages.Message {
	var lines []messages.Message
	for index, field := range form.Fields {
		if problem, ok := problems[fieldID(index, field)]; ok {
			lines = append(lines, messages.Text(problem))
		}
	}
	return messages.Lines(lines...)
}
