package slack

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
	"github.com/countersign-bot/countersign/store/memory"
)

const valuesConfig = `
version: 1
limits: {messages_per_user: 0, tool_calls: 0}
apis:
  desk: {base_url: "${{ env.NOTES_URL }}"}
tools:
  add_note:
    description: Add a note.
    input: {type: object, required: [value], properties: {value: {type: string}}}
    request: &request {api: desk, method: POST, path: /, body: {value: "${{ args.value }}"}}
  lock_account:
    description: Lock an account.
    input: {type: object, required: [value], properties: {value: {type: string, format: email}}}
    request: *request
  page_member:
    description: Page a member.
    input: {type: object, required: [value], properties: {value: {type: string, pattern: "^U[A-Z0-9]+$"}}}
    request: *request
  save_link:
    description: Save a link.
    input: {type: object, required: [value], properties: {value: {type: string, format: uri}}}
    request: *request
`

func botWithoutModel(t *testing.T, options standin.Options) *bot {
	b := &bot{workspace: newWorkspace(t, overSocket, options)}
	return b.runWith(valuesConfig, core.Models{}, memory.New(memory.Options{}))
}

func (b *bot) sees(channel, thread, text string) {
	b.t.Helper()
	must(b.Wait(b.ctx, channel, thread, standin.Saying(text)))(b.t)
}

func (b *bot) asks(channel, thread string) standin.Message {
	b.t.Helper()
	return must(b.Wait(b.ctx, channel, thread, standin.WithButton("Open form")))(b.t)
}

func TestAQuestionAfterACommandSaysHowToBeHeard(t *testing.T) {
	t.Parallel()
	for _, plain := range []bool{false, true} {
		b := botWithoutModel(t, standin.Options{PlainCommands: plain})
		check(t, b.ann.Command(b.ctx, general, "/countersign ask add a note"))
		if question := b.asks(general, "").Content(); strings.Contains(question, "it here") || !strings.Contains(question, "/countersign ask") {
			t.Errorf("it asks %q", question)
		}
		const answer = "if a < 5 and b > 3, see https://example.com/a/rather/long/path/to/one/of/the/reports"
		check(t, b.ann.Command(b.ctx, general, "/countersign ask "+answer))
		b.sees(general, "", `{"value":"`+answer+`"}`)
	}
}

func TestAGroupMessageIsHeard(t *testing.T) {
	t.Parallel()
	b := botWithoutModel(t, standin.Options{Scopes: manifestScopes(t)})
	b.SetChannel(standin.Channel{ID: "C0THREE", Group: true})
	asked := b.ann.Mention("C0THREE", "add a note")
	if question := b.asks("C0THREE", asked.TS).Content(); !strings.HasSuffix(question, "Type your answer.") {
		t.Errorf("in a thread it asks %q", question)
	}
	b.ann.Say("C0THREE", asked.TS, "milk")
	b.sees("C0THREE", asked.TS, "Asked by Ann (U01)")
}

func TestAnAnswerGivesItsFieldWhatItStandsFor(t *testing.T) {
	t.Parallel()
	b := botWithoutModel(t, standin.Options{})
	b.Person("U0LOU").Named("lou").At("lou@example.com")
	markup := func(text string) func(*standin.Person) {
		return func(p *standin.Person) { p.SayMarkup(p.DM(), "", text) }
	}
	forward := func(own, shared string) func(*standin.Person) {
		return func(p *standin.Person) { p.Forward(own, shared) }
	}
	for i, c := range []struct {
		request string
		answer  func(*standin.Person)
		want    string
	}{
		{"lock an account", markup("<@U0LOU>"), "lou@example.com"},
		{"lock an account", markup("value: <@U0LOU>"), "lou@example.com"},
		{"page a member", markup("<@U0LOU>"), "U0LOU"},
		{"add a note", markup("ask <@U0LOU> or <@U0LOUGONE>"), "ask @lou or @U0LOUGONE"},
		{"save a link", markup("<https://example.com/x|our page>"), "https://example.com/x"},
		{"add a note", markup("<https://example.com/q/2031/all|example.com/q/…>"), "https://example.com/q/2031/all"},
		{"add a note", func(p *standin.Person) { p.TellInCode("*db-2*") }, "*db-2*"},
		{"add a note", forward("", "cancel"), "cancel"},
		{"lock an account", forward("", "Could you look at <mailto:jo@example.com|jo@example.com> today?"), "jo@example.com"},
		{"", forward("lock an account", "Could you look at <mailto:jo@example.com|jo@example.com> today?"), "jo@example.com"},
	} {
		person := b.Person("U1" + strconv.Itoa(i))
		if c.request != "" {
			person.Tell(c.request)
			b.asks(person.DM(), "")
		}
		c.answer(person)
		b.sees(person.DM(), "", `{"value":"`+c.want+`"}`)
	}

	asked := b.ann.Mention(general, "lock an account")
	b.asks(general, asked.TS)
	b.ann.SayMarkup(general, asked.TS, "<@U0LOU>")
	b.sees(general, asked.TS, `{"value":"lou@example.com"}`)

	b.ann.Forward("", "add a note")
	b.sees(b.ann.DM(), "", "what I should do with it")
	b.ann.Tell("add a note")
	b.asks(b.ann.DM(), "")
	b.ann.TellInCode("cancel")
	b.sees(b.ann.DM(), "", "Cancelled")
}

func TestAMentionIsNoAddressWithoutTheScope(t *testing.T) {
	t.Parallel()
	b := botWithoutModel(t, standin.Options{Scopes: slices.DeleteFunc(manifestScopes(t), func(scope string) bool { return scope == "users:read.email" })})
	b.Person("U0LOU").At("lou@example.com")
	b.ann.Tell("lock an account")
	b.asks(b.ann.DM(), "")
	b.ann.SayMarkup(b.ann.DM(), "", "<@U0LOU>")
	b.sees(b.ann.DM(), "", "Value must be")
}

func TestAColleaguesNameInAThreadIsNoFreeText(t *testing.T) {
	t.Parallel()
	b := botWithoutModel(t, standin.Options{})
	b.Person("U0LOU").Named("2nd Lou")
	asked := b.ann.Mention(general, "add a note")
	b.asks(general, asked.TS)
	b.ann.SayMarkup(general, asked.TS, "<@U0LOU>")
	b.sees(general, standin.AnyThread, "mentions someone else")
}
