package present

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

// What is shown where a tool declares no fields.
const (
	maxColumns      = 6
	maxRecordFields = 20
	maxBesideFields = 4
	maxDefaultCell  = 80
)

const (
	maxShownCell = 300
	// maxRecordValue keeps one long value from pushing out the fields after it.
	maxRecordValue = 1000
)

// page collects the lines of a result while there is room, and notes what there was no room for.
type page struct {
	language *messages.Language
	show     []string
	maxItems int
	// room is in characters.
	room  int
	lines []string
	notes []messages.Message
	table bool
}

func (p *page) write(subject any, beside map[string]any) {
	switch subject := subject.(type) {
	case []any:
		p.list(subject, beside)
	case map[string]any:
		p.record(subject)
	default:
		if text := strings.TrimSpace(describe(p.language, subject)); text != "" {
			p.add(p.shorten(multiline(text), p.room))
		}
	}
}

func (p *page) record(record map[string]any) {
	fields, paths := p.fields(record), p.show
	if len(paths) == 0 {
		paths = rankFields(fields)
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return isEmpty(fields[path]) })
	if len(paths) == 0 && len(record) > 0 {
		p.note(messages.NoFieldToShow)
	}
	limit := max(maxRecordValue, p.room/max(len(paths), 1))
	for i, path := range paths {
		// The indent keeps a value's own lines from passing for fields.
		value := strings.ReplaceAll(multiline(strings.TrimSpace(describe(p.language, fields[path]))), "\n", "\n  ")
		if len(p.show) == 0 && i == maxRecordFields || !p.add(label(path)+": "+p.shorten(value, limit)) {
			p.note(messages.ShowingFields(i, len(paths)))
			return
		}
	}
}

func (p *page) list(items []any, beside map[string]any) {
	if len(items) == 0 {
		p.add(p.language.Say(messages.NoResults))
		return
	}
	heading, rows := p.layOut(items[:min(len(items), p.maxItems)])
	if len(rows) == 0 {
		p.note(messages.ResultsNotShown(len(items)))
		return
	}
	p.table = heading != ""
	if p.table {
		rows[0] = heading + "\n" + rows[0]
	}
	shown := 0
	for shown < len(rows) && p.add(rows[shown]) {
		shown++
	}
	if shown < len(items) {
		p.note(messages.ShowingResults(shown, len(items)))
	}
	totals := flatten(beside)
	for _, path := range rankFields(totals)[:min(len(totals), maxBesideFields)] {
		p.add(label(path) + ": " + p.cell(totals[path]))
	}
}

// layOut gives one row an item: of a table, which has a heading, or else of a numbered list.
func (p *page) layOut(items []any) (heading string, rows []string) {
	records := p.records(items)
	columns := slices.DeleteFunc(slices.Clone(p.show), func(path string) bool {
		return !slices.ContainsFunc(records, func(record map[string]any) bool { return !isEmpty(record[path]) })
	})
	if len(p.show) == 0 {
		columns = rankFields(records...)
		columns = columns[:min(len(columns), maxColumns)]
	}
	if len(columns) == 0 {
		return "", nil
	}
	g := grid{labels: make([]string, len(columns))}
	for i, path := range columns {
		g.labels[i] = label(path)
	}
	for _, record := range records {
		cells := make([]string, len(columns))
		for i, path := range columns {
			cells[i] = p.cell(record[path])
		}
		g.rows = append(g.rows, cells)
	}
	if lines, fits := g.table(min(maxTableWidth, p.room/2-1)); fits {
		return lines[0], lines[1:]
	}
	return "", g.numbered(slices.IndexFunc(columns, func(path string) bool { return slices.Contains(nameKeys, path) }))
}

// records gives each item's fields. An item that is no object has the one field "value".
func (p *page) records(items []any) []map[string]any {
	records := make([]map[string]any, len(items))
	for i, item := range items {
		record, ok := item.(map[string]any)
		if !ok {
			record = map[string]any{"value": item}
		}
		records[i] = p.fields(record)
	}
	return records
}

func (p *page) fields(record map[string]any) map[string]any {
	if len(p.show) == 0 {
		return flatten(record)
	}
	fields := make(map[string]any, len(p.show))
	for _, path := range p.show {
		fields[path] = lookup(record, path)
	}
	return fields
}

func (p *page) cell(value any) string {
	limit := maxDefaultCell
	if len(p.show) > 0 {
		limit = maxShownCell
	}
	return p.shorten(visible.Line(describe(p.language, value), math.MaxInt), limit)
}

// add reports whether there was room. The first line is shortened to fit, so that something shows.
func (p *page) add(line string) bool {
	if len(p.lines) == 0 {
		line = p.shorten(line, p.room)
	}
	size := utf8.RuneCountInString(line)
	if size > p.room {
		return false
	}
	p.lines, p.room = append(p.lines, line), p.room-size-len("\n")
	return true
}

func (p *page) shorten(text string, limit int) string {
	short := visible.Cut(text, limit)
	if short != text {
		p.note(messages.LongTextShortened)
	}
	return short
}

func (p *page) note(sentence messages.Message) {
	if !slices.ContainsFunc(p.notes, func(said messages.Message) bool { return said.Key == sentence.Key }) {
		p.notes = append(p.notes, sentence)
	}
}

func multiline(text string) string { return visible.Text(strings.ReplaceAll(text, "\r\n", "\n")) }
