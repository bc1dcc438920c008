package card

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

// prepare makes a write's request and card. The same values give the same request, while the rules are those of this moment.
func (m *Manager) prepare(ctx context.Context, requester state.Party, tool *catalog.Tool, values flow.Values) (approval.PreparedWrite, error) {
	write, err := describe(tool, values)
	if err != nil {
		return write, &flow.UnfitError{Cause: err}
	}
	write.Rules, write.VotesOn, err = m.Access.Rules(ctx, requester, tool, values, m.Now())
	return write, err
}

func describe(tool *catalog.Tool, values flow.Values) (write approval.PreparedWrite, err error) {
	if write.Request, err = request.Prepare(tool, &values.Real); err != nil {
		return write, err
	}
	if write.Schedule, err = scheduleOf(tool, &values.Real); err != nil {
		return write, err
	}
	shown := values.Shown()
	write.Arguments, write.Overriders = arguments(tool, values.Public().Args), tool.Approval.Override
	if values.Secret() {
		masked, err := request.Prepare(tool, shown)
		if err != nil {
			return write, err
		}
		if !masked.Equal(write.Request) {
			write.Shown = &masked
		}
	}
	if tool.Approval.Summary == nil {
		for _, picked := range values.Picked {
			initial, size := utf8.DecodeRuneInString(picked.Noun)
			write.Details = append(write.Details, approval.Detail{Name: string(unicode.ToUpper(initial)) + picked.Noun[size:], Value: picked.Label})
		}
	} else if write.Summary, err = tool.Approval.Summary.Display(shown); err != nil {
		return write, err
	}
	write.Summary = cmp.Or(approval.OneLine(write.Summary), tool.Title)
	for _, field := range tool.Approval.Fields {
		value, err := field.Value.Display(shown)
		if err != nil {
			return write, err
		}
		write.Details = append(write.Details, approval.Detail{Name: field.Name, Value: visible.Text(value)})
	}
	return write, nil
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
