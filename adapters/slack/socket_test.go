package slack

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func TestSlowConversationKeepsItsOrderAndStallsNoOther(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	release := make(chan struct{})
	r := w.listen(func(event adapters.Event) (adapters.Ack, error) {
		if event.Text == "0" {
			<-release
		}
		return adapters.Ack{}, nil
	})
	want := []string{"other"}
	for i := range 120 {
		want = append(want, w.ann.Tell(strconv.Itoa(i)).Text)
	}
	_, err := w.Person("U02").Tell("other").Delivery.Wait(w.ctx)
	close(release)
	check(t, err)
	check(t, w.Settle(w.ctx))
	var got []string
	for _, event := range r.taken() {
		got = append(got, event.Text)
	}
	if !slices.Equal(got, want) {
		t.Errorf("stored in the order %q", got)
	}
}

func TestConnectionIsReplaced(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*workspace){
		"warning":           func(w *workspace) { w.Disconnect("warning") },
		"refresh_requested": func(w *workspace) { w.Disconnect("refresh_requested") },
		"cut":               func(w *workspace) { w.Drop() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, overSocket, standin.Options{})
			r := w.listen(nil)
			check(t, w.WaitConnections(w.ctx, 1))
			end(w)
			w.acknowledged(w.ann.Tell("in the gap"))
			if calls := w.Calls("apps.connections.open"); calls != 2 || r.last().Text != "in the gap" {
				t.Errorf("%d connections were opened, and %+v stored", calls, r.taken())
			}
		})
	}
}

func TestSilentConnectionIsReplacedAndOneThatPingsIsKept(t *testing.T) {
	t.Parallel()
	const silence = time.Second
	silent := newWorkspace(t, overSocket, standin.Options{PingEvery: time.Hour})
	pinging := newWorkspace(t, overSocket, standin.Options{PingEvery: 10 * time.Millisecond})
	silent.adapter.silence, pinging.adapter.silence = silence, 2*silence
	pinging.listen(nil)
	silent.listen(nil)
	silent.eventually("it has been replaced three times", func() bool { return silent.Calls("apps.connections.open") > 3 })
	if calls := pinging.Calls("apps.connections.open"); calls != 1 {
		t.Errorf("%d connections were opened", calls)
	}
}

func TestEventInHandIsAcknowledgedThroughARefresh(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	r := w.listen(func(adapters.Event) (adapters.Ack, error) {
		w.Disconnect("refresh_requested")
		return adapters.Ack{}, w.WaitConnections(w.ctx, 1)
	})
	if w.acknowledged(w.ann.Tell("once")); len(r.taken()) != 1 {
		t.Errorf("it came %d times", len(r.taken()))
	}
}

func TestLostAcknowledgementBringsTheSameEventAgain(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	first := make(chan struct{}, 1)
	first <- struct{}{}
	r := w.listen(func(adapters.Event) (adapters.Ack, error) {
		select {
		case <-first:
			w.Drop()
			return adapters.Ack{}, nil
		default:
			return adapters.Ack{Duplicate: true}, nil
		}
	})
	w.acknowledged(w.ann.Tell("once"))
	w.eventually("it has come twice", func() bool { return len(r.taken()) == 2 })
	if events := r.taken(); events[0].ID != events[1].ID {
		t.Errorf("one message has the ids %q and %q", events[0].ID, events[1].ID)
	}
}

func TestStoppingFinishesWhatIsInHand(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	var stop context.CancelFunc
	w.ctx, stop = context.WithCancel(w.ctx)
	defer stop()
	r := w.listen(func(adapters.Event) (adapters.Ack, error) {
		stop()
		return adapters.Ack{}, nil
	})
	w.ann.Tell("last")
	if err := <-r.ended; err != nil || len(r.taken()) != 1 {
		t.Errorf("Listen returned %v with %+v stored", err, r.taken())
	}
}

func TestRefusedTokenEndsListeningWithAdvice(t *testing.T) {
	t.Parallel()
	for token, variable := range map[string]string{standin.BotToken: "SLACK_BOT_TOKEN", standin.AppToken: "SLACK_APP_TOKEN"} {
		w := newWorkspace(t, overSocket, standin.Options{})
		w.Revoke(token)
		err := <-w.start(nil).ended
		if err == nil || !strings.Contains(err.Error(), variable+" was refused") || !strings.Contains(err.Error(), "restart") || strings.Contains(err.Error(), token) {
			t.Errorf("with %s revoked: %v", variable, err)
		}
	}
}

func TestAppTokenRevokedLaterEndsListening(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	r := w.listen(nil)
	check(t, w.WaitConnections(w.ctx, 1))
	w.Revoke(standin.AppToken)
	w.Disconnect("link_disabled")
	if err := <-r.ended; err == nil || !strings.Contains(err.Error(), "connections:write") {
		t.Errorf("Listen returned %v", err)
	}
}

func TestBotTokenRevokedLaterShowsInHealth(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	r := w.listen(nil)
	announce := func() {
		w.Send(standin.KindEvent, map[string]any{"type": "event_callback", "event": map[string]any{"type": "tokens_revoked"}})
	}
	w.Revoke(standin.BotToken)
	announce()
	w.eventually("the token is reported", func() bool { return r.reports("SLACK_BOT_TOKEN was refused (token_revoked). Reinstall") })

	w.Mend()
	w.post(saying("It works again."))
	if !r.healthy() {
		t.Error("a call that worked did not clear the report")
	}
	w.Revoke(standin.BotToken)
	if _, err := w.adapter.Post(w.ctx, public(general, saying("Hello"))); err == nil || permanent(err) || !r.reports("token_revoked") {
		t.Errorf("a post should fail, stay queued and be reported; got %v", err)
	}
}

func TestOutageShowsInHealthAndIsOutlasted(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"auth.test", "apps.connections.open"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, overSocket, standin.Options{})
			w.Fail(method, standin.Fault{Status: http.StatusBadGateway, Times: -1})
			r := w.start(nil)
			w.eventually("the outage is reported", func() bool { return r.reports("cannot reach Slack") })
			w.Mend()
			w.eventually("the adapter is ready", r.healthy)
		})
	}
}

func TestRedialsArePaced(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	began := time.Now()
	w.listen(nil)
	check(t, w.WaitConnections(w.ctx, 1))
	w.Disconnect("link_disabled")
	check(t, w.WaitConnections(w.ctx, 1))
	if took := time.Since(began); took < dialEvery {
		t.Errorf("two connections were made in %s", took)
	}
}

func TestBeingTurnedAwayShowsInHealth(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	w.SetOtherConnections(10)
	r := w.start(nil)
	w.eventually("the limit is reported", func() bool { return r.reports("too_many_websockets") })
	w.SetOtherConnections(0)
	w.eventually("the adapter is ready", r.healthy)
	w.acknowledged(w.ann.Tell("hello"))
}

func TestConnectionsThatKeepEndingShowInHealth(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	r := w.start(nil)
	w.eventually("it is reported", func() bool {
		w.Drop()
		return r.reports("ends at once")
	})
}

func TestAnotherInstallOfTheAppDrawsAWarning(t *testing.T) {
	t.Parallel()
	for others := range 2 {
		w := newWorkspace(t, overSocket, standin.Options{})
		w.SetOtherConnections(others)
		r := w.listen(nil)
		w.acknowledged(w.ann.Tell("hello"))
		if log := r.logged(); (log != "") != (others > 0) || others > 0 && !strings.Contains(log, "connections=2") || !r.healthy() {
			t.Errorf("with %d others, the log is %q", others, log)
		}
	}
}
