package card

import (
	"cmp"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/visible"
)

// describe makes a write's request, and what a card says of it.
func describe(tool *catalog.Tool, values flow.Values, blanks expr.Blanks) (step approval.Step, err error) {
	step = approval.Step{Tool: tool.Name, Fingerprint: tool.Fingerprint, API: tool.Request.API.Name}
	if step.Request, err = request.Prepare(tool, &values.Real); err != nil {
		return step, err
	}
	if values.Secret() {
		masked, err := request.Prepare(tool, values.Shown())
		if err != nil {
			return step, err
		}
		if !masked.Equal(step.Request) {
			step.Shown = &masked
		}
	}
	step.Summary, step.Details, err = wording(tool, values, blanks)
	return step, err
}

func wording(tool *catalog.Tool, values flow.Values, blanks expr.Blanks) (summary string, details []approval.Detail, err error) {
	display := func(template *expr.Template) (string, error) {
		text, err := template.Display(values.Shown())
		return jsonvalue.Text(blanks.Labelled(text)), err
	}
	if tool.Approval.Summary == nil {
		details = pickDetails(values.Picked)
	} else if summary, err = display(tool.Approval.Summary); err != nil {
		return "", nil, err
	}
	for _, field := range tool.Approval.Fields {
		value, err := display(field.Value)
		if err != nil {
			return "", nil, err
		}
		details = append(details, approval.Detail{Name: field.Name, Value: visible.Text(value)})
	}
	return cmp.Or(approval.OneLine(summary), tool.Title), details, nil
}

func pickDetails(picks []flow.Picked) (details []approval.Detail) {
	for _, picked := range picks {
		initial, size := utf8.DecodeRuneInString(picked.Noun)
		details = append(details, approval.Detail{Name: string(unicode.ToUpper(initial)) + picked.Noun[size:], Value: picked.Label})
	}
	return details
}

// arguments come in the order of the schema, and then those that it leaves open.
func arguments(tool *catalog.Tool, masked map[string]any) (all []approval.Argument) {
	rest := maps.Clone(masked)
	for _, name := range slices.Concat(tool.Input.Names(), slices.Sorted(maps.Keys(masked))) {
		if value, given := rest[name]; given {
			field, _ := tool.Input.Field(name)
			all = append(all, approval.Argument{Name: name, Title: approval.OneLine(cmp.Or(field.Title, name)), Value: jsonvalue.Encode(value)})
			delete(rest, name)
		}
	}
	return all
}
