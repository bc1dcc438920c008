package adapters

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/internal/messages"
)

// in is the layout in the language of a result or a card, whose tag is empty for English.
func (l layout) in(tag string) layout {
	l.language = l.assistant().Speaks(tag)
	return l
}

// to is the layout for what the hub says by itself to a job's sender.
func (l layout) to(j job) layout {
	l.language = l.assistant().Speaks(j.Language, j.Event.From.Locale)
	return l
}

// about gives a job the language of the result or card that it concerns.
func (j job) about(tag string) job {
	j.Language = cmp.Or(tag, "en")
	return j
}

func (l layout) say(words messages.Message) string { return l.language.Say(words) }

// Unicode's isolates, which give what is between them a direction of its own.
const leftToRight, rightToLeft, eitherWay, endIsolate = "\u2066", "\u2067", "\u2068", "\u2069"

const rightToLeftScripts = `\p{Arabic}\p{Hebrew}\p{Thaana}\p{Syriac}`

var (
	rightToLeftLetter = regexp.MustCompile(`[` + rightToLeftScripts + `]`)
	// latinRun is a value with a sign or a space in it, such as a date, an address or a command. A lone word or number needs no help.
	latinRun = regexp.MustCompile(`[/@#$+⟨-]?[\p{Latin}\d][^` + rightToLeftScripts + `،؛؟«»“”"()·]*[\p{Latin}\d%/⟩]`)
	loneWord = regexp.MustCompile(`^(\p{Latin}+|\d+)$`)
)

// ordered keeps the lines of a right-to-left language, and the Latin values in them, in reading order
// on a platform that lays text out from the left. It comes last, so no value's own marks are taken for these. A request is never touched.
func (l layout) ordered(block Block) Block {
	if !l.limits.DirectionMarks || block.Kind == BlockCode || !l.language.RightToLeft() {
		return block
	}
	lines := strings.Split(block.Text(), "\n")
	marked, line, open := Block{Kind: block.Kind}, 0, false
	add := func(spans ...Span) { marked.Spans = appendSpans(marked.Spans, spans...) }
	closeLine := func() {
		if open {
			add(Span{Text: endIsolate})
		}
		open = false
	}
	for _, span := range block.Spans {
		for i, text := range strings.Split(span.Text, "\n") {
			if span.Text = text; i > 0 {
				closeLine()
				add(Span{Text: "\n"})
				line++
			}
			if !open && rightToLeftLetter.MatchString(lines[line]) {
				add(Span{Text: rightToLeft})
				open = true
			}
			switch {
			case !open:
				add(span)
			case !span.Time.IsZero(): // The platform may write it in the reader's language.
				add(Span{Text: eitherWay}, span, Span{Text: endIsolate})
			default:
				span.Text = latinRun.ReplaceAllStringFunc(text, isolate)
				add(span)
			}
		}
	}
	if closeLine(); block.Kind == BlockHeading && units.Len(marked.Text()) > headingLimit {
		return block
	}
	return marked
}

func isolate(run string) string {
	if loneWord.MatchString(run) {
		return run
	}
	return leftToRight + run + endIsolate
}
