package slack

import (
	"testing"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func TestWhoIsExternal(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ outsider, shared, click, lookupFails, want bool }{
		"member":                                {},
		"member, no lookup":                     {lookupFails: true},
		"member in a shared channel":            {shared: true},
		"member in a shared channel, no lookup": {shared: true, lookupFails: true, want: true},
		"member's click there, no lookup":       {shared: true, click: true, lookupFails: true},
		"outsider":                              {outsider: true, want: true},
		"outsider, no lookup":                   {outsider: true, lookupFails: true, want: true},
		"outsider's click":                      {outsider: true, click: true, want: true},
		"outsider's click, no lookup":           {outsider: true, click: true, lookupFails: true, want: true},
	} {
		w := newWorkspace(t, overSocket, standin.Options{})
		r := w.listen(nil)
		w.SetChannel(standin.Channel{ID: general, Shared: c.shared})
		person := w.ann
		if c.outsider {
			person = w.Outsider("U09").Named("Ann")
		}
		if c.lookupFails {
			w.Fail("users.info", standin.Fault{Error: "unknown_method", Times: -1})
		}
		if c.click {
			check(t, person.Press(w.ctx, w.post(saying("Refund?", "Approve")), "Approve"))
		} else {
			w.acknowledged(person.Mention(general, "hello"))
		}
		if c.outsider && !r.last().From.External {
			t.Errorf("%s: a member until the lookup", name)
		}
		must(w.adapter.Resolve(w.ctx, r.last()))(t)
		got := must(w.adapter.Resolve(w.ctx, r.last()))(t)
		if got.From.External != c.want || got.Place.Workspace != standin.Team || !c.lookupFails && got.From.Name != "Ann" || w.Calls("users.info") != 1 {
			t.Errorf("%s: %+v after %d lookups", name, got, w.Calls("users.info"))
		}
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
