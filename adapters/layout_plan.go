package adapters

import (
	"maps"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/adapters/internal/display"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// The room on a step's line for each of its summary, its address and its note, and for all of it.
const stepPartLimit, stepLineLimit = 80, 400

var separator = Span{Text: " · "}

// mayFit is false for a plan that no card could show in full, which spares laying all of it out.
func mayFit(space room, steps []core.Step) bool {
	bytes := 0
	for _, step := range steps {
		if bytes += len(step.Request.URL) + len(step.Request.Body); step.Undo != nil {
			bytes += len(step.Undo.Request.URL) + len(step.Undo.Request.Body)
		}
	}
	return 2*len(steps) <= space.blocks && bytes <= space.units*utf8.UTFMax
}

// stepBlocks are all of a plan's steps, in full.
func (l layout) stepBlocks(c *core.Confirmation) []Block {
	blocks := []Block{l.sentence(display.Overview(c))}
	for i, step := range c.Steps {
		about := l.stepOpening(c, i)
		about.Spans = appendSpans(about.Spans, Span{Text: indented(step.Summary)})
		about.addDetails(step.Details)
		l.addNote(&about, step.Note)
		blocks = append(blocks, about, requestBlock(step.Request))
		if undo := step.Undo; undo != nil {
			about = l.undoOpening(undo)
			about.addLine(l.undoState(undo)...)
			l.addNote(&about, undo.Note)
			blocks = append(blocks, about, requestBlock(undo.Request))
		}
	}
	return blocks
}

// stepOpening has the state before anything that a person wrote, so that nothing can pass for it.
func (l layout) stepOpening(c *core.Confirmation, index int) Block {
	opening := paragraph(strconv.Itoa(index+1) + ". ")
	if state := display.StepState(c, c.Steps[index]); !state.IsZero() {
		opening.Spans = append(opening.Spans, l.bold(state), separator)
	}
	return opening
}

func (l layout) undoOpening(undo *core.Undo) Block {
	opening := Block{Kind: BlockParagraph, Spans: []Span{l.bold(messages.CardItsUndo), {Text: " " + indented(undo.Summary)}}}
	opening.addDetails(undo.Details)
	return opening
}

func (l layout) undoState(undo *core.Undo) []Span {
	return l.withTime(display.UndoState(undo, slot), undo.At)
}

func (l layout) withTime(words messages.Message, t time.Time) []Span {
	return l.withSpan(words, l.timeSpan(t))
}

func (l layout) addNote(b *Block, note string) {
	if note = display.Note(l.language, note); note != "" {
		b.addLine(Span{Text: indent + indented(note)})
	}
}

// stepLine is a step on one line.
func (l layout) stepLine(c *core.Confirmation, index int) Block {
	step, line := c.Steps[index], l.stepOpening(c, index)
	brief := func(text string) Span { return Span{Text: units.Line(visibleText(text), stepPartLimit)} }
	add := func(spans ...Span) {
		if spans[0].Text != "" {
			line.Spans = appendSpans(appendSpans(line.Spans, separator), spans...)
		}
	}
	line.Spans = appendSpans(line.Spans, brief(step.Summary))
	add(brief(display.Target(step.Request)))
	wrong := display.WentWrong(step)
	if wrong {
		add(brief(display.Note(l.language, step.Note)))
	}
	// The overview speaks for an undo that only waits for a failure, and the step's state for one that it sent.
	if undo := step.Undo; undo != nil && (undo.After != "" || wrong && undo.State != core.StateSkipped) {
		add(l.undoState(undo)...)
		if wrong {
			add(brief(display.Note(l.language, undo.Note)))
		}
	}
	return l.shorten(line, stepLineLimit)
}

// byUrgency orders the positions of steps: the one that the buttons settle, those that went wrong, those in hand, and the rest.
func byUrgency(c *core.Confirmation) []int {
	var ranks [4][]int
	settled := display.Unsettled(c).Step - 1
	for i, step := range c.Steps {
		rank := 3
		switch {
		case i == settled:
			rank = 0
		case display.WentWrong(step):
			rank = 1
		case step.State == core.StateExecuting || step.State == core.StateAccepted:
			rank = 2
		}
		ranks[rank] = append(ranks[rank], i)
	}
	return slices.Concat(ranks[:]...)
}

// shortPlan is a plan that is too long for its card: its opening, a line for as many steps as fit, and how many more there are.
func (l layout) shortPlan(space room, c *core.Confirmation) []Block {
	order := byUrgency(c)
	remark := func(listed int) Block {
		var more, wrong messages.Message
		if rest := order[listed:]; len(rest) > 0 {
			more = messages.CardMoreSteps(len(rest))
			if count := len(slices.DeleteFunc(slices.Clone(rest), func(i int) bool { return !display.WentWrong(c.Steps[i]) })); count > 0 {
				wrong = messages.CardMoreWentWrong(count)
			}
		}
		return l.sentenceBlock(BlockNote, messages.Sentences(more, wrong, messages.CardShortened(messages.ButtonFullRequest)))
	}
	// No remark is longer than that for none listed.
	space = l.after(space, remark(0))
	overview := l.shorten(l.sentence(display.Overview(c)), space.units/2)
	space = l.after(space, overview)
	opening := l.within(room{space.units / 2, space.blocks - 1}, l.openingBlocks(c), paragraph(units.Ellipsis))
	list, listed := l.stepList(l.after(space, opening...), c, order)
	return slices.Concat(opening, []Block{overview}, list, []Block{remark(listed)})
}

// stepList takes steps in the given order for as long as they fit, and lists them in their own.
func (l layout) stepList(space room, c *core.Confirmation, order []int) (list []Block, listed int) {
	lines, sizes := map[int]Block{}, map[int]int{}
	left := min(space.units, space.blocks*l.limits.Block)
	for _, i := range order {
		line := l.stepLine(c, i)
		if sizes[i] = l.size(line) + 1; sizes[i] > left {
			break
		}
		lines[i], left = line, left-sizes[i]
	}
	// Lines may need more markup together than apart, so the whole is measured too.
	for listed = len(lines); listed > 0; listed-- {
		list, left = nil, 0
		for _, i := range slices.Sorted(maps.Keys(lines)) {
			if sizes[i] > left {
				list, left = append(list, Block{Kind: BlockParagraph}), l.limits.Block
			}
			list[len(list)-1].addLine(lines[i].Spans...)
			left -= sizes[i]
		}
		rest := l.after(space, list...)
		if rest.units >= 0 && rest.blocks >= 0 && !slices.ContainsFunc(list, func(b Block) bool { return l.size(b) > l.limits.Block }) {
			return list, listed
		}
		delete(lines, order[listed-1])
	}
	return nil, 0
}
