package adapters

import (
	"flag"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// A -rapid.seed on the command line still wins.
func init() { _ = flag.Set("rapid.seed", "1") }

// testMarkup grows some characters fivefold, as real escaping does.
func testMarkup(block Block) string {
	text := "<" + string(block.Kind) + ">"
	for _, span := range block.Spans {
		marks := ""
		for mark, on := range map[string]bool{"*": span.Bold, "_": span.Italic, "~": span.Strike, "`": span.Code} {
			if on {
				marks += mark
			}
		}
		sorted := []byte(marks)
		slices.Sort(sorted)
		text += string(sorted) + html.EscapeString(span.Text) + string(sorted)
	}
	return text
}

func testLayout(limits Limits) layout {
	limits, _ = limits.withDefaults()
	return layout{limits: limits, markup: testMarkup, assistant: func() *catalog.Assistant { return &catalog.Assistant{Languages: messages.BuiltIn()} }}
}

func textOf(messages ...Message) string {
	var lines []string
	for _, message := range messages {
		for _, block := range message.Blocks {
			lines = append(lines, block.Text())
		}
	}
	return strings.Join(lines, "\n")
}

func labelsOf(message Message) (labels []string) {
	for _, button := range message.Buttons {
		labels = append(labels, button.Label)
	}
	return labels
}

func unspaced(text string) string { return strings.Join(strings.Fields(text), "") }

func misfit(l layout, m Message) error {
	total, limit := 0, l.limits.Message
	if m.Tone != "" {
		limit = l.limits.Card
	}
	for _, block := range m.Blocks {
		if size := l.size(block); size > l.limits.Block || block.blank() || !utf8.ValidString(block.Text()) {
			return fmt.Errorf("a block of %d units is too long, blank or broken: %.40q", size, block.Text())
		}
		total += l.size(block) + blockGap
	}
	if total > limit || len(m.Blocks) == 0 || len(m.Blocks) > l.limits.Blocks {
		return fmt.Errorf("%d units in %d blocks", total, len(m.Blocks))
	}
	return nil
}

var awkwardText = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.SampledFrom([]string{"a", "&", "😀", " ", "\n", "word ", "\u202E", "```", "\xff", "é"})
	return strings.Repeat(strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, "pieces"), ""), rapid.SampledFrom([]int{1, 30, 200, 900}).Draw(t, "times"))
})

var anyLimits = rapid.Custom(func(t *rapid.T) Limits {
	size := rapid.IntRange(500, 6000)
	return Limits{Message: size.Draw(t, "message"), Card: size.Draw(t, "card"), Block: size.Draw(t, "block"), Blocks: rapid.IntRange(8, 48).Draw(t, "blocks")}
})

func TestAnyCardFitsAndCanBeReadInFull(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		l, text := testLayout(anyLimits.Draw(t, "limits")), func() string { return awkwardText.Draw(t, "text") }
		c := &core.Confirmation{
			ID: "C1", State: rapid.SampledFrom([]core.State{core.StatePending, core.StateUnknown, core.StateSucceeded}).Draw(t, "state"),
			Title: text(), Summary: text(), Notices: []string{text()}, Details: []core.Detail{{Name: text(), Value: text()}}, Reason: text(),
			RequestedBy: core.Person{Name: text()}, Request: core.Request{Method: "POST", URL: "/x", Body: text()},
		}
		card, whole := l.card(c), l.wholeCard(c, math.MaxInt)
		for _, message := range append(whole, card) {
			if err := misfit(l, message); err != nil {
				t.Fatal(err)
			}
		}
		request := unspaced(requestBlock(c.Request).Text())
		if !strings.Contains(unspaced(textOf(whole...)), request) {
			t.Fatal("the full request lost something")
		}
		if unspaced(textOf(card)) != unspaced(textOf(whole...)) && !slices.Contains(labelsOf(card), "Full request") {
			t.Fatal("a shortened card has no way to the rest")
		}
		if words, _ := stateLabel(c); !strings.Contains(textOf(card), words.String()) {
			t.Fatal("the card lost its state")
		}
	})
}

func FuzzMarkdownFits(f *testing.F) {
	for _, seed := range []string{"# h\n\n- a\n  - `b`\n\n> q", "[a](b) ![c](d) <e>", "|a|\n|-|\n|b|", "-\n- ```\n  x", strings.Repeat("*&* ", 900), "#"} {
		f.Add(seed)
	}
	l := testLayout(Limits{Message: 500})
	f.Fuzz(func(t *testing.T, markdown string) {
		blocks := fromMarkdown(markdown)
		messages := l.split(blocks...)
		for _, message := range messages {
			if err := misfit(l, message); err != nil {
				t.Fatal(err)
			}
		}
		if unspaced(textOf(messages...)) != unspaced(textOf(Message{Blocks: blocks})) {
			t.Fatal("splitting changed the words")
		}
	})
}

func TestALongRunOfSpacesLosesNothingAfterIt(t *testing.T) {
	messages := testLayout(Limits{Message: 500, Block: 4000}).split(paragraph(strings.Repeat(" ", 900) + "end"))
	if unspaced(textOf(messages...)) != "end" {
		t.Errorf("got %+v", messages)
	}
}

func TestMarkdown(t *testing.T) {
	for markdown, want := range map[string]string{
		"**b** *i* ~~s~~ `a\\*b`":              "<paragraph>*b* _i_ ~s~ `a\\*b`",
		"[pay here](https://x.example/a\\_b)":  "<paragraph>pay here (https://x.example/a_b)",
		"[x][r]\n\n[r]: https://x.example":     "<paragraph>x (https://x.example)",
		"<https://x.example>":                  "<paragraph>https://x.example",
		"![a chart](https://x.example/?d=key)": "<paragraph>a chart",
		"hi <a href=x>you</a> \\* &copy;":      "<paragraph>hi &lt;a href=x&gt;you&lt;/a&gt; * ©",
		"# Title\n> one\n> two":                "<heading>Title|<quote>one\ntwo",
		"3. a\n4. b\n   - c":                   "<paragraph>3. a\n4. b\n    • c",
		"```go\nx := `*`\n```":                 "<code>x := `*`",
		"|id|name|\n|-|-|\n|1234|Ada|":         "<code>id    name\n1234  Ada",
	} {
		var got []string
		for _, block := range testLayout(Limits{}).message(fromMarkdown(markdown)...).Blocks {
			got = append(got, testMarkup(block))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q became %q, want %q", markdown, strings.Join(got, "|"), want)
		}
	}
}

func TestCardButtons(t *testing.T) {
	for want, c := range map[string]core.Confirmation{
		"Approve,Reject,Reject with reason,Withdraw":             {State: core.StatePending, Actions: []core.Action{"approve", "reject", "withdraw"}},
		"Approve,Reject,Reject with reason,Edit,Withdraw,Reveal": {State: core.StatePending, Actions: []core.Action{"approve", "reject", "edit", "withdraw", "reveal"}},
		"It happened,It did not,Try again":                       {State: core.StateUnknown, Actions: []core.Action{"settle", "retry"}},
		"It happened,It did not":                                 {State: core.StateUnknown, Actions: []core.Action{"settle"}},
		"Try again":                                              {State: core.StateFailed, Actions: []core.Action{"retry"}},
		"":                                                       {State: core.StateExecuting, Editable: true, Masked: true},
	} {
		if got := strings.Join(labelsOf(testLayout(Limits{}).card(&c)), ","); got != want {
			t.Errorf("a %s card has %q, want %q", c.State, got, want)
		}
	}
}

func TestCardButtonsFollowActionsAlone(t *testing.T) {
	for _, state := range []core.State{core.StatePending, core.StateAccepted, core.StateUnknown, core.StateFailed, core.StateExpired} {
		for want, actions := range map[string][]core.Action{
			"":                       nil,
			"Withdraw":               {"escalate", core.ActionWithdraw},
			"Edit,Reveal,Try again":  {core.ActionEdit, core.ActionReveal, core.ActionRetry},
			"It happened,It did not": {core.ActionSettle},
		} {
			for _, c := range []core.Confirmation{{}, {Editable: true, Masked: true, Successor: "C2"}} {
				c.State, c.Actions = state, actions
				if got := strings.Join(labelsOf(testLayout(Limits{}).card(&c)), ","); got != want {
					t.Errorf("%+v has %q, want %q", c, got, want)
				}
			}
		}
	}
}

func TestAStyledValueGoesWhereItsSentenceHasIt(t *testing.T) {
	name := visibleText("A" + slot.Text)
	got := testLayout(Limits{}).withSpan(messages.Sentences(messages.Text(name), slot, messages.Text("z")), Span{Text: "b", Bold: true})
	if want := []Span{{Text: name + " "}, {Text: "b", Bold: true}, {Text: " z"}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestACardSaysItsTitleOnce(t *testing.T) {
	card := testLayout(Limits{}).card(&core.Confirmation{State: core.StatePending, Title: "Restart", Summary: "Restart"})
	if text := textOf(card); strings.Count(text, "Restart") != 1 {
		t.Errorf("the card reads %q", text)
	}
}

func TestHomeFitsAndCountsWhatIsLeftOut(t *testing.T) {
	var inbox core.Inbox
	for i := range 40 {
		inbox.Waiting = append(inbox.Waiting, core.Confirmation{ID: fmt.Sprint(i), State: core.StatePending, Title: "T", Summary: "S"})
	}
	page := testLayout(Limits{}).home(inbox)
	blocks := 0
	for _, message := range page {
		blocks += len(message.Blocks) + homeOverhead
	}
	if want := fmt.Sprintf("%d more", 40-(len(page)-2)); blocks > 100 || !strings.HasPrefix(textOf(page[len(page)-1]), want) {
		t.Errorf("%d blocks, ending in %q; want at most 100, ending in %q", blocks, textOf(page[len(page)-1]), want)
	}
}

func TestEditKeepsWhatAFormCannotShow(t *testing.T) {
	l := testLayout(Limits{})
	d := draft{Job: job{Call: callEdit}, Form: core.Form{Fields: []core.Field{
		{Name: "essay", Kind: core.FieldText, Required: true, Value: strings.Repeat("x", 5000)},
		{Name: "secret", Kind: core.FieldText, Sensitive: true},
		{Name: "padded", Kind: core.FieldText, Value: " a\r\nb "},
		{Name: "a note", Kind: core.FieldText, Value: "old"},
		{Name: "size", Kind: core.FieldEnum, Choices: []string{"s", strings.Repeat("l", 200)}, Value: "s"},
	}}}
	for _, field := range l.formPage("D", d, 0).Fields {
		if field.Required || field.Choices != nil || units.Len(field.Value) > field.MaxLength {
			t.Errorf("%s cannot be left as it is, or does not fit: %+v", field.ID, field)
		}
	}
	l.readPage(&d, 0, map[string]string{"padded": "a\nb", "3": "", "size": "s"})
	if got := fmt.Sprint(d.Job.Typed); got != "map[a note:]" {
		t.Errorf("the edit is %s, want only the note cleared", got)
	}
}
