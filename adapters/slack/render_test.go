package slack

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

var awkward = []string{
	"@everyone", "@here", "<!channel>", "<@U02>", "<!subteam^S1>", "<https://example.com/a|b>", "[b](https://example.com/a)", "https://example.com/a",
	"```", "*", "_", "&", "&amp;", "<", ">", ":tada:", "😀", "عربي", "\u202e", "\x00", "\x01", " ", "\t", `"`, `\`, "a", "12.50", "2031-02-03",
}

// chance makes values that are as awkward and as long as a limit allows.
type chance struct{ *rand.Rand }

func seeded(seed uint64) chance { return chance{rand.New(rand.NewPCG(seed, 0))} }

func oneOf[V any](c chance, values ...V) V { return values[c.IntN(len(values))] }

// upTo is often the limit itself.
func (c chance) upTo(most int) int { return oneOf(c, 1, most, 1+c.IntN(most)) }

func (c chance) line(most int) string {
	palette := []string{oneOf(c, awkward...), oneOf(c, awkward...), oneOf(c, awkward...)}[:c.upTo(3)]
	units := []uint16{'x'}
	for size := c.upTo(most); len(units) < size; {
		next := utf16.Encode([]rune(oneOf(c, palette...)))
		if len(units)+len(next) > size {
			next = []uint16{'x'}
		}
		units = append(units, next...)
	}
	return string(utf16.Decode(units))
}

func (c chance) message() adapters.Message {
	message := adapters.Message{Summary: oneOf(c, "", c.line(5000)), Tone: oneOf[adapters.Tone](c, "", "waiting", "danger", "warning", "success", "neutral")}
	blocks := c.upTo(limits.Blocks)
	for range blocks {
		block := adapters.Block{Kind: oneOf[adapters.BlockKind](c, "paragraph", "heading", "quote", "code", "note", "new")}
		room := min(limits.Block, limits.Message/blocks-2)
		switch block.Kind {
		case adapters.BlockHeading:
			block.Spans = []adapters.Span{{Text: c.line(maxHeader)}}
		case adapters.BlockCode:
			block.Spans = []adapters.Span{{Text: c.line(room)}}
		default:
			block.Spans = []adapters.Span{{Text: c.line(room / 2), Bold: true}, {}, {Text: c.line(room / 2), Time: oneOf(c, time.Time{}, time.Now())}}
		}
		message.Blocks = append(message.Blocks, block)
	}
	for i := range c.IntN(11) {
		message.Buttons = append(message.Buttons, adapters.Button{ID: fmt.Sprintf("cs:%097d", i), Label: c.line(30), Style: oneOf[adapters.ButtonStyle](c, "", "primary", "danger", "new")})
	}
	if c.IntN(2) == 0 {
		message.Menu = &adapters.Menu{ID: "cs:menu", Placeholder: oneOf(c, "", c.line(limits.Label))}
		for i := range c.upTo(limits.Options) {
			message.Menu.Options = append(message.Menu.Options, core.Option{ID: fmt.Sprintf("%064d", i), Label: c.line(limits.Label)})
		}
		if menu := message.Menu; c.IntN(2) == 0 {
			menu.Most = c.upTo(len(menu.Options))
			for _, option := range menu.Options[:c.IntN(menu.Most+1)] {
				menu.Picked = append(menu.Picked, option.ID)
			}
		}
	}
	return message
}

func (c chance) form() adapters.Form {
	form := adapters.Form{ID: "cs:form", Title: c.line(limits.FormTitle), Submit: c.line(24)}
	menus := c.IntN(3)
	for i := range c.upTo(limits.FormFields) {
		field := adapters.Field{
			ID: fmt.Sprintf("%064d", i), Label: c.line(limits.FieldLabel), Hint: oneOf(c, "", c.line(limits.FieldHint)), Required: c.IntN(2) == 0,
			Kind:  oneOf[core.FieldKind](c, "text", "number", "integer", "boolean", "enum", "date", "date-time", "list", "json", "new"),
			Value: oneOf(c, "", "12.50", "-7", "2031-02-03", "2031-02-03T04:05:00Z", c.line(limits.FieldValue)), MaxLength: limits.FieldValue,
		}
		if c.IntN(2) < menus {
			for range c.upTo(limits.Options) {
				field.Choices = append(field.Choices, c.line(limits.Label))
			}
			field.Value = oneOf(c, "", field.Choices[0])
		}
		form.Fields = append(form.Fields, field)
	}
	return form
}

func TestNoMessageIsRefusedOrPings(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{NoEchoes: true})
	for seed := range uint64(60) {
		c := seeded(seed)
		first, second := c.message(), c.message()
		id := must(w.adapter.Post(w.ctx, public(general, first)))(t)
		check(t, w.adapter.Update(w.ctx, adapters.Ref{ID: id}, second))
		content := w.newest(general).Content()
		for _, block := range second.Blocks {
			if !strings.Contains(content, block.Text()) {
				t.Fatalf("seed %d: %.200q does not read as typed", seed, block.Text())
			}
		}
		if problems := w.Problems(); len(problems) > 0 {
			t.Fatalf("seed %d: %.200q", seed, problems)
		}
	}
}

func TestNoFormIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	forms := make(chan adapters.Form, 1)
	w.listen(func(adapters.Event) (adapters.Ack, error) { return adapters.Ack{Form: new(<-forms)}, nil })
	for seed := range 60 {
		form := seeded(uint64(seed)).form()
		w.ann.CloseModal()
		forms <- form
		check(t, w.ann.Command(w.ctx, general, "/countersign run"))
		check(t, w.WaitCalls(w.ctx, "views.open", seed+1))
		if modal, _ := w.ann.OpenModal(); len(modal.Inputs()) != len(form.Fields) {
			t.Fatalf("seed %d: %.200q", seed, w.Problems())
		}
	}
}

func TestHomeThatIsTooLargeKeepsItsFirstMessages(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	messages := []adapters.Message{saying("First")}
	for range limits.Home/3 - 1 {
		messages = append(messages, saying(strings.Repeat("<", limits.Block), "Open"))
	}
	check(t, w.adapter.ShowHome(w.ctx, "", w.ann.ID(), messages))
	must(w.ann.WaitHome(w.ctx, func(home standin.View) bool { return strings.HasPrefix(home.Content(), "First\n<") }))(t)
}
