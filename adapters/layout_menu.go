package adapters

import (
	"slices"
	"strconv"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// untick starts the id of an option whose pick takes its tick away, on a platform with no
// multiple choice. Unlike a toggle, that comes out the same when it is repeated.
const untick = "untick:"

// tickedLimit is the room for the names of what is ticked.
const tickedLimit = 200

// menuView is how a person has left a menu.
type menuView struct {
	page   int
	ticked ticks
	// typing is zero where the bot hears whatever is typed.
	typing messages.Message
}

// pageOf gives the bounds of a page's options. A page past the end is the last.
func (l layout) pageOf(selection *core.Selection, wanted int) (page, first, end int) {
	size := l.limits.Options
	page = min(wanted, max(len(selection.Options)-1, 0)/size)
	return page, page * size, min((page+1)*size, len(selection.Options))
}

func (l layout) menu(result core.Result, view menuView, words ...Block) Message {
	selection := result.Selection
	page, first, end := l.pageOf(selection, view.page)
	paged := len(selection.Options) > l.limits.Options

	var remarks []messages.Message
	if selection.Query != "" {
		remarks = append(remarks, messages.MenuSearched(units.Line(visibleText(selection.Query), 80)))
	}
	if paged {
		remarks = append(remarks, messages.MenuShowing(first+1, end, len(selection.Options)))
	}
	if selection.Partial {
		remarks = append(remarks, messages.MenuPartial)
	}
	if selection.Many > 0 {
		words = append(words, l.tickedBlock(selection, view.ticked))
		if remarks = append(remarks, messages.MenuHowToTick, view.typing); paged {
			remarks = append(remarks, messages.MenuTicksAreKept)
		}
	}
	message := l.message(append(words, l.sentenceBlock(BlockNote, messages.Sentences(remarks...)))...)
	switch {
	case first == end:
	case selection.Many > 0:
		message.Menu = l.manyMenu(selection, menuView{page: page, ticked: view.ticked})
	default:
		message.Menu = &Menu{
			ID:          control.ID{Verb: control.Pick, Target: selection.ID}.String(),
			Placeholder: l.label(l.textOr(selection.Title, messages.MenuPlaceholder)),
			Options:     l.options(selection.Options[first:end]),
		}
	}
	add := func(when bool, verb control.Verb, page int, label messages.Message, style ButtonStyle) {
		if when {
			id := control.ID{Verb: verb, Target: selection.ID, Page: page}
			message.Buttons = append(message.Buttons, l.button(id, label, style))
		}
	}
	add(selection.Many > 0, control.PickTicked, 0, messages.ButtonContinue, StylePrimary)
	add(selection.All != "", control.PickAll, 0, messages.ButtonAll(len(selection.Options)), "")
	add(page > 0, control.Turn, page-1, messages.ButtonPrevious, "")
	add(end < len(selection.Options), control.Turn, page+1, messages.ButtonNext, "")
	add(paged || selection.Partial || selection.Query != "", control.Search, 0, messages.ButtonSearch, "")
	add(selection.CanGoBack, control.Back, 0, messages.ButtonBack, "")
	add(result.Status != core.StatusCompleted, control.Cancel, 0, messages.ButtonCancel, "")
	return message
}

// tickedBlock names what is ticked on all of the pages.
func (l layout) tickedBlock(selection *core.Selection, ticked ticks) Block {
	if len(ticked.Options) == 0 {
		return Block{}
	}
	block := l.sentence(messages.PickedMany(len(ticked.Options), ticked.Names))
	if len(ticked.Options) > selection.Many {
		block.addLine(l.bold(messages.TooManyPicked(selection.Many)))
	}
	return block
}

// manyMenu numbers its options, so that they can also be typed as "1, 3, 5-8".
func (l layout) manyMenu(selection *core.Selection, view menuView) *Menu {
	page, first, end := l.pageOf(selection, view.page)
	menu := &Menu{
		ID:          control.ID{Verb: control.Tick, Target: selection.ID, Page: page}.String(),
		Placeholder: l.label(l.say(messages.MenuPlaceholderMany)),
	}
	for i, option := range selection.Options[first:end] {
		option.Label = strconv.Itoa(first+i+1) + ". " + l.label(option.Label)
		switch ticked := slices.Contains(view.ticked.Options, option.ID); {
		case l.limits.MultipleChoice && ticked:
			menu.Picked = append(menu.Picked, option.ID)
		case l.limits.MultipleChoice:
		case ticked:
			option.ID, option.Label = untick+option.ID, "☑ "+option.Label
		default:
			option.Label = "☐ " + option.Label
		}
		option.Label = units.Cut(option.Label, l.limits.Label)
		menu.Options = append(menu.Options, option)
	}
	if l.limits.MultipleChoice {
		menu.Most = max(min(selection.Many, end-first), len(menu.Picked))
	}
	return menu
}

func (l layout) options(options []core.Option) []core.Option {
	fitted := make([]core.Option, min(len(options), l.limits.Options))
	for i := range fitted {
		fitted[i] = core.Option{ID: options[i].ID, Label: l.label(options[i].Label)}
	}
	return fitted
}

func (l layout) label(text string) string {
	return units.Cut(l.textOr(units.Line(visibleText(text), l.limits.Label), messages.MenuUnnamed), l.limits.Label)
}
