package schema

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Past these, words are harder to follow than an example.
const (
	maxShapeParts = 7
	maxShapeSigns = 8
	maxSample     = 60
)

// wantsPattern says what a pattern takes in words and by example. People are never shown the pattern.
func wantsPattern(phrase messages.Message, view *node) messages.Message {
	pattern := view.text("pattern")
	examples := durationExamples(pattern)
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return messages.WantsInForm(phrase)
	}
	shaped, inWords := wantsShape(phrase, sequence(tree))
	switch {
	case examples != nil:
		shaped = messages.WantsDuration
	case !inWords:
		shaped = messages.WantsInForm(phrase)
	}
	if given := view.list("examples"); len(given) > 0 {
		examples = []string{jsonvalue.Text(plain(given[0]))}
	} else if given := view.text("example"); given != "" {
		examples = []string{given}
	}
	if examples != nil {
		return messages.WantsSuchAs(shaped, messages.Or(messages.Texts(examples)...))
	}
	// A sample knows nothing of a format or a length beside the pattern.
	if !inWords && phrase.Key == messages.WantsText.Key {
		made := sample(tree)
		if matches, _ := regexp.MatchString(pattern, made); matches && made != "" && len(made) <= maxSample {
			return messages.WantsShapedLike(phrase, made)
		}
	}
	return shaped
}

// sequence lists what a pattern matches one after another.
func sequence(tree *syntax.Regexp) (parts []*syntax.Regexp) {
	if tree.Op != syntax.OpConcat && tree.Op != syntax.OpCapture {
		return []*syntax.Regexp{tree}
	}
	for _, sub := range tree.Sub {
		parts = append(parts, sequence(sub)...)
	}
	return parts
}

func wantsShape(phrase messages.Message, parts []*syntax.Regexp) (messages.Message, bool) {
	starts, ends := parts[0].Op == syntax.OpBeginText, parts[len(parts)-1].Op == syntax.OpEndText
	if starts {
		parts = parts[1:]
	}
	if ends {
		parts = parts[:len(parts)-1]
	}
	words := mapped(parts, wantsPart)
	if len(words) == 0 || len(words) > maxShapeParts || slices.ContainsFunc(words, messages.Message.IsZero) {
		return messages.Message{}, false
	}
	shape := words[0]
	for _, next := range words[1:] {
		shape = messages.ShapeThen(shape, next)
	}
	switch {
	case starts && ends:
		return messages.WantsMadeOf(phrase, shape), true
	case starts:
		return messages.WantsStarting(phrase, shape), true
	case ends:
		return messages.WantsEnding(phrase, shape), true
	}
	return messages.WantsHolding(phrase, shape), true
}

// wantsPart words fixed text or a run of one class of characters, and is zero for anything else.
func wantsPart(part *syntax.Regexp) messages.Message {
	least, most := repeats(part)
	if least != 1 || most != 1 || part.Op == syntax.OpRepeat {
		part = part.Sub[0]
	}
	var run messages.Message
	switch count := wantsClass(part); {
	case part.Op == syntax.OpLiteral && most == 1:
		run = messages.Text(strconv.Quote(string(part.Rune)))
	case count == nil:
		return messages.Message{}
	case most < 0:
		run = messages.ShapeAtLeast(count(max(least, 1)))
	case least == most || most == 1:
		run = count(most)
	default:
		run = messages.ShapeBetween(max(least, 1), count(most))
	}
	if least == 0 {
		return messages.ShapeOptional(run)
	}
	return run
}

// repeats gives -1 for no upper limit.
func repeats(part *syntax.Regexp) (least, most int) {
	switch part.Op {
	case syntax.OpStar:
		return 0, -1
	case syntax.OpPlus:
		return 1, -1
	case syntax.OpQuest:
		return 0, 1
	case syntax.OpRepeat:
		return part.Min, part.Max
	}
	return 1, 1
}

// characterKinds have the wider before the narrower.
var characterKinds = []struct {
	characters string
	several    messages.Message
	count      func(int) messages.Message
}{
	{"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", messages.ShapeAnyLetters, messages.ShapeLetters},
	{"ABCDEFGHIJKLMNOPQRSTUVWXYZ", messages.ShapeAnyCapitals, messages.ShapeCapitals},
	{"abcdefghijklmnopqrstuvwxyz", messages.ShapeAnySmallLetters, messages.ShapeSmallLetters},
	{"0123456789", messages.ShapeAnyDigits, messages.ShapeDigits},
}

// wantsClass gives the words for so many of a class's characters, or nil if it has none.
func wantsClass(class *syntax.Regexp) func(int) messages.Message {
	if class.Op == syntax.OpAnyChar || class.Op == syntax.OpAnyCharNotNL {
		return messages.ShapeCharacters
	}
	if class.Op != syntax.OpCharClass || len(class.Rune) == 0 || class.Rune[len(class.Rune)-1] > unicode.MaxASCII {
		return nil
	}
	var left []rune
	for span := range slices.Chunk(class.Rune, 2) {
		for r := span[0]; r <= span[1]; r++ {
			left = append(left, r)
		}
	}
	var kinds []messages.Message
	for _, kind := range characterKinds {
		rest := slices.DeleteFunc(slices.Clone(left), func(r rune) bool { return strings.ContainsRune(kind.characters, r) })
		if len(left)-len(rest) < len(kind.characters) {
			continue
		}
		if len(rest) == 0 && kinds == nil {
			return kind.count
		}
		left, kinds = rest, append(kinds, kind.several)
	}
	var signs []messages.Message
	for len(left) > 0 {
		run := 1
		for run < len(left) && left[run] == left[0]+rune(run) && alphanumeric(left[0]) && alphanumeric(left[run]) {
			run++
		}
		if !unicode.IsPrint(left[0]) {
			return nil
		}
		if run > 2 {
			signs, left = append(signs, messages.ShapeRange(string(left[0]), string(left[run-1]))), left[run:]
		} else {
			signs, left = append(signs, messages.Text(strconv.Quote(string(left[0])))), left[1:]
		}
	}
	if len(signs) > maxShapeSigns {
		return nil
	}
	return func(count int) messages.Message {
		return messages.ShapeAmong(messages.ShapeCharacters(count), messages.Or(slices.Concat(kinds, signs)...))
	}
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// sample makes short text that a pattern is likely to match.
func sample(tree *syntax.Regexp) string {
	switch tree.Op {
	case syntax.OpLiteral:
		return string(tree.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for _, r := range "a1A" + characterKinds[0].characters + "234567890-_.:/+ " {
			for span := range slices.Chunk(tree.Rune, 2) {
				if span[0] <= r && r <= span[1] {
					return string(r)
				}
			}
		}
		return ""
	case syntax.OpAlternate:
		return sample(tree.Sub[0])
	}
	least, _ := repeats(tree)
	return strings.Repeat(strings.Join(mapped(tree.Sub, sample), ""), least)
}
