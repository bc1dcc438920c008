package schema

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// Look is what some words seem to be before any field is considered, or what a field's values look like.
type Look int

// The looks.
const (
	// LookText is anything else. A field with it takes ordinary words, so its values cannot be told by sight.
	LookText Look = iota
	LookNumber
	LookMoney
	// LookMeasure is a number with a unit. A field of cents has it too, since people do not count in them unasked.
	LookMeasure
	LookDuration
	LookDay
	LookClock
	LookMoment
	// LookShaped is a field's alone: a format or a pattern that no ordinary word fits.
	LookShaped
	// LookChoice is a field's alone.
	LookChoice
	// LookNone is that of a field whose values are not to be looked for, such as a boolean or an object.
	LookNone
)

// LookOf tells what all of a text is. A date counts even if it is in doubt.
func LookOf(text string) Look {
	folded := fold(text)
	if _, ok := parseLength(folded); ok {
		return LookDuration
	}
	hasDigit := strings.ContainsAny(folded, "0123456789")
	if hasDigit {
		if look := lookOfFigure(numberText(text)); look != LookText {
			return look
		}
	}
	if m := yearLast.FindStringSubmatch(folded); m != nil && m[3] == "" {
		return LookText // 10-20 is as likely a range.
	}
	anyDay := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)
	if date, why := parseDay(folded, anyDay); !date.IsZero() || why != nil {
		return LookDay
	}
	if _, ok := lengthFromNow(folded); ok {
		return LookMoment
	}
	if !hasDigit {
		return LookText
	}
	english := englishClock(folded)
	if timeAlone.MatchString(english) {
		return LookClock
	}
	// In "tomorrow 3 laptops", 3 is no hour.
	read := readDateTime(asciiDigits(text), anyDay)
	if len(read.values) > 0 || read.doubt != nil && (strings.Contains(english, ":") || strings.Contains(english, " at ")) {
		return LookMoment
	}
	return LookText
}

func lookOfFigure(text string) Look {
	f, ok := parseFigure(text)
	if _, plain := plainDigits(f.digits); !ok || !plain || strings.Contains(f.digits, " ") {
		return LookText
	}
	look := LookNumber
	for _, word := range f.units {
		switch known := meanings(word); {
		case known != nil && known[0].money:
			look = LookMoney
		case known != nil && strings.HasSuffix(text, word):
			look = LookMeasure
		default:
			return LookText
		}
	}
	return look
}

// Cents reports whether a field counts a currency's smallest unit.
func (f Field) Cents() bool { return f.measure.unit == cent }

// lookOf gives a list the look of its items.
func (s *Schema) lookOf(view *node, m measure) Look {
	if s.kind(view) == KindList {
		view = s.view(view.get("items"))
	}
	switch s.kind(view) {
	case KindNumber, KindInteger:
		switch {
		case m.word == "":
			return LookNumber
		case m.money && m.unit != cent:
			return LookMoney
		}
		return LookMeasure
	case KindEnum:
		return LookChoice
	case KindDate:
		return LookDay
	case KindDateTime:
		return LookMoment
	case KindText:
		return lookOfText(view)
	}
	return LookNone
}

func lookOfText(view *node) Look {
	if takesDuration(view) {
		return LookDuration
	}
	if slices.Contains([]string{"email", "idn-email", "uuid", "uri", "iri", "ipv4", "ipv6"}, view.text("format")) {
		return LookShaped
	}
	pattern, err := regexp.Compile(view.text("pattern"))
	if err != nil || slices.ContainsFunc([]string{"and", "word", "Word", "ordinary"}, pattern.MatchString) {
		return LookText
	}
	return LookShaped
}
