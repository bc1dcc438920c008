package adapters

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
)

const formClosed = "That form is closed. Please start again."

// draft is a form being filled in. It is in the store, so that any replica can take the next page.
type draft struct {
	// Job is what to do with the values. Its Typed holds those given so far.
	Job    job       `json:"task"`
	Form   core.Form `json:"form"`
	Submit string    `json:"submit"`
}

func (b *bridge) draftKey(id string) string { return b.noteKey("form", id) }

func (b *bridge) saveDraft(ctx context.Context, id string, d draft) error {
	return b.remember(ctx, b.draftKey(id), d)
}

// loadDraft returns a sentence instead if the person cannot go on with that page.
func (b *bridge) loadDraft(ctx context.Context, event Event, id control.ID) (d draft, problem string, err error) {
	err = b.recall(ctx, b.draftKey(id.Target), &d)
	switch {
	case id.Page >= b.layout.pages(d):
		problem = formClosed
	case d.Job.Event.From.User != event.From.User:
		problem = "That form is for someone else."
	}
	return d, problem, err
}

func (b *bridge) openForm(ctx context.Context, j job, form core.Form, submit string) (plan, error) {
	id, d := rand.Text(), draft{Job: j, Form: form, Submit: submit}
	return plan{ack: Ack{Form: b.layout.formPage(id, d, 0)}}, b.saveDraft(ctx, id, d)
}

func (b *bridge) planReopen(ctx context.Context, j job, id control.ID) (plan, error) {
	d, problem, err := b.loadDraft(ctx, j.Event, id)
	if err != nil || problem != "" {
		return plan{job: j.saying(problem), now: true}, err
	}
	return plan{ack: Ack{Form: b.layout.formPage(id.Target, d, id.Page)}}, nil
}

func (b *bridge) planSubmit(ctx context.Context, event Event) (plan, error) {
	id, _ := control.Parse(event.Control)
	d, problem, err := b.loadDraft(ctx, event, id)
	if err != nil || problem != "" {
		return plan{job: newJob(event).saying(problem), now: true}, err
	}
	b.layout.readPage(&d, id.Page, event.Values)
	problems, err := b.checkPage(ctx, d, id.Page)
	if err != nil {
		return plan{}, err
	}
	if len(problems) > 0 && b.traits.Limits.FieldErrors {
		return plan{ack: Ack{FieldErrors: problems}}, nil
	}

	j := d.submitted(event)
	if j.Call == callConnect {
		j.token = d.Job.Typed[tokenField]
		delete(d.Job.Typed, tokenField)
	}
	if err := b.saveDraft(ctx, id.Target, d); err != nil {
		return plan{}, err
	}
	switch pages := b.layout.pages(d); {
	case len(problems) > 0:
		return immediate(j.saying(listProblems(d.Form, problems)).withFormButton("Correct it", id.Target, id.Page))
	case id.Page+1 < pages:
		text := fmt.Sprintf("%s: page %d of %d is saved.", d.Form.Title, id.Page+1, pages)
		return immediate(j.saying(text).withFormButton("Next page", id.Target, id.Page+1))
	}
	j.Draft = id.Target
	return plan{job: j.with(d.Job.Typed), now: j.Call == callConnect}, nil
}

// submitted is the draft's job, as asked by this event in the place where the form was opened.
func (d draft) submitted(event Event) job {
	j := d.Job
	j.Event.ID = event.ID
	j.Event.Interaction = cmp.Or(event.Interaction, j.Event.Interaction)
	// Roles may have changed since the form was opened.
	j.Event.From.Groups = event.From.Groups
	j.Event.From.External = j.Event.From.External || event.From.External
	j.Event.Overheard = false
	j.Typed = nil
	return j
}

// with hands the values to the call, in the shape that it takes.
func (j job) with(typed map[string]string) job {
	switch j.Call {
	case callReject:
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
func (b *bridge) checkPage(ctx context.Context, d draft, page int) (map[string]string, error) {
	var faults map[string]string
	if d.Form.Tool != "" {
		result, err := b.engine.CheckForm(ctx, core.InvokeRequest{Caller: b.caller(d.Job.Event), Tool: d.Form.Tool, Typed: d.Job.Typed})
		if err != nil {
			return nil, err
		}
		// Any other objection is raised again by the call itself.
		if result.Error != nil {
			faults = result.Error.Fields
		}
	}
	problems := map[string]string{}
	for index := range b.layout.onPage(d, page) {
		source := d.Form.Fields[index]
		if fault := faults[source.Name]; fault != "" {
			problems[fieldID(index, source)] = units.Cut(fault, 150)
		} else if source.Required && strings.TrimSpace(d.value(source)) == "" {
			problems[fieldID(index, source)] = units.Cut(cmp.Or(source.Title, source.Name)+" is needed.", 150)
		}
	}
	return problems, nil
}

func listProblems(form core.Form, problems map[string]string) string {
	var lines []string
	for index, field := range form.Fields {
		if problem, ok := problems[fieldID(index, field)]; ok {
			lines = append(lines, problem)
		}
	}
	return strings.Join(lines, "\n")
}
