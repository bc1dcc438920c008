package adapters

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// multilineFrom is the allowed length from which a text field gets a tall box.
const multilineFrom = 200

var simpleName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

// fieldID is the field's name where any platform would take that. No such name starts with a digit.
func fieldID(index int, field core.Field) string {
	if simpleName.MatchString(field.Name) {
		return field.Name
	}
	return strconv.Itoa(index)
}

// field makes the input for a field whose value is now value. kept means that the
// value cannot be shown, so that a blank leaves it as it is.
func (l layout) field(index int, source core.Field, value string) (field Field, kept bool) {
	hint := messages.Text(source.Description)
	if source.Wants != "" {
		hint = messages.Sentences(hint, messages.FormTakes(source.Wants))
	}
	if kept = value != "" && (source.Sensitive || units.Len(value) > l.limits.FieldValue); kept {
		value, hint = "", messages.FormBlankKeeps
	}
	field = Field{
		ID:        fieldID(index, source),
		Label:     units.Line(l.textOr(cmp.Or(strings.TrimSpace(source.Title), source.Name), messages.FormUntitledField), l.limits.FieldLabel),
		Hint:      units.Line(l.say(hint), l.limits.FieldHint),
		Kind:      source.Kind,
		Required:  source.Required && !kept,
		Sensitive: source.Sensitive,
		MaxLength: l.limits.FieldValue,
		Value:     value,
	}
	if source.Kind == core.FieldText && source.MaxLength > 0 {
		field.MaxLength = min(max(source.MaxLength, units.Len(value)), l.limits.FieldValue)
	}
	if choices, picked := l.choices(source, value); choices != nil {
		field.Choices, field.Value = choices, picked
		return field, kept
	}
	field.Multiline = source.Kind == core.FieldList || source.Kind == core.FieldJSON ||
		source.MaxLength >= multilineFrom || strings.Contains(value, "\n")
	return field, kept
}

// choices returns nil unless all of a field's values, and its current one, fit a menu unchanged.
func (l layout) choices(source core.Field, value string) (choices []string, picked string) {
	choices, current := source.Choices, []string{value}
	switch source.Kind {
	case core.FieldBoolean:
		yes, no := l.say(messages.ResultYes), l.say(messages.ResultNo)
		choices = []string{yes, no}
		current[0] = cmp.Or(map[string]string{"true": yes, "yes": yes, "false": no, "no": no}[value], value)
	case core.FieldList:
		if !slices.Contains(choices, value) {
			current = strings.Split(strings.ReplaceAll(value, ", ", "\n"), "\n")
		}
	}
	altered := func(choice string) bool { return l.label(choice) != choice }
	unlisted := func(item string) bool { return value != "" && !slices.Contains(choices, item) }
	if len(choices) == 0 || len(choices) > l.limits.Options || slices.ContainsFunc(choices, altered) || slices.ContainsFunc(current, unlisted) {
		return nil, ""
	}
	return choices, strings.Join(current, "\n")
}

// typed turns the word that [layout.choices] offers for a boolean into the one that the engine reads in every language.
func (l layout) typed(source core.Field, given string) string {
	switch word := strings.TrimSpace(given); {
	case source.Kind != core.FieldBoolean:
	case strings.EqualFold(word, l.say(messages.ResultYes)):
		return "yes"
	case strings.EqualFold(word, l.say(messages.ResultNo)):
		return "no"
	}
	return given
}
