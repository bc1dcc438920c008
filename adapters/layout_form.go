package adapters

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/internal/messages"
)

func (l layout) pages(d draft) int {
	return (len(d.Form.Fields) + l.limits.FormFields - 1) / l.limits.FormFields
}

// onPage yields the indexes of a page's fields.
func (l layout) onPage(d draft, page int) iter.Seq[int] {
	return func(yield func(int) bool) {
		end := min((page+1)*l.limits.FormFields, len(d.Form.Fields))
		for index := page * l.limits.FormFields; index < end; index++ {
			if !yield(index) {
				return
			}
		}
	}
}

func (l layout) formPage(id string, d draft, page int) *Form {
	l = l.to(d.Job)
	form := &Form{
		ID:     control.ID{Verb: control.Submit, Target: id, Page: page}.String(),
		Title:  units.Line(l.textOr(cmp.Or(d.Form.Title, d.Form.Tool), messages.FormUntitled), l.limits.FormTitle),
		Submit: units.Line(d.Submit, submitLimit),

		language: l.language,
	}
	if pages := l.pages(d); pages > 1 {
		count := fmt.Sprintf(" %d/%d", page+1, pages)
		form.Title = units.Cut(units.Cut(form.Title, max(l.limits.FormTitle-len(count), 1))+count, l.limits.FormTitle)
		if page+1 < pages {
			form.Submit = units.Line(l.say(messages.ButtonNext), submitLimit)
		}
	}
	for index := range l.onPage(d, page) {
		source := d.Form.Fields[index]
		field, _ := l.field(index, source, d.value(source))
		if source.Sensitive && d.Job.Call == callEdit {
			field.Hint = units.Cut(l.say(messages.FormBlankKeeps), l.limits.FieldHint)
		}
		form.Fields = append(form.Fields, field)
	}
	return form
}

// readPage takes a page's values into the draft. An edit takes only what was changed,
// so that a platform's trimming of the others cannot alter the request.
func (l layout) readPage(d *draft, page int, values map[string]string) {
	if l = l.to(d.Job); d.Job.Typed == nil {
		d.Job.Typed = map[string]string{}
	}
	for index := range l.onPage(*d, page) {
		source := d.Form.Fields[index]
		field, kept := l.field(index, source, d.value(source))
		given := values[field.ID]
		untouched := normalized(given) == normalized(field.Value)
		if !untouched || !kept && d.Job.Call != callEdit {
			d.Job.Typed[source.Name] = l.typed(source, given)
		}
	}
}

func normalized(value string) string {
	return strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n"))
}

func (l layout) reopenButton(label messages.Message, draft string, page int) Button {
	return l.button(control.ID{Verb: control.Reopen, Target: draft, Page: page}, label, StylePrimary)
}
