package present

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// List is all the records of a result, of which a [Projection] shows the first.
type List struct {
	Items    []any
	tool     *catalog.Tool
	language *messages.Language
}

// ListOf finds the records in a projection's data, so that it holds nothing that the projection hides. They may be none.
func ListOf(tool *catalog.Tool, values flow.Values, projection Projection) List {
	subject := projection.Data
	if len(tool.Response.Show) == 0 && subject != nil {
		env := values.Public()
		env.Body = subject
		subject, _, _ = findSubject(&tool.Response, &env) // The projection has said that it cannot be shown.
	}
	items, _ := subject.([]any)
	return List{items, tool, projection.language}
}

// Page shows as many records as fit, after those that have been seen. end is where the next page starts.
func (l List) Page(seen int) (shown Projection, end int) {
	declared := &l.tool.Response
	p := &page{language: l.language, show: declared.Show, maxItems: cmp.Or(declared.MaxItems, defaultMaxItems), room: cmp.Or(declared.MaxChars, defaultMaxChars)}
	rest := l.Items[min(seen, len(l.Items)):]
	if len(rest) == 0 {
		return Projection{}, len(l.Items)
	}
	p.list(rest, nil)
	for i, line := range p.lines {
		if row, numbered := strings.CutPrefix(line, fmt.Sprintf("%d. ", i+1)); numbered && !p.table {
			p.lines[i] = fmt.Sprintf("%d. %s", seen+i+1, row)
		}
	}
	count := len(p.lines)
	if count == 0 { // Records with nothing to show must not hold up those after them.
		count = min(len(rest), p.maxItems)
	}
	notes := messages.Sentences(p.notes...).Without(messages.ShowingResults(0, 0), messages.ResultsNotShown(0))
	return Projection{
		Data: rest[:count], Text: strings.Join(p.lines, "\n"), Table: p.table,
		Cut: messages.Sentences(messages.ShowingRange(seen+1, seen+count, len(l.Items)), notes),
	}, seen + count
}
