package adapters

import (
	"cmp"
	"slices"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// maxMessages bounds one answer, so that a result cannot flood a channel.
const maxMessages = 8

// answer is a result, laid out. Cards are no part of it: the engine has them delivered.
type answer struct {
	messages []Message
	// prompt is the id of the menu or question in the last message, if there is one.
	prompt string
	// question is what that message says once its controls are gone.
	question string
	// ending is what the message that was pressed says below its question, once it is over.
	ending []Block
	// words counts the messages that come before the prompt.
	words int
	// inPlace means that the prompt has replaced an earlier message, and is not among messages.
	inPlace bool
}

// answer puts a menu or a question in a message of its own, so that turning its
// pages or closing it takes nothing else away. addressee, if set, is named at the end.
func (l layout) answer(result core.Result, view menuView, addressee string) answer {
	parts := textParts(result)
	var a answer
	switch {
	case result.Selection != nil:
		a.prompt, a.question = result.Selection.ID, l.textOr(result.Selection.Title, messages.MenuQuestion)
	case result.Form != nil && result.Form.ID != "":
		a.prompt, a.question = result.Form.ID, result.Form.Title
	}
	lead := ""
	if last := len(parts) - 1; a.prompt != "" && result.Status != core.StatusCompleted && last >= 0 && parts[last].Kind == core.PartText {
		lead, parts = parts[last].Text, parts[:last]
	}

	blocks, footer := partBlocks(parts), Block{}
	if addressee != "" {
		footer = l.sentenceBlock(BlockNote, messages.ChatFor(addressee))
	}
	if a.prompt == "" && len(blocks) > 0 {
		blocks = append(blocks, footer)
	}
	a.messages = l.split(blocks...)
	if len(a.messages) > maxMessages {
		a.messages = append(a.messages[:maxMessages-1], l.message(l.sentenceBlock(BlockNote, messages.ChatRestTooLong)))
	}
	switch a.words = len(a.messages); {
	case result.Selection != nil:
		a.messages = append(a.messages, l.menu(result, view, paragraph(lead), paragraph(a.question), footer))
	case a.prompt != "":
		how := Block{}
		if !view.typing.IsZero() && (len(result.Missing) == 0 || !result.Missing[0].Sensitive) {
			how = l.sentence(view.typing)
		}
		message := l.message(paragraph(cmp.Or(lead, a.question)), how, footer)
		if len(result.Missing) > 0 {
			a.question = l.say(messages.ChatAskedFor(a.question, commaList(titles(result.Missing))))
		}
		message.Buttons = []Button{
			l.button(control.ID{Verb: control.Answer, Target: a.prompt}, messages.ButtonOpenForm, StylePrimary),
			l.button(control.ID{Verb: control.Cancel, Target: a.prompt}, messages.ButtonCancel, ""),
		}
		a.messages = append(a.messages, message)
	}
	return a
}

// listButtons go on with a list of records.
func (l layout) listButtons(list *core.List, files bool) (buttons []Button) {
	if list.More {
		buttons = append(buttons, l.button(control.ID{Verb: control.NextPage, Target: list.ID}, messages.ButtonMore, ""))
	}
	if files {
		buttons = append(buttons, l.button(control.ID{Verb: control.Export, Target: list.ID}, messages.ButtonCSV, ""))
	}
	return buttons
}

func titles(fields []core.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = cmp.Or(field.Title, field.Name)
	}
	return names
}

func commaList(items []string) messages.Message { return messages.Join(", ", messages.Texts(items)...) }

// textParts returns the parts that no card or menu repeats.
func textParts(result core.Result) []core.Part {
	switch {
	case len(result.Parts) > 0:
		return slices.DeleteFunc(slices.Clone(result.Parts), func(part core.Part) bool { return part.Kind == core.PartEcho })
	case result.Error != nil:
		return []core.Part{{Kind: core.PartText, Text: result.Error.Message}}
	case result.Text != "":
		return []core.Part{{Kind: core.PartText, Text: result.Text}}
	}
	return nil
}

func partBlocks(parts []core.Part) []Block {
	var blocks []Block
	for _, part := range parts {
		switch part.Kind {
		case core.PartMarkdown:
			blocks = append(blocks, fromMarkdown(part.Text)...)
		case core.PartLink:
			blocks = append(blocks, Block{Kind: BlockParagraph, Spans: []Span{{Text: part.Text, Link: true}}})
		case core.PartTable:
			blocks = append(blocks, textBlock(BlockCode, part.Text))
		default:
			blocks = append(blocks, paragraph(part.Text))
		}
	}
	return blocks
}
