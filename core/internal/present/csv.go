package present

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"strings"
	"unicode"
)

// The bounds of a file. Every platform takes one of this size.
const (
	maxFileBytes   = 4 << 20
	maxFileColumns = 100
)

const byteOrderMark = "\uFEFF"

// CSV writes a heading and as many whole records as fit, with the fields that a page could show, unshortened.
func (l List) CSV() (file []byte, rows int) {
	p := &page{show: l.tool.Response.Show}
	records := p.records(l.Items)
	columns := p.show
	if len(columns) == 0 {
		columns = rankFields(records...)
		columns = columns[:min(len(columns), maxFileColumns)]
	}
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	w.UseCRLF = true
	write := func(value func(path string) any) (fits bool) {
		cells, before := make([]string, len(columns)), out.Len()
		for i, path := range columns {
			cells[i] = csvCell(value(path))
		}
		_ = w.Write(cells) // A buffer cannot fail.
		w.Flush()
		if fits = out.Len()+len(byteOrderMark) <= maxFileBytes; !fits {
			out.Truncate(before)
		}
		return fits
	}
	write(func(path string) any { return label(path) })
	for rows < len(records) && write(func(path string) any { return records[rows][path] }) {
		rows++
	}
	// Excel reads a file without the mark in a local code page.
	if bytes.ContainsFunc(out.Bytes(), func(r rune) bool { return r > unicode.MaxASCII }) {
		return append([]byte(byteOrderMark), out.Bytes()...), rows
	}
	return out.Bytes(), rows
}

// csvCell puts an apostrophe before text that a spreadsheet would evaluate. A number stays one.
func csvCell(value any) string {
	if number, is := value.(json.Number); is {
		return number.String()
	}
	text := multiline(describe(nil, value))
	start := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	if start != text || strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
