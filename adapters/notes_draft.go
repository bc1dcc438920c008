package adapters

import (
	"cmp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// draft is a form being filled in. It is in the store, so that any replica can take the next page.
type draft struct {
	// Job is what to do with the values. Its Typed holds those given so far.
	Job    job       `json:"task"`
	Form   core.Form `json:"form"`
	Submit string    `json:"submit"`
}

func (l layout) newDraft(j job, form core.Form, submit messages.Message) draft {
	l = l.to(j)
	return draft{Job: j.about(l.language.Tag()), Form: form, Submit: l.say(submit)}
}

// value is what the field holds now.
func (d draft) value(field core.Field) string {
	if typed, ok := d.Job.Typed[field.Name]; ok {
		return typed
	}
	return field.Value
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

func (n notes) draftKey(id string) string { return n.key("form", id) }
