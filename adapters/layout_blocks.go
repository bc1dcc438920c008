package adapters

import (
	"cmp"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

// The hub passes sentences around as keys. Those that it lays out are put into words here.

// textBlock is for words that are not the bot's own.
func textBlock(kind BlockKind, text string) Block {
	return Block{Kind: kind, Spans: []Span{{Text: strings.ToValidUTF8(text, "\uFFFD")}}}
}

func paragraph(text string) Block { return textBlock(BlockParagraph, text) }

func (l layout) sentenceBlock(kind BlockKind, words messages.Message) Block {
	return textBlock(kind, l.say(words))
}

func (l layout) sentence(words messages.Message) Block { return l.sentenceBlock(BlockParagraph, words) }

func (l layout) span(words messages.Message) Span { return Span{Text: l.say(words)} }

func (l layout) bold(words messages.Message) Span { return Span{Text: l.say(words), Bold: true} }

// slot stands in a sentence for the value that [withSpan] styles. No other value can pass for
// it, because [visibleText] writes control characters out.
var slot = messages.Text("\x00")

// withSpan puts a styled value in the place of a sentence's [slot], wherever its language has that.
func (l layout) withSpan(words messages.Message, value Span) []Span {
	var spans []Span
	// A team's own wording may leave the value out, or repeat it.
	for i, text := range strings.Split(l.say(words), slot.Text) {
		if i > 0 {
			spans = appendSpans(spans, value)
		}
		spans = appendSpans(spans, Span{Text: text})
	}
	return spans
}

func (l layout) button(id control.ID, label messages.Message, style ButtonStyle) Button {
	return Button{ID: id.String(), Label: units.Line(l.say(label), l.limits.Button), Style: style}
}

// textOr is the text or, if that is empty, the fallback.
func (l layout) textOr(text string, fallback messages.Message) string {
	return cmp.Or(text, l.say(fallback))
}

func (b *Block) addLine(spans ...Span) {
	if len(b.Spans) > 0 {
		b.Spans = appendSpans(b.Spans, Span{Text: "\n"})
	}
	b.Spans = appendSpans(b.Spans, spans...)
}

// appendSpans joins neighbours of one style, so that a platform escapes each run as a whole.
func appendSpans(spans []Span, more ...Span) []Span {
	for _, span := range more {
		if span.Text == "" {
			continue
		}
		if last := len(spans) - 1; last >= 0 {
			joined := spans[last]
			if joined.Text = span.Text; joined == span {
				spans[last].Text += span.Text
				continue
			}
		}
		spans = append(spans, span)
	}
	return spans
}

// visibleText is a value as a card shows it, with nothing hidden.
func visibleText(text string) string { return visible.Text(strings.ToValidUTF8(text, "\uFFFD")) }
