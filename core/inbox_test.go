package core_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

var unlimitedCards = editing("model_calls: 0}", "model_calls: 0, open_confirmations: 0}")

// crowd has other people open cards that wait only for themselves.
func (f *fixture) crowd(count int) {
	var group errgroup.Group
	group.SetLimit(32)
	for i := range count {
		group.Go(func() error {
			result, err := f.Invoke(f.t.Context(), core.InvokeRequest{Caller: f.user(fmt.Sprint("other", i)).caller, Tool: "release", Args: object(`{"risk":0}`)})
			if err == nil && result.Confirmation == nil {
				err = fmt.Errorf("no card: %s", result.Text)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		f.t.Fatalf("%v", err)
	}
}

func (p person) inboxPage(cursor string) core.Inbox {
	p.t.Helper()
	inbox, err := p.InboxPage(p.t.Context(), core.InboxRequest{Caller: p.caller, Cursor: cursor})
	if err != nil {
		p.t.Fatalf("%v", err)
	}
	return inbox
}

func TestOtherPeoplesCardsHideNoneOfMine(t *testing.T) {
	t.Parallel()
	f := newFixture(t, unlimitedCards, onPostgres(t, pgtest.URL(t)))
	large, own := f.user("dana").refund("950"), f.user("eve").refund("5")
	f.crowd(2100)
	for name, want := range map[string]string{"finn": large.ID, "eve": own.ID} {
		if inbox := f.user(name).inboxPage(""); ids(inbox.Waiting) != want || inbox.MoreWaiting || inbox.Cursor != "" {
			t.Errorf("%s: %+v", name, inbox)
		}
	}
}

func TestInboxSaysThatItIsCutAndTheRestCanBeReached(t *testing.T) {
	t.Parallel()
	f := newFixture(t, unlimitedCards)
	dana, finn := f.user("dana"), f.user("finn")
	var all []string
	for i := range 100 {
		all = slices.Insert(all, 0, dana.refund(fmt.Sprint(600+i)).ID)
		f.crowd(1)
	}
	own := finn.refund("5")

	first := dana.inboxPage("")
	last := dana.inboxPage(first.Cursor)
	if ids(first.Asked)+ids(last.Asked) != strings.Join(all, "") || !first.MoreAsked || first.MoreWaiting || last.MoreAsked || last.Cursor != "" {
		t.Errorf("dana asked for %d and then %d, with the cursors %q and %q", len(first.Asked), len(last.Asked), first.Cursor, last.Cursor)
	}

	var waiting, asked string
	for page := finn.inboxPage(""); ; page = finn.inboxPage(page.Cursor) {
		if waiting, asked = waiting+ids(page.Waiting), asked+ids(page.Asked); !page.MoreWaiting {
			break
		}
		finn.reject(&page.Waiting[len(page.Waiting)-1], "").is(core.StatusRejected)
	}
	if waiting != own.ID+strings.Join(all, "") || asked != own.ID {
		t.Errorf("%d wait for finn, who asked for %s", len(waiting)/len(own.ID), asked)
	}
	if _, err := f.InboxPage(t.Context(), core.InboxRequest{Caller: finn.caller, Cursor: "page 2"}); err == nil {
		t.Error("a made-up cursor was taken")
	}
}

// BenchmarkInboxAmongManyCards has 100,000 pending cards, of which the newest 60 and the oldest one wait for someone.
func BenchmarkInboxAmongManyCards(b *testing.B) {
	f := newFixture(b, unlimitedCards, onPostgres(b, pgtest.URL(b)))
	f.user("dana").refund("950")
	f.crowd(100_000)
	for i := range 60 {
		f.user("fred").refund(fmt.Sprint(1 + i))
	}
	for _, c := range []struct{ name, user string }{{"full page", "fred"}, {"no role", "eve"}, {"approver", "finn"}} {
		b.Run(c.name, func(b *testing.B) {
			var peak uint64
			for b.Loop() {
				f.user(c.user).inboxPage("")
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				peak = max(peak, memory.NextGC)
			}
			b.ReportMetric(float64(peak)/1e6, "heap-MB")
		})
	}
}
