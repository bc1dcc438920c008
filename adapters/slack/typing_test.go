package slack

import (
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

func (b *bot) sees(channel, thread, text string) standin.Message {
	b.t.Helper()
	return must(b.Wait(b.ctx, channel, thread, standin.Saying(text)))(b.t)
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
	if question := b.asks("C0THREE", asked.TS).Content(); !strings.HasSuffix(question, "Type it here.") {
		t.Errorf("in a thread it asks %q", question)
	}
	b.ann.Say("C0THREE", asked.TS, "milk")
	b.sees("C0THREE", asked.TS, "Asked by Ann (U01)")
}
