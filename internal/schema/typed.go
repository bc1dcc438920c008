package schema

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

const maxTyped = 1 << 20

// reading is the values that an answer may stand for, likeliest first, or a doubt.
type reading struct {
	values []any
	doubt  messages.TypedDoubt
	// position is that of the list item in doubt, from 1.
	position int
}

func readAs(values ...any) reading { return reading{values: values} }

// ReadTyped reads and checks what a person typed for a field. Dates without a
// zone, and words such as "tomorrow", are taken in now's location.
func (s *Schema) ReadTyped(name, text string, now time.Time) (any, *Problem) {
	p := s.property(name)
	if p == nil {
		return nil, new(unknownField(name))
	}
	field := *p.field()
	if len(text) > maxTyped {
		return nil, &Problem{name, messages.TypedTooLong(field.Title)}
	}
	if !utf8.ValidString(text) {
		return nil, &Problem{name, messages.TypedUnreadable(field.Title)}
	}
	if trim(text) == "" && p.Required && !s.accepts(p.schema, nil) {
		return nil, new(requiredField(field))
	}
	read := reader{s, field, now}.read(p.schema, text)
	if read.doubt != nil {
		return nil, &Problem{name, read.doubt(field.Title, read.position)}
	}
	var first *Problem
	for _, value := range read.values {
		problem := s.checkProperty(p, value)
		if problem == nil {
			return value, nil
		}
		if first == nil {
			first = problem
		}
	}
	if first == nil {
		first = &Problem{name, messages.ValueMustBe(messages.Text(field.Title), field.Wants)}
	}
	return nil, first
}

// AsTyped writes a value as a person would type it: ReadTyped gives it back,
// apart from space around free text.
func (s *Schema) AsTyped(name string, value any) string {
	friendly := friendlyText(value)
	p := s.property(name)
	_, isNumber := value.(json.Number)
	switch {
	case p != nil && p.field().Kind == KindEnum:
		return jsonvalue.Text(value)
	case p == nil || !isNumber && p.field().Kind != KindList && p.field().Kind != KindJSON:
		return friendly
	}
	spellings := []string{friendly}
	if isNumber { // Further zeros show that 1.234 has decimals.
		spellings = append(spellings, friendly+"0", friendly+"00")
	}
	for _, spelling := range spellings {
		if back, problem := s.ReadTyped(name, spelling, time.Time{}); problem == nil && jsonvalue.Equal(back, value) {
			return spelling
		}
	}
	return string(encode(value))
}

func friendlyText(value any) string {
	switch value := value.(type) {
	case bool:
		if value {
			return "yes"
		}
		return "no"
	case []any:
		return strings.Join(mapped(value, friendlyText), ", ")
	}
	return jsonvalue.Text(value)
}

type reader struct {
	*Schema
	field Field
	now   time.Time
}

func (r reader) read(schema any, typed string) reading {
	text := trim(typed)
	if text == "" {
		return readAs(nil, "", []any{})
	}
	view := r.view(schema)
	read := r.readKind(view, text)
	if len(read.values) == 0 && read.doubt == nil && r.isRange(view, text) {
		read.doubt = messages.TypedSeveral
	}
	return read
}

var rangeMark = regexp.MustCompile(`(?i) ?(?:[-–—~]|\.\.+) ?| (?:to|or|until|and|bis|oder|und|إلى|الى|حتى|أو|او) `)

// isRange finds two values with a dash or a word such as "or" between them.
func (r reader) isRange(view *node, text string) bool {
	const longest = 100
	reads := func(part string) bool {
		read := r.readKind(view, part)
		return len(read.values) > 0 || read.doubt != nil
	}
	return len(text) <= longest && slices.ContainsFunc(rangeMark.FindAllStringIndex(text, -1), func(at []int) bool {
		return reads(text[:at[0]]) && reads(text[at[1]:])
	})
}

func (r reader) readKind(view *node, text string) reading {
	switch r.kind(view) {
	case KindText:
		read := readString(view, text)
		if l, ok := parseLength(fold(unwrap(text))); ok && takesDuration(view) {
			read.values = append(read.values, l.spellings()...)
		}
		return read
	case KindNumber:
		return r.readNumber(unwrap(text), false)
	case KindInteger:
		return r.readNumber(unwrap(text), true)
	case KindBoolean:
		return readBoolean(unwrap(text))
	case KindEnum:
		return r.readChoice(view, text)
	case KindDate:
		return readDate(fold(unwrap(text)), r.now)
	case KindDateTime:
		return readDateTime(asciiDigits(unwrap(text)), r.now)
	case KindList:
		return r.readList(view, text)
	default:
		types := r.types(view)
		if (len(types) == 0 || slices.Contains(types, "number") || slices.Contains(types, "integer")) &&
			oneSeparator.MatchString(strings.TrimPrefix(unfence(text), "-")) {
			return reading{doubt: messages.TypedUnclearSeparator}
		}
		read := readJSON(text)
		read.values = append(read.values, text)
		if !slices.Contains(types, "string") && slices.Contains(types, "boolean") {
			read.values = append(read.values, readBoolean(unwrap(text)).values...)
		}
		return read
	}
}

func readString(view *node, text string) reading {
	if freeText(view) {
		return readAs(text)
	}
	bare := unwrap(text)
	switch view.text("format") {
	case "email", "idn-email":
		bare = strings.TrimPrefix(strings.TrimSuffix(bare, "."), "mailto:")
	case "hostname":
		if link := slackLink.FindStringSubmatch(text); link != nil && link[2] != "" {
			bare = link[2] // Slack has put http:// before what was typed.
		}
	}
	if view.has("pattern") && view.text("format") == "" {
		if link := slackLink.FindStringSubmatch(text); link != nil && link[2] != "" {
			return readAs(link[2], bare)
		}
		return readAs(bare, asciiDigits(bare), text)
	}
	return readAs(bare, asciiDigits(bare))
}

var (
	yesWords = wordSet("yes y true on 1 yeah yep ja jawohl wahr oui sí si sim да はい 是 نعم أجل أيوه أيوا صح صحيح")
	noWords  = wordSet("no n false off 0 nope nein nee falsch aus non não nao нет いいえ 否 لا لأ كلا خطأ")
)

func readBoolean(text string) reading {
	switch word := strings.TrimRight(fold(text), ".!"); {
	case yesWords[word]:
		return readAs(true)
	case noWords[word]:
		return readAs(false)
	}
	return reading{}
}

// readChoice tries ever looser comparisons, and stops at the first that finds anything.
func (r reader) readChoice(view *node, text string) reading {
	values := options(view)
	for _, key := range []func(string) string{
		trim, unwrap,
		func(text string) string { return fold(unwrap(text)) },
		func(text string) string { return separators.Replace(strings.TrimRight(fold(unwrap(text)), ".!")) },
	} {
		wanted := key(text)
		found := slices.DeleteFunc(slices.Clone(values), func(value any) bool { return key(jsonvalue.Text(value)) != wanted })
		for _, branch := range alternatives(view) {
			if title := asNode(branch).text("title"); len(found) == 0 && title != "" && key(title) == wanted {
				found = options(asNode(branch))
			}
		}
		if len(found) > 0 && slices.ContainsFunc(found, func(value any) bool { return !jsonvalue.Equal(value, found[0]) }) {
			return reading{doubt: messages.TypedSeveralChoices(wantsChoice(mapped(found, jsonvalue.Text)))}
		}
		if len(found) > 0 {
			return readAs(found[0])
		}
	}
	for _, read := range slices.Concat(r.readNumber(unwrap(text), false).values, readBoolean(unwrap(text)).values) {
		if at := slices.IndexFunc(values, func(value any) bool { return jsonvalue.Equal(value, read) }); at >= 0 {
			return readAs(values[at])
		}
	}
	return reading{}
}

var separators = strings.NewReplacer("_", " ", "-", " ")
