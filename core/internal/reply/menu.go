package reply

import (
	"fmt"

	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// maxOptionsInText bounds the menu as a reply's words list it.
const maxOptionsInText = 25

// OfMenu shows a task's menu.
func OfMenu(k *session.Task) Reply {
	menu := &Menu{
		ID: k.Prompt, Title: k.Menu.Title, Query: k.Search, Partial: k.Menu.Partial, Many: k.Menu.Many,
		CanGoBack: k.CanGoBack() && !k.Optional(), ExpiresAt: k.ExpiresAt,
	}
	lines := []messages.Message{messages.Text(menu.Title)}
	for i, option := range k.Menu.Options {
		menu.Options = append(menu.Options, Option{ID: k.OptionID(i), Label: option.Label})
		if i < maxOptionsInText {
			lines = append(lines, messages.Text(fmt.Sprintf("%d. %s", i+1, option.Label)))
		}
	}
	if more := len(menu.Options) - maxOptionsInText; more > 0 {
		lines = append(lines, messages.MoreOptions(more))
	}
	if menu.Partial {
		lines = append(lines, messages.MenuPartial)
	}
	if menu.Many > 0 {
		lines = append(lines, messages.HowToPickMany)
	}
	if k.Menu.OffersAll() {
		menu.All, lines = k.OptionID(session.AllOptions), append(lines, messages.HowToPickAll(len(menu.Options)))
	}
	return Reply{Status: NeedsSelection, Menu: menu, Private: k.Menu.Private}.Then(Echo(messages.Lines(lines...)))
}

// HowToGoOn names the fields behind a lookup that found nothing.
func HowToGoOn(tool *catalog.Tool, names []string) messages.Message {
	var titles []string
	for _, name := range names {
		if field, own := tool.Asked.Field(name); own {
			titles = append(titles, field.Title)
		}
	}
	if len(titles) == 0 {
		return messages.Message{}
	}
	return messages.GiveAnother(messages.Or(messages.Texts(titles)...), titles[len(titles)-1])
}
