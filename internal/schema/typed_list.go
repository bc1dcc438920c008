package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

var (
	bullet = regexp.MustCompile(`^[-*•◦]\s+`)
	// A comma between digits may be inside one number: before three digits, or where other commas have a space.
	innerComma   = regexp.MustCompile(`\b\d{1,3}[, ]\d{3}\b|\d,\d.*, |, .*\d,\d`)
	decimalComma = regexp.MustCompile(`^[^,\n]*\d,\d[^,\n]*$`)
)

func (r reader) readList(view *node, text string) reading {
	if read := readJSON(text); len(read.values) > 0 && strings.HasPrefix(unfence(text), "[") {
		return read
	}
	items := view.get("items")
	kind, digits := r.kind(r.view(items)), numberText(unfence(text))
	switch {
	case kind == KindList || kind == KindJSON && len(r.types(r.view(items))) > 0:
		if one := readJSON(text); len(one.values) > 0 {
			return readAs([]any{one.values[0]})
		}
	case kind == KindNumber && decimalComma.MatchString(digits),
		slices.Contains([]Kind{KindNumber, KindInteger, KindEnum, KindJSON}, kind) && innerComma.MatchString(digits):
		return reading{doubt: messages.TypedUnclearCommas}
	}
	list := []any{}
	for i, piece := range splitList(unfence(text)) {
		read := r.readItem(items, piece)
		if read.doubt != nil {
			return reading{doubt: read.doubt, position: i + 1}
		}
		list = append(list, read.values[0])
	}
	return readAs(list)
}

// readItem gives one value: the first that is valid, or else one to explain.
func (r reader) readItem(schema any, text string) reading {
	if r.kind(r.view(schema)) == KindList {
		return readAs(text)
	}
	read := r.read(schema, text)
	for _, value := range read.values {
		if inBounds(value, maxDepth) && r.accepts(schema, value) {
			return readAs(value)
		}
	}
	read.values = append(read.values, text)
	return read
}

// splitList splits by lines if there are several, so that an item can hold a comma.
func splitList(text string) []string {
	breaks := ",،，、"
	if strings.Contains(text, "\n") {
		breaks = "\n"
	}
	var pieces []string
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(breaks, r) }) {
		if piece = trim(strings.TrimSuffix(bullet.ReplaceAllString(trim(piece), ""), ",")); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "\u00a0", " ")

func readJSON(text string) reading {
	text = unfence(text)
	for _, candidate := range []string{text, straightQuotes.Replace(text)} {
		var value any
		if jsonvalue.Unmarshal([]byte(candidate), &value) == nil {
			return readAs(value)
		}
	}
	return reading{}
}
