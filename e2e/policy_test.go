//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// The people of testdata/policies.yaml.
const requester, manager, security, onCall, lead = "1", "2", "3", "4", "5"

const directoryToken = "directory-token-0123456789"

type office struct {
	team
	t         *testing.T
	config    string
	url       string
	variables []string
	bot       *bot
	writes    atomic.Int32
}

func inEachOffice(t *testing.T, test func(*office)) {
	inOffices(t, "testdata/policies.yaml", func(o *office) {
		o.open(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet {
				o.writes.Add(1)
			}
			address := "mara@example.com"
			if strings.HasSuffix(r.URL.Path, "/ida") {
				address = "IDA@example.com"
			}
			_, _ = fmt.Fprintf(w, `{"contractor": %t, "manager_email": %q}`, strings.HasSuffix(r.URL.Path, "/temp"), address)
		}))
		test(o)
	})
}

// open starts the bot, with its directory.
func (o *office) open(directory http.Handler) {
	api := httptest.NewServer(directory)
	o.t.Cleanup(api.Close)
	o.gather(requester, manager, security, onCall, lead)
	o.variables = append(o.env(), "DATABASE_URL="+o.url, "DIRECTORY_URL="+api.URL, "DIRECTORY_TOKEN="+directoryToken)
	o.bot = startBot(o.t, o.config, o.variables)
	check(o.t, o.waitConnected(patient(o.t)))
}

func inOffices(t *testing.T, config string, test func(*office)) {
	t.Parallel()
	for name, start := range teams {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := &office{team: start(t), t: t, config: config, url: pgtest.URL(t)}
			test(o)
			if problems := o.problems(); len(problems) > 0 {
				t.Errorf("the platform met %q", problems)
			}
		})
	}
}

func (o *office) until(what string, condition func() bool) {
	o.t.Helper()
	if eventually(patient(o.t), 20*time.Millisecond, condition) != nil {
		o.t.Fatalf("waited in vain for %s. The channel has %+v", what, o.inChannel())
	}
}

// await returns the latest message with a text, in the channel or, for a user, in their direct messages.
func (o *office) await(user, text string) (found post) {
	o.t.Helper()
	o.until(text, func() bool {
		posts := o.inChannel()
		if user != "" {
			posts = o.inDirect(user)
		}
		if posts = having(posts, text); len(posts) > 0 {
			found = posts[len(posts)-1]
		}
		return found.text != ""
	})
	return found
}

func (o *office) askForAdmin(user, login string) {
	talk := o.mention(user, "1", "grant admin")
	must(talk.wait(patient(o.t), saying("Login")))(o.t)
	talk.say(login)
}

func (o *office) press(p post, user, label string) {
	o.t.Helper()
	check(o.t, p.pressAs(patient(o.t), user, label, ""))
}

// pings lists whom each of the channel's messages has notified, once nothing more is queued.
func (o *office) pings() (all []string) {
	pgtest.Await(o.t, o.url, `SELECT NOT EXISTS (SELECT FROM jobs)`)
	for _, p := range o.inChannel() {
		if len(p.mentions) > 0 {
			all = append(all, p.mentions[0])
		}
	}
	return all
}

func (o *office) wantPings(users ...string) {
	o.t.Helper()
	for i, user := range users {
		users[i] = o.id(user)
	}
	if got := o.pings(); !slices.Equal(got, users) {
		o.t.Fatalf("pinged %q, want %q", got, users)
	}
}

func TestManagerThenSecurity(t *testing.T) {
	inEachOffice(t, func(o *office) {
		o.askForAdmin(requester, "temp")
		o.until("the denial", func() bool { return o.seesPrivately(requester, "Contractors cannot be administrators.") })

		o.askForAdmin(requester, "@everyone")
		card := o.await("", "Then: 1 from security (every administrator)")
		if !strings.Contains(card.text, "Still needed: mara (login is not slow)") || !strings.Contains(card.text, "Reason: an outage") {
			o.t.Errorf("the card says %q", card.text)
		}
		o.press(card, security, "Approve")
		o.until("the refusal", func() bool { return o.seesPrivately(security, "not your turn yet") })
		o.wantPings(manager)

		o.press(o.await("", "asks for your approval"), manager, "Show the card")
		o.until("the private card", func() bool { return o.seesPrivately(manager, "Still needed") })
		o.press(card, manager, "Approve")
		o.await("", "Approved by person2")
		o.wantPings(manager, security)
		o.press(card, security, "Approve")
		o.await("", "Approved by person2 and person3: Grant @everyone")
		if o.wantPings(manager, security, requester); o.writes.Load() != 1 {
			o.t.Errorf("%d writes", o.writes.Load())
		}
	})
}

func TestTimersOutliveTheirProcessAndFireOnce(t *testing.T) {
	inEachOffice(t, func(o *office) {
		o.askForAdmin(requester, "slow")
		card := o.await("", "Still needed: mara")
		o.await("", "asks for your approval")
		o.bot.stop()
		o.bot.start()
		startBot(o.t, "testdata/policies.yaml", o.variables)
		o.await("", "Reminder")
		if escalation := o.await("", "so you may now"); !slices.Equal(escalation.mentions, []string{o.id(lead)}) {
			o.t.Errorf("the escalation pinged %q", escalation.mentions)
		}
		check(o.t, o.waitConnected(patient(o.t)))
		o.press(card, lead, "Approve")
		o.await("", "Approved by person5: Grant slow")
		if o.pings(); len(having(o.inChannel(), "so you may now")) != 1 || o.writes.Load() != 1 {
			o.t.Errorf("%d writes, and the channel has %+v", o.writes.Load(), o.inChannel())
		}
	})
}

func TestBreakGlass(t *testing.T) {
	inEachOffice(t, func(o *office) {
		o.askForAdmin(onCall, "kim")
		card := o.await("", "Still needed: mara")
		o.wantPings(manager)
		check(o.t, card.pressAs(patient(o.t), lead, "Override", "let me"))
		o.until("the refusal", func() bool { return o.seesPrivately(lead, "Only people in oncall") })
		check(o.t, card.pressAs(patient(o.t), onCall, "Override", "the site is down"))
		o.await("", "Overridden by person4: the site is down")
		o.until("the write", func() bool { return o.writes.Load() == 1 })
		if pings := o.pings(); len(pings) != 3 || len(having(o.inChannel(), "person4 overrode the approval of: Grant kim")) != 2 {
			o.t.Errorf("pinged %q", pings)
		}
	})
}

func TestRequestInADirectMessageReachesItsApprover(t *testing.T) {
	inEachOffice(t, func(o *office) {
		o.sayDirectly(requester, "release to production")
		o.press(o.await(lead, "Still needed: 1 from leads"), lead, "Approve")
		o.await(requester, "Approved by person5: Release")
		o.await(lead, "Done")
		if o.pings(); len(o.inDirect(lead)) != 1 {
			o.t.Errorf("the lead got %+v", o.inDirect(lead))
		}
	})
}

func TestWhoeverCannotBeReachedIsNamedToTheRequester(t *testing.T) {
	inEachOffice(t, func(o *office) {
		o.makeUnreachable(lead)
		o.mention(requester, "1", "release to production")
		o.until("the report", func() bool { return o.seesPrivately(requester, "I could not tell "+o.id(lead)) })
		o.sayDirectly(onCall, "release to production")
		o.await(onCall, "I could not tell "+o.id(lead))
	})
}

func TestTwentyCardsAreThreePings(t *testing.T) {
	inEachOffice(t, func(o *office) {
		for range 20 {
			o.mention(requester, "1", "release to production")
			o.sayDirectly(onCall, "release to production")
		}
		o.press(o.await("", "18 more requests wait for your approval"), lead, "Show them")
		o.until("the list", func() bool { return o.seesPrivately(lead, "Waiting for you") })
		o.await(lead, "18 more requests wait for your approval")
		if o.wantPings(lead, lead, lead); len(o.inDirect(lead)) != 3 {
			o.t.Errorf("the lead got %d direct messages", len(o.inDirect(lead)))
		}
	})
}

func TestBurstFromApproversThemselvesReachesEachOther(t *testing.T) {
	inEachOffice(t, func(o *office) {
		for range 5 {
			o.mention(lead, "1", "ship a hotfix")
		}
		o.await("", "3 more requests wait")
		for range 5 {
			o.mention(onCall, "1", "ship a hotfix")
		}
		o.await("", "8 more requests wait")
		if pings := o.pings(); len(pings) != 4 || pings[3] != o.id(lead) {
			o.t.Errorf("pinged %q", pings)
		}
	})
}

func TestManagerIsFoundByTheirSlackProfile(t *testing.T) {
	inEachOffice(t, func(o *office) {
		workspace, isSlack := o.team.(slackChat)
		if !isSlack {
			o.askForAdmin(requester, "ida")
			o.until("the refusal", func() bool { return o.seesPrivately(requester, `Rule 2 of grant_admin gave "IDA@example.com"`) })
			return
		}
		workspace.Person("U6").Named("Ida").At("ida@example.com").Join("C1")
		o.askForAdmin(requester, "ida")
		o.press(o.await("", "Still needed: Ida"), "6", "Approve")
		o.await("", "Approved by Ida")
	})
}

func TestScheduledWriteOutlivesItsProcess(t *testing.T) {
	inEachOffice(t, func(o *office) {
		schedule := func(when string) {
			talk := o.mention(requester, "1", "restart the server")
			must(talk.wait(patient(o.t), saying("When")))(o.t)
			talk.say(when)
			check(o.t, must(talk.wait(patient(o.t), pending))(o.t).press(patient(o.t), "Approve"))
		}
		schedule("1 June 2099 22:00")
		card := o.await("", "Approved, and scheduled")
		// Slack gives the person's zone, and Discord does not.
		want := map[bool]string{true: "2099-06-01T22:00:00+09:00", false: "2099-06-01T22:00:00Z"}[o.id("") == "U"]
		if !strings.Contains(card.text, want) || !strings.Contains(card.text, "To be sent") {
			o.t.Errorf("the card says %q, want %s", card.text, want)
		}
		o.press(card, requester, "Withdraw")
		o.await("", "Withdrawn")

		schedule(time.Now().Add(8 * time.Second).Format(time.RFC3339))
		pgtest.Await(o.t, o.url, `SELECT count(*) = 2 FROM confirmation_statuses WHERE phase <> 'pending'`)
		o.bot.stop()
		o.bot.start()
		o.await("", "Done")
		if o.writes.Load() != 1 {
			o.t.Errorf("%d writes", o.writes.Load())
		}
	})
}
