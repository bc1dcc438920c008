package slack

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/countersign-bot/countersign/adapters"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

var installed = identity{user: standin.BotUser, team: standin.Team}

func decodeEvent(t *testing.T, event string) adapters.Event {
	t.Helper()
	return must(installed.decode(standin.KindEvent, []byte(`{"type":"event_callback","event":`+event+`}`)))(t).event
}

func TestWhichMessagesAreEvents(t *testing.T) {
	t.Parallel()
	type outcome struct {
		Thread            string
		Direct, Overheard bool
	}
	for fields, want := range map[string]*outcome{
		`"text":"<@U0BOT> hi"`:                              {Thread: "2.2"},
		`"type":"app_mention","text":"<@U0BOT> hi"`:         {Thread: "2.2"},
		`"text":"<@U0BOT> hi","thread_ts":"1.1"`:            {Thread: "1.1"},
		`"text":"<@U0BOT> hi","subtype":"file_share"`:       {Thread: "2.2"},
		`"thread_ts":"1.1"`:                                 {Thread: "1.1", Overheard: true},
		`"thread_ts":"1.1","subtype":"thread_broadcast"`:    {Thread: "1.1", Overheard: true},
		`"channel_type":"im"`:                               {Direct: true},
		`"channel_type":"im","text":"<@U0BOT> hi"`:          {Direct: true},
		`"channel_type":"im","thread_ts":"1.1"`:             {Direct: true, Thread: "1.1"},
		`"channel_type":"channel"`:                          nil,
		`"thread_ts":"1.1","text":"<@U02> hi"`:              nil,
		`"channel_type":"im","bot_id":"B9"`:                 nil,
		`"channel_type":"im","user":"U0BOT"`:                nil,
		`"channel_type":"im","user":"USLACKBOT"`:            nil,
		`"channel_type":"im","subtype":"message_changed"`:   nil,
		`"text":"<@U0BOT> joined","subtype":"channel_join"`: nil,
		`"type":"app_mention","edited":{"ts":"3.3"}`:        nil,
	} {
		// Of two equal keys, the later counts.
		event := decodeEvent(t, `{"type":"message","user":"U01","channel":"C1","ts":"2.2","text":"hi",`+fields+`}`)
		var got *outcome
		if event.Kind != "" {
			got = &outcome{event.Place.Thread, event.Direct, event.Overheard}
		}
		if diff := cmp.Diff(want, got); diff != "" || got != nil && (event.ID != "C1:2.2" || event.Text != "hi") {
			t.Errorf("%s gave %+v\n%s", fields, event, diff)
		}
	}
}

func TestOtherAppsControlsAreIgnored(t *testing.T) {
	t.Parallel()
	for _, payload := range []string{
		`{"type":"block_actions","user":{"id":"U01"},"actions":[{"action_id":"theirs"}]}`,
		`{"type":"block_actions","user":{"id":"U01"},"actions":[]}`,
		`{"type":"view_submission","user":{"id":"U01"},"view":{"callback_id":"theirs"}}`,
		`{"type":"view_closed","user":{"id":"U01"},"view":{"callback_id":"cs:form"}}`,
	} {
		if in := must(installed.decode(standin.KindInteraction, []byte(payload)))(t); in.event.Kind != "" {
			t.Errorf("%s gave %+v", payload, in.event)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"event":{"type":"message","user":"U01","channel":"D1","ts":"1.1","text":"<@U0BOT> hi"}}`)
	f.Add(`{"type":"block_actions","user":{"id":"U01"},"actions":[{"action_id":"cs:a","selected_option":null}]}`)
	f.Add(`{"type":"view_submission","user":{"id":"U01"},"view":{"callback_id":"cs:f","state":{"values":{"a":{"a":{"selected_date_time":1}}}}}}`)
	f.Add(`{"user_id":"U01","text":"help"}`)
	f.Fuzz(func(t *testing.T, payload string) {
		for _, kind := range kindByRoute {
			in, _ := installed.decode(kind, []byte(payload))
			if e := in.event; e.Kind != "" && (e.ID == "" || e.From.User == "" || !json.Valid([]byte(e.Interaction))) {
				t.Errorf("an incomplete event: %+v", e)
			}
		}
	})
}
