package route

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// placeholder is what a model writes for a value that it was not given.
var placeholder = regexp.MustCompile(`(?i)^(?:|unknown|null|none|n/a|unbekannt|غير معروف|<\pL[\pL\pN _.'/-]{0,80}>)$`)

// tidy undoes two habits of small models: values of any type written as text, and placeholders.
func (t turn) tidy(tool *catalog.Tool, args map[string]any) map[string]any {
	schema := tool.Offered.Value()
	return t.tidyObject(args, shapeOf(schema, schema))
}

func (t turn) tidyObject(object map[string]any, s shape) map[string]any {
	kept := make(map[string]any, len(object))
	for name, value := range object {
		if value, given := t.tidyValue(value, s.property(name)); given {
			kept[name] = value
		}
	}
	return kept
}

// tidyValue reports false for a placeholder, and for a list or an object of nothing else.
func (t turn) tidyValue(value any, s shape) (tidied any, given bool) {
	switch value := value.(type) {
	case string:
		if text := strings.TrimSpace(value); placeholder.MatchString(text) && !s.offers(text) && !t.personWrote(text) {
			return nil, false
		}
		var meant any
		if !s.takes(value) && jsonvalue.Unmarshal([]byte(value), &meant) == nil && typeOf(meant) != "string" && s.takes(meant) {
			return t.tidyValue(meant, s)
		}
	case map[string]any:
		kept := t.tidyObject(value, s)
		return kept, len(kept) > 0 || len(value) == 0
	case []any:
		kept := make([]any, 0, len(value))
		for i, item := range value {
			itemShape, fixed := s.item(i)
			if item, given := t.tidyValue(item, itemShape); given {
				kept = append(kept, item)
			} else if fixed { // The later items would move into its place.
				return nil, false
			}
		}
		return kept, len(kept) > 0 || len(value) == 0
	}
	return value, true
}

// personWrote reports whether a message of the person's has the text as a whole word. A blank is written as empty quotes.
func (t turn) personWrote(text string) bool {
	word := regexp.MustCompile(`(?i)(?:^|[^\pL\pN])(?:` + cmp.Or(regexp.QuoteMeta(text), `""|''|“”`) + `)(?:$|[^\pL\pN])`)
	return slices.ContainsFunc(conversation(t.History, t.Message), func(m model.Message) bool { return m.Role == model.User && word.MatchString(m.Text) })
}

// exactFloats is where a float64 stops holding every integer. Ollama passes a call's numbers through one.
var exactFloats = big.NewInt(1 << 53)

// dropRounded deletes the values with a long integer whose digits are nowhere in the conversation.
func (t turn) dropRounded(tool *catalog.Tool, args map[string]any) (problems []messages.Message) {
	var known map[string]bool
	for _, name := range slices.Sorted(maps.Keys(args)) {
		long := longIntegers(args[name])
		if len(long) > 0 && known == nil {
			known = t.knownIntegers()
		}
		if slices.ContainsFunc(long, func(digits string) bool { return !known[digits] }) {
			field, _ := tool.Offered.Field(name)
			problems = append(problems, messages.DigitsInDoubt(cmp.Or(field.Title, name)))
			delete(args, name)
		}
	}
	return problems
}

func longIntegers(value any) (digits []string) {
	if number, ok := value.(json.Number); ok {
		if exact, ok := jsonvalue.Rat(number); ok && exact.IsInt() && exact.Num().CmpAbs(exactFloats) >= 0 {
			return []string{strings.TrimPrefix(exact.Num().String(), "-")}
		}
	}
	for _, inner := range slices.AppendSeq(slices.Clip(listed(value)), maps.Values(keyed(value))) {
		digits = append(digits, longIntegers(inner)...)
	}
	return digits
}

var (
	digitRuns     = regexp.MustCompile(`\d+`)
	groupedDigits = regexp.MustCompile(`\d+(?:[ ,._'-]\d{3,4}\b)+`)
)

// knownIntegers are the numbers in all that the model was told of the conversation.
func (t turn) knownIntegers() map[string]bool {
	var told strings.Builder
	for _, m := range conversation(t.History, t.Message) {
		told.WriteString(m.Text + "\n")
	}
	told.WriteString(strings.Join(t.Remembered, "\n"))
	if t.Pending != nil {
		t.Pending.writeRequest(&told)
		t.Pending.writeMenu(&told)
	}
	text, known := retrieve.Fold(told.String()), map[string]bool{}
	for _, number := range slices.Concat(digitRuns.FindAllString(text, -1), groupedDigits.FindAllString(text, -1)) {
		known[strings.TrimLeft(strings.Join(digitRuns.FindAllString(number, -1), ""), "0")] = true
	}
	return known
}
