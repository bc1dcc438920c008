package route

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/internal/schema"
)

var (
	personMention = regexp.MustCompile(`^(?:@([\pL\d][\pL\d._-]*)|<@!?(\w+)(?:\|[^<>]*)?>)$`)
	// nearlyNumber is text such as 20k, 10-20 or 3/4, which casts doubt on a number or a date.
	nearlyNumber = regexp.MustCompile(`^\p{Nd}[^@]{0,14}$`)
	crowds       = retrieve.WordSet("here channel everyone")
	// numberLeads may stand before a number that nothing names. After "at" or "in" it is a time or a place.
	numberLeads = retrieve.WordSet("for of with me us him her them it please pls just only and für mir uns ihm ihr bitte nur und لي له لها")
)

// suits reports whether a clue is the sort of thing that a field holds. It may still not be valid.
func (f *finder) suits(s *slot, c clue, titled bool) bool {
	numberLike := c.look == schema.LookText && !c.quoted && nearlyNumber.MatchString(c.text)
	switch {
	case c.look == schema.LookChoice:
		return s.Look == schema.LookChoice && f.reads(s, c.text) || f.takesCurrency(s, c)
	case c.quoted && s.Look != schema.LookText:
		return s.Look != schema.LookNone && f.reads(s, c.text)
	case personMention.MatchString(c.text) && !c.quoted:
		return (s.says(personWords) || titled) && f.reads(s, f.textFor(s, c))
	}
	switch s.Look {
	case schema.LookNumber, schema.LookMoney, schema.LookMeasure:
		if s.identifies() || strings.HasPrefix(c.text, "#") {
			return s.identifies() && c.look == schema.LookNumber || titled && (c.look == schema.LookNumber || numberLike)
		}
		withUnit := c.look == schema.LookMeasure || c.look == schema.LookDuration
		return c.look == schema.LookNumber || c.look == schema.LookMoney || numberLike ||
			withUnit && (titled || s.Look == schema.LookMeasure)
	case schema.LookDay:
		return c.look == schema.LookDay || c.look == schema.LookMoment || numberLike
	case schema.LookMoment:
		return c.look == schema.LookDay || c.look == schema.LookMoment || c.look == schema.LookClock || numberLike
	case schema.LookDuration:
		return c.look == schema.LookDuration || f.reads(s, c.text)
	case schema.LookShaped, schema.LookChoice:
		return f.reads(s, c.text) || titled && c.look == schema.LookText
	case schema.LookText:
		code := c.look == schema.LookText && isCode(c.text) && !numberLike
		id := s.identifies() && hasDigit(c.text) && (code || c.look == schema.LookNumber) && !strings.ContainsAny(c.text, "@#:=")
		return (c.quoted || id || titled && code) && f.reads(s, c.text)
	}
	return false
}

// sure reports whether the words around a clue leave it as the field's value.
func (f *finder) sure(s *slot, c clue, titled bool) bool {
	before, after := f.before(c.from), f.after(c)
	if f.negated(c) || isOr(before) || isOr(after) {
		return false
	}
	switch c.look {
	case schema.LookText:
		if personMention.MatchString(c.text) { // "@Kim Lee" is a display name, cut short.
			return !crowds[strings.TrimPrefix(retrieve.Fold(c.text), "@")] && (after == "" || !unicode.IsUpper([]rune(f.pieces[c.to].text)[0]))
		}
		// `the "blue one"` names a record.
		return titled || s.Look != schema.LookText || !f.inStory(c) && (s.Required || !articles[before]) && !f.namesASecret(s, c.text)
	case schema.LookChoice:
		return titled || !f.inStory(c)
	case schema.LookClock:
		return false // Its day may be anywhere in the message.
	}
	// The dash of "refund it - 20" is no sign, and "5 mg/kg" is a rate.
	dashed, rate := strings.HasPrefix(c.text, "- "), c.look == schema.LookNumber && strings.Contains(after, "/") && !strings.Contains(after, "//")
	if dashed || rate || f.inStory(c) || hedgesAfter[after] || f.hedged(s, c) {
		return false
	}
	switch c.look {
	case schema.LookDay:
		return true
	case schema.LookMoment:
		return s.Look == schema.LookDay || !f.nounAfter(c) && !f.qualified(c)
	case schema.LookNumber:
		if titled {
			return !s.Cents() && (s.identifies() || s.calledBy(after) || !f.nounAfter(c) || f.isTitle(after))
		}
		return s.Look != schema.LookMeasure && (strings.HasPrefix(c.text, "#") || f.leadsNumber(s, c))
	}
	return titled || !articles[before] // "The 89 EUR grinder" describes a record.
}

func isOr(word string) bool { return word == "or" || word == "oder" || word == "او" || word == "/" }

func (f *finder) isTitle(word string) bool {
	return slices.ContainsFunc(f.slots, func(s *slot) bool { return s.calledBy(word) })
}

// hedged finds words such as "about" and "up to" before a clue, unless they name its field.
func (f *finder) hedged(s *slot, c clue) bool {
	word := f.before(c.from)
	if f.shifted(c) && !s.pointedToBy(word) {
		return true
	}
	if toWords[word] && hedgesBefore[f.before(c.from-1)] {
		word = f.before(c.from - 1)
	}
	return hedgesBefore[word] && !s.pointedToBy(word)
}

// leadsNumber is false after a noun that is no field's, as in "refund invoice 1001".
func (f *finder) leadsNumber(s *slot, c clue) bool {
	word := f.before(c.from)
	if word == "" || numberLeads[word] || f.inClue(c.from-1) {
		return true
	}
	leads := verbsOf(f.tool)
	if s.identifies() && !slices.ContainsFunc(s.words, func(own string) bool { return !idWords[own] }) {
		leads = append(leads, retrieve.Words(f.tool.Name+" "+f.tool.Title)...) // A bare "id" is that of the tool's subject.
	}
	return slices.ContainsFunc(leads, func(lead string) bool { return inflects(word, lead) || inflects(lead, word) })
}

// textFor is the part of a clue that a field reads: a mention's name, or a moment's day.
func (f *finder) textFor(s *slot, c clue) string {
	if m := personMention.FindStringSubmatch(c.text); m != nil && !c.quoted {
		switch about := strings.ToLower(s.Name + s.Title + s.Description); {
		case s.Look == schema.LookShaped && f.reads(s, c.text):
			return c.text
		case m[2] != "" && (s.Look == schema.LookShaped || strings.Contains(about, "slack") || strings.Contains(about, "discord")):
			return m[2]
		}
		return m[1] // A platform's id is no one's login, so it gives nothing.
	}
	if s.Look == schema.LookDay && c.look == schema.LookMoment {
		for to := c.to - 1; to > c.from; to-- {
			if day := f.run(c.from, to).text; schema.LookOf(day) == schema.LookDay {
				return day
			}
		}
	}
	return c.text
}

func (f *finder) reads(s *slot, text string) bool {
	_, problem := f.tool.Input.ReadTyped(s.Name, text, f.now)
	return text != "" && problem == nil
}
