package adapters

import (
	"cmp"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

// The hub passes sentences around as keys. Those that it lays out are put into words here.

// textBlock is for words that are not the bot's own.
func textBlock(kind BlockKind, text string) Block {
	return Block{Kind: kind, Spans: []Span{{Text: strings.ToValidUTF8(text, "\uFFFD")}}}
}

func paragraph(text string) Block { return textBlock(BlockParagraph, text) }

func sentenceBlock(kind BlockKind, words messages.Message) Block {
	return textBlock(kind, words.String())
}

func sentence(words messages.Message) Block { return sentenceBlock(BlockParagraph, words) }

func span(words messages.Message) Span { return Span{Text: words.String()} }

func bold(words messages.Message) Span { return Span{Text: words.String(), Bold: true} }

// slot stands in a sentence for the value that [withSpan] styles. No other value can pass for
// it, because [visibleText] writes control characters out.
var slot = messages.Text("\x00")

// withSpan puts a styled value in the place of a sentence's [slot], wherever its language has that.
func withSpan(words messages.Message, value Span) []Span {
	before, after, _ := strings.Cut(words.String(), slot.Text)
	return appendSpans(nil, Span{Text: before}, value, Span{Text: after})
}

func button(id control.ID, label messages.Message, style ButtonStyle) Button {
	return Button{ID: id.String(), Label: label.String(), Style: style}
}

// textOr is the text or, if that is empty, the fallback.
func textOr(text string, fallback messages.Message) string { return cmp.Or(text, fallback.String()) }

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
