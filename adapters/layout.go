package adapters

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	// blockGap is the room left between two blocks.
	blockGap     = 2
	headingLimit = 150
	summaryLimit = 150
	// submitLimit is for the buttons of a form.
	submitLimit = 24
)

// layout makes messages and forms that fit one platform, in one language. It does no I/O and reads no clock.
type layout struct {
	platform string
	limits   Limits
	markup   func(Block) string
	// assistant is that of the configuration in force.
	assistant func() *catalog.Assistant
	// language is set by [layout.in] and its like, before anything is said.
	language *messages.Language
	// showsIDs is [Traits.ChosenNames].
	showsIDs bool
}

// room is what a message can still take.
type room struct{ units, blocks int }

func (b Block) blank() bool { return strings.TrimSpace(b.Text()) == "" }

// divide cuts the block at a byte offset of its text.
func (b Block) divide(offset int) (head, tail Block) {
	head.Kind, tail.Kind = b.Kind, b.Kind
	for _, span := range b.Spans {
		switch {
		case offset >= len(span.Text):
			head.Spans = append(head.Spans, span)
		case offset <= 0:
			tail.Spans = append(tail.Spans, span)
		default:
			span.Time = time.Time{}
			left, right := span, span
			left.Text, right.Text = span.Text[:offset], span.Text[offset:]
			head.Spans, tail.Spans = append(head.Spans, left), append(tail.Spans, right)
		}
		offset -= len(span.Text)
	}
	return head, tail
}

func (l layout) size(block Block) int { return units.Len(l.markup(l.ordered(block))) }

// after is the room that blocks leave.
func (l layout) after(space room, blocks ...Block) room {
	for _, block := range blocks {
		space = room{space.units - l.size(block) - blockGap, space.blocks - 1}
	}
	return space
}

// take divides a block after as much as fits in limit, at the end of a line or a word if one is near.
func (l layout) take(block Block, limit int) (head, tail Block) {
	text := block.Text()
	// Escaping never shortens, so there is no need to measure what lies far past the limit.
	reach := min(len(text), max(limit, 0)*utf8.UTFMax)
	if reach == len(text) && l.size(block) <= limit {
		return block, Block{Kind: block.Kind}
	}
	start := func(offset int) int {
		for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
			offset--
		}
		return offset
	}
	end := start(sort.Search(reach, func(offset int) bool {
		head, _ := block.divide(start(offset + 1))
		return len(head.Spans) > 0 && l.size(head) > limit
	}))
	at := strings.LastIndexByte(text[:end], '\n')
	if at <= end/2 && block.Kind != BlockCode {
		at = strings.LastIndexByte(text[:end], ' ')
	}
	// Less text can need more markup, so this cut is measured too.
	if head, tail = block.divide(at + 1); at > end/2 && l.size(head) <= limit {
		return head, tail
	}
	return block.divide(end)
}

// fill moves blocks into the room, dividing those that are too long, and returns those left over.
func (l layout) fill(space room, blocks []Block) (taken, rest []Block) {
	rest = slices.Clone(blocks)
	for len(rest) > 0 {
		if rest[0].blank() {
			rest = rest[1:]
			continue
		}
		head, tail := l.take(rest[0], min(l.limits.Block, space.units-blockGap))
		if space.blocks <= 0 || head.Text() == "" {
			break
		}
		if !head.blank() {
			taken = append(taken, head)
			space.units -= l.size(head) + blockGap
			space.blocks--
		}
		// A scrap of the same block in the last of the room would only be harder to read.
		if rest[0] = tail; len(taken) > 0 && !tail.blank() && space.units < l.limits.Block/4 {
			break
		}
	}
	return taken, rest
}

// split spreads blocks over as many messages as they need.
func (l layout) split(blocks ...Block) []Message { return l.splitUpTo(math.MaxInt, blocks) }

// splitUpTo spends nothing on what comes after the first messages.
func (l layout) splitUpTo(most int, blocks []Block) []Message {
	var all []Message
	for len(all) < most {
		taken, rest := l.fill(room{l.limits.Message, l.limits.Blocks}, blocks)
		if len(taken) == 0 {
			break
		}
		all = append(all, l.finished(taken[0].Text(), taken))
		blocks = rest
	}
	return all
}

// within keeps as much of blocks as fits the room, and marks the cut if there is one.
func (l layout) within(space room, blocks []Block, mark Block) []Block {
	if kept, rest := l.fill(space, blocks); len(rest) == 0 {
		return kept
	}
	kept, _ := l.fill(l.after(space, mark), blocks)
	return append(kept, mark)
}

// message is one message, which loses the end of its blocks if they do not fit.
func (l layout) message(blocks ...Block) Message {
	kept := l.within(room{l.limits.Message, l.limits.Blocks}, blocks, l.sentenceBlock(BlockNote, messages.ChatShortened))
	if len(kept) == 0 {
		kept = []Block{paragraph(units.Ellipsis)}
	}
	return l.finished(kept[0].Text(), kept)
}

// finished makes a message of blocks that fit.
func (l layout) finished(summary string, blocks []Block) Message {
	message := Message{Summary: l.summary(summary)}
	for _, block := range blocks {
		message.Blocks = append(message.Blocks, l.ordered(block))
	}
	return message
}

func (l layout) summary(text string) string {
	return l.ordered(paragraph(units.Line(text, summaryLimit))).Text()
}

// shorten cuts one block to a limit.
func (l layout) shorten(block Block, limit int) Block {
	limit = min(limit, l.limits.Block)
	if l.size(block) <= limit {
		return block
	}
	for margin := 1; ; margin *= 2 {
		head, _ := l.take(block, limit-margin)
		head.Spans = append(slices.Clip(head.Spans), Span{Text: units.Ellipsis})
		if l.size(head) <= limit || margin > limit {
			return head
		}
	}
}

func (l layout) timeSpan(t time.Time) Span {
	return Span{Text: l.language.Time(t.In(cmp.Or(l.assistant().Timezone, time.UTC)), "2 Jan 2006, 15:04 MST"), Time: t}
}
