package discord

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
)

func parse[T any](t *testing.T, data []byte) *T {
	t.Helper()
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestDecodesInteractions(t *testing.T) {
	t.Parallel()
	const fromDM = `"id":"1","channel_id":"2","user":{"id":"3","username":"ann"}`
	for payload, want := range map[string]adapters.Event{
		`"type":2,"data":{"name":"countersign","options":[{"name":"run","options":[{"name":"tool","value":"refund"}]}]}`: {
			Kind: adapters.EventCommand, Text: "run refund",
		},
		`"type":4,"data":{"name":"countersign","options":[{"name":"run","options":[{"name":"tool","value":"","focused":true}]}]}`: {
			Kind: adapters.EventSuggest, Text: "run",
		},
		`"type":3,"data":{"custom_id":"cs:m","values":["o1"]},"message":{"id":"4","flags":64,"components":[{"type":17}]}`: {
			Kind: adapters.EventPress, Control: "cs:m", Option: "o1", Options: []string{"o1"}, Message: "2/4", Private: true,
		},
		`"type":5,"data":{"custom_id":"cs:f","components":[{"type":1,"components":[{"custom_id":"a","value":"x"}]},{"type":18,"component":{"custom_id":"b","values":["y","z"]}}]}`: {
			Kind: adapters.EventSubmit, Control: "cs:f", Values: map[string]string{"a": "x", "b": "y\nz"},
		},
	} {
		want.ID, want.From, want.Place, want.Direct = "1", adapters.Sender{User: "3", Name: "ann"}, adapters.Place{Channel: "2"}, true
		i := parse[interaction](t, []byte("{"+fromDM+","+payload+"}"))
		if diff := cmp.Diff(want, i.event(""), cmpopts.IgnoreFields(adapters.Event{}, "Interaction")); diff != "" || !i.ours() {
			t.Errorf("%s: ours=%t\n%s", payload, i.ours(), diff)
		}
	}
}

func TestDecodesAMessageInAThread(t *testing.T) {
	t.Parallel()
	m := parse[message](t, []byte(`{"id":"1","guild_id":"2","channel_id":"3","content":"<@!9> invite <@5> ",
		"author":{"id":"4","username":"ann"},"member":{"nick":"Annie","roles":["6"]},"mentions":[{"id":"9"},{"id":"5","username":"bob"}]}`))
	want := adapters.Event{
		ID: "3/1", Kind: adapters.EventMessage, Message: "3/1", Text: "invite @bob", References: []core.Reference{{Text: "@bob", ID: "5"}},
		From:  adapters.Sender{User: "4", Name: "Annie", Groups: []string{"6", "2"}},
		Place: adapters.Place{Workspace: "2", Channel: "7", Thread: "3"},
	}
	if diff := cmp.Diff(want, m.event(bot{user: "9"}, "7")); diff != "" {
		t.Error(diff)
	}
}

// sharedPayloads maps each recording and example to its JSON.
func sharedPayloads(t *testing.T) map[string]json.RawMessage {
	files, _ := filepath.Glob(sharedData + "[rd]*/*.json")
	if len(files) == 0 {
		t.Skip("the recordings are not in " + sharedData)
	}
	payloads := map[string]json.RawMessage{}
	for _, file := range files {
		data := must(os.ReadFile(file))
		if !strings.Contains(file, "recorded") {
			payloads[filepath.Base(file)] = data
			continue
		}
		for name, value := range *parse[map[string]json.RawMessage](t, data) {
			if value[0] == '{' && name != "metadata" {
				payloads[name] = value
			}
		}
	}
	return payloads
}

func TestDecodesEveryRecordingAndExample(t *testing.T) {
	t.Parallel()
	recorded := bot{user: "1457469483726668048", role: "1457473602180878604"}
	heard, submitted, decoded := map[string]string{}, map[string]string{}, 0
	for name, data := range sharedPayloads(t) {
		frame := parse[struct{ Type, Data json.RawMessage }](t, data)
		switch kind := string(frame.Type); {
		case kind == `"GATEWAY_MESSAGE_CREATE"`:
			if m := parse[message](t, frame.Data); m.byPerson() && m.addresses(recorded) {
				heard[name] = m.event(recorded, "").Text
			}
		case kind == `"GATEWAY_THREAD_CREATE"`:
			if parse[channel](t, frame.Data).parent() == "" {
				t.Errorf("%s has no parent", name)
			}
		case kind[0] != '"':
			i := parse[interaction](t, data)
			event := i.event("")
			for id, value := range event.Values {
				submitted[id], _, _ = strings.Cut(value, " ")
			}
			whole := event.From.User != "" && event.Place.Channel != "" && event.Direct == (event.From.Groups == nil)
			if i.ours() || event.Kind != adapters.EventSubmit && !whole || event.Kind == adapters.EventPress && event.Control == "" {
				t.Errorf("%s: ours=%t %+v", name, i.ours(), event)
			}
		}
		decoded++
	}
	wantHeard := map[string]string{"mention": "Test", "gatewayMention": "Hey", "gatewayAIMention": "AI What is love", "gatewayRoleMention": "AI Still there?"}
	if diff := cmp.Diff(wantHeard, heard) + cmp.Diff(map[string]string{"favorite_bug": "butterfly", "game_feedback": "The"}, submitted); diff != "" || decoded < 26 {
		t.Errorf("%d payloads\n%s", decoded, diff)
	}
}

func TestMarkupReadsAsPeopleSeeIt(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"<@9> `db-2`": "db-2", "**cancel**": "cancel", "text: *db-2*": "text: db-2", "```json\n{}\n```": "{}", "```\ndb-2\n```": "db-2", "```db-2\n```": "db-2",
		"in <#7> for <@&8>": "in #7 for @8", "done <:ship:12> <a:wave:13> 🎉": "done :ship: :wave: 🎉", "<t:86400:R>": "1970-01-02T00:00:00Z",
		"<https://example.com/a_b_?c=1>": "https://example.com/a_b_?c=1", "use `<#7>` if a < 5 and b > 3": "use `<#7>` if a < 5 and b > 3",
	} {
		if got := (&message{Content: content}).event(bot{user: "9"}, "").Text; got != want {
			t.Errorf("%q reads as %q, want %q", content, got, want)
		}
	}
	got := parse[message](t, []byte(`{"message_snapshots":[{"message":{"content":"<@5> wrote [it](https://example.com/a)","mentions":[{"id":"5","username":"bob"}]}}]}`)).event(bot{user: "9"}, "")
	want := []core.Reference{{Text: "@bob", ID: "5"}, {Text: "[it](https://example.com/a)", URL: "https://example.com/a"}}
	if got.Text != "" || got.Forwarded != "@bob wrote [it](https://example.com/a)" || !cmp.Equal(got.References, want) {
		t.Errorf("a forward is %+v", got)
	}
	if got := parse[interaction](t, []byte(`{"type":2,"locale":"de"}`)).event(""); got.From.Locale != "de" {
		t.Errorf("the sender is %+v", got.From)
	}
}
