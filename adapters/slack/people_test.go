package slack

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/cache"
	"github.com/countersign-bot/countersign/core"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func TestWhoIsExternal(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		outsider, guest, shared, click bool
		lookup, want                   string
	}{
		"member":                     {want: "member"},
		"member in a shared channel": {shared: true, want: "member"},
		"guest":                      {guest: true, want: "external"},
		"guest's click":              {guest: true, click: true, want: "external"},
		"outsider":                   {outsider: true, want: "external"},
		"outsider's click":           {outsider: true, click: true, want: "external"},

		"guest, Slack in trouble":            {guest: true, lookup: "internal_error", want: "waits"},
		"guest, no scope":                    {guest: true, lookup: "missing_scope", want: "refused"},
		"outsider's click, Slack in trouble": {outsider: true, click: true, lookup: "internal_error", want: "external"},

		"member, no such method":                     {lookup: "unknown_method", want: "member"},
		"member in a shared channel, no such method": {shared: true, lookup: "unknown_method", want: "external"},
		"member's click there, no such method":       {shared: true, click: true, lookup: "unknown_method", want: "member"},
	} {
		w := newWorkspace(t, overSocket, standin.Options{})
		r := w.listen(nil)
		w.SetChannel(standin.Channel{ID: general, Shared: c.shared})
		person := w.ann
		if c.outsider {
			person = w.Outsider("U09").Named("Ann")
		}
		if c.guest {
			person.AsGuest()
		}
		if c.lookup != "" {
			w.Fail("users.info", standin.Fault{Error: c.lookup, Times: -1})
		}
		if c.click {
			check(t, person.Press(w.ctx, w.post(saying("Refund?", "Approve")), "Approve"))
		} else {
			w.acknowledged(person.Mention(general, "hello"))
		}
		if c.outsider && !r.last().From.External {
			t.Errorf("%s: a member until the lookup", name)
		}
		got, err := w.adapter.Resolve(w.ctx, r.last())
		is := map[string]bool{
			"member": err == nil && !got.From.External, "external": err == nil && got.From.External,
			"waits": err != nil && !permanent(err), "refused": permanent(err),
		}
		if !is[c.want] || got.Place.Workspace != standin.Team || c.lookup == "" && got.From.Name != "Ann" {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestAPersonIsKeptForMessagesWithTheirLocale(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	w.ann.Speaking("de-DE")
	event := decodeEvent(t, `{"type":"app_mention","user":"U01","channel":"C1","ts":"1.1"}`)
	must(w.adapter.Resolve(w.ctx, event))(t)
	if got := must(w.adapter.Resolve(w.ctx, event))(t); got.From.Locale != "de-DE" || w.Calls("users.info") != 1 {
		t.Errorf("%+v after %d lookups", got.From, w.Calls("users.info"))
	}
}

func TestSomeoneMadeAGuestCannotApproveWhatTheyAskedFor(t *testing.T) {
	t.Parallel()
	b := newBot(newWorkspace(t, overSocket, standin.Options{}))
	card := b.card(b.ann.Mention(general, "add a note"))
	check(t, b.ann.AsGuest().Press(b.ctx, card, "Approve"))
	answer := must(b.Wait(b.ctx, general, standin.AnyThread, func(m standin.Message) bool { return m.OnlyFor != "" || standin.Saying("Done")(m) }))(t)
	if !strings.Contains(answer.Content(), "outside") || b.written.Load() != 0 {
		t.Errorf("%d notes were written, and the bot said %q", b.written.Load(), answer.Content())
	}
}

func TestDecisionsShareOnlyAListThatIsNewerThanTheirPress(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	in := func(ctx context.Context, user string) bool {
		return must(w.adapter.groups.InGroup(ctx, core.Membership{User: user, Group: "S0FINANCE", Fresh: true}))(t)
	}
	w.SetGroup("S0FINANCE", "U01", "U02")
	w.Fail("usergroups.users.list", standin.Fault{Status: 429, RetryAfter: time.Second})
	first, second := cache.Begin(w.ctx), cache.Begin(w.ctx)
	if !in(first, "U01") || !in(first, "U02") || !in(second, "U01") || w.Calls("usergroups.users.list") != 2 {
		t.Errorf("want the limit waited out and one more call; there were %d", w.Calls("usergroups.users.list"))
	}
	w.SetGroup("S0FINANCE", "U02")
	if in(cache.Begin(w.ctx), "U01") {
		t.Error("a press counted by a list from before it")
	}
}

func TestLookupDoesNotOverruleAPayloadThatNamesAnotherTeam(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	event := decodeEvent(t, `{"type":"app_mention","user":"U01","user_team":"T0OTHER","channel":"C1","ts":"1.1"}`)
	if got := must(w.adapter.Resolve(w.ctx, event))(t); !got.From.External {
		t.Errorf("got %+v", got)
	}
}

func TestAnotherWorkspaceOfTheOrganisationIsInside(t *testing.T) {
	t.Parallel()
	self := identity{user: "U0BOT", team: "T1", enterprise: "E1"}
	for sides, external := range map[string]bool{
		`"user":{"id":"U1","team_id":"T2"},"team":{"id":"T2","enterprise_id":"E1"}`: false,
		`"user":{"id":"U1","team_id":"T9"},"team":{"id":"T9","enterprise_id":"E9"}`: true,
		`"user":{"id":"U1","team_id":"T9"},"team":{"id":"T1","enterprise_id":"E1"}`: true,
	} {
		in := must(self.decode(standin.KindInteraction, []byte(`{"type":"block_actions","actions":[{"action_id":"cs:a"}],`+sides+`}`)))(t)
		if in.event.Kind != adapters.EventPress || in.event.From.External != external {
			t.Errorf("%s gave %+v", sides, in.event)
		}
	}
}

func TestCommandInTwoPeoplesConversationMovesToTheBots(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	r := w.listen(nil)
	check(t, w.ann.Command(w.ctx, "D0FRIENDS", "/countersign help"))
	if got := must(w.adapter.Resolve(w.ctx, r.last()))(t); got.Place.Channel != w.ann.DM() || !got.Direct {
		t.Errorf("got %+v", got)
	}
}

func TestGroupsAreCachedExceptForADecision(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	groups := w.adapter.Traits().Directory
	in := func(fresh bool) (bool, error) {
		return groups.InGroup(w.ctx, core.Membership{User: "U01", Group: "S0FINANCE", Fresh: fresh})
	}
	if members, known, err := groups.GroupMembers(w.ctx, "S0FINANCE"); err == nil || known {
		t.Errorf("an unknown group has %q", members)
	}
	w.SetGroup("S0FINANCE", "U01", "U02")
	before := must(in(false))(t)
	w.SetGroup("S0FINANCE", "U02")
	if cached, fresh := must(in(false))(t), must(in(true))(t); !before || !cached || fresh {
		t.Errorf("before leaving %t, then cached %t and fresh %t", before, cached, fresh)
	}
	w.SetGroup("S0FINANCE", "U01")
	must(in(true))(t)
	w.Fail("usergroups.users.list", standin.Fault{Status: 429})
	if member, err := in(true); member || err == nil {
		t.Errorf("a failed lookup gave %t, %v", member, err)
	}
}
