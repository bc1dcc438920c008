package slack

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func TestFailuresTellTheHubWhatToDo(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	for i, c := range []struct {
		fault  standin.Fault
		wait   time.Duration
		advice string
	}{
		{fault: standin.Fault{Status: 429, RetryAfter: 7 * time.Second}, wait: 7 * time.Second},
		{fault: standin.Fault{Status: 429}, wait: unstatedWait},
		{fault: standin.Fault{Error: "ratelimited"}, wait: unstatedWait},
		{fault: standin.Fault{Status: 502}},
		{fault: standin.Fault{Error: "internal_error"}},
		{fault: standin.Fault{Error: "not_in_channel"}, advice: "/invite"},
		{fault: standin.Fault{Error: "missing_scope"}, advice: "reinstall"},
		{fault: standin.Fault{Status: 404}, advice: "log"},
	} {
		w.Fail("chat.postMessage", c.fault)
		_, err := w.adapter.Post(w.ctx, public(general, saying("Hello")))
		limited, isLimited := errors.AsType[*adapters.RateLimitError](err)
		refused, isRefused := errors.AsType[*adapters.PermanentError](err)
		if err == nil || isLimited != (c.wait > 0) || isRefused != (c.advice != "") ||
			isLimited && limited.Wait != c.wait || isRefused && !strings.Contains(refused.Advice, c.advice) {
			t.Errorf("%+v gave %#v", c.fault, err)
		}
		if calls := w.Calls("chat.postMessage"); calls != i+1 {
			t.Fatalf("%+v was retried", c.fault)
		}
	}
}

func TestCallThatHangsEndsWithItsContext(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	w.Fail("chat.postMessage", standin.Fault{})
	ctx, cancel := context.WithCancel(w.ctx)
	go func() {
		defer cancel()
		_ = w.WaitCalls(ctx, "chat.postMessage", 1)
	}()
	if _, err := w.adapter.Post(ctx, public(general, saying("Hello"))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPostWhoseAnswerWasLostIsFoundByItsTag(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"channel", "thread", "direct"} {
		w := newWorkspace(t, overSocket, standin.Options{NoEchoes: true})
		post, channel := public(general, saying("Once")), general
		switch where {
		case "thread":
			post.Place.Thread = w.ann.Mention(general, "hello").TS
		case "direct":
			post.Audience, post.User, channel = adapters.AudienceDirect, w.ann.ID(), w.ann.DM()
		}
		chatter := func() {
			for range 250 {
				w.ann.Say(channel, post.Place.Thread, "more than a page")
			}
		}
		chatter()
		w.Fail("chat.postMessage", standin.Fault{Status: http.StatusBadGateway, AfterStoring: true})
		if _, err := w.adapter.Post(w.ctx, post); err == nil {
			t.Fatal("the 502 was not reported")
		}
		chatter()
		post.Tried = time.Now()
		id := must(w.adapter.Post(w.ctx, post))(t)
		check(t, w.adapter.Update(w.ctx, adapters.Ref{ID: id}, saying("Edited")))
		post.Key = "key2"
		must(w.adapter.Post(w.ctx, post))(t)
		if posts := w.Posts(channel, standin.AnyThread); len(posts) != 2 || posts[0].Content() != "Edited" {
			t.Errorf("%s: two keys gave %d posts, and the first says %q", where, len(posts), posts[0].Content())
		}
	}
}

func TestFailingSearchDelaysAPostButNeverLosesIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		fault standin.Fault
		ago   time.Duration
		posts int
	}{
		{standin.Fault{Error: "unknown_method"}, -time.Hour, 1},
		{standin.Fault{Status: 502}, -time.Hour, 0},
		{standin.Fault{Status: 502}, time.Hour, 1},
		{standin.Fault{Status: 429}, time.Hour, 0},
	} {
		w := newWorkspace(t, overSocket, standin.Options{})
		w.Fail("conversations.history", c.fault)
		post := public(general, saying("Hello"))
		post.Tried = time.Now().Add(-c.ago)
		if _, err := w.adapter.Post(w.ctx, post); len(w.Posts(general, "")) != c.posts || (err == nil) != (c.posts == 1) {
			t.Errorf("%+v: %d posts, and error %v", c, len(w.Posts(general, "")), err)
		}
	}
}

func TestDirectMessageNeedsNoConversationsOpen(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{Scopes: []string{"chat:write"}})
	id := must(w.adapter.Post(w.ctx, adapters.Post{Audience: adapters.AudienceDirect, User: w.ann.ID(), Message: saying("Hello"), Key: "key1"}))(t)
	check(t, w.adapter.Update(w.ctx, adapters.Ref{ID: id}, saying("Edited")))
	if got := w.newest(w.ann.DM()).Content(); got != "Edited" {
		t.Errorf("got %q", got)
	}
}

func TestCardIsEditedByItsIDLongAfterAClick(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	r := w.listen(nil)
	card := w.post(saying("Refund?", "Approve"))
	check(t, w.ann.Press(w.ctx, card, "Approve"))
	w.Advance(24 * time.Hour)
	ref := adapters.Ref{ID: r.last().Message}
	check(t, w.adapter.Update(w.ctx, ref, saying("Done")))
	if now := w.Current(card); now.Content() != "Done" || len(now.Buttons()) > 0 {
		t.Errorf("the card says %q, with %q", now.Content(), now.Buttons())
	}
	check(t, errors.Join(w.adapter.Delete(w.ctx, ref), w.adapter.Delete(w.ctx, ref)))
	if err := w.adapter.Update(w.ctx, ref, saying("Again")); !errors.Is(err, adapters.ErrMessageGone) {
		t.Errorf("editing a deleted card: %v", err)
	}
}

func privately(event adapters.Event, message adapters.Message) adapters.Post {
	return adapters.Post{Place: event.Place, Audience: adapters.AudiencePrivate, User: event.From.User, Interaction: event.Interaction, Message: message}
}

func TestPrivateAnswerGoesWhereItCanBeSeen(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	r := w.listen(nil)
	answer := func(said standin.Said) error {
		check(t, w.Settle(w.ctx))
		_, err := w.adapter.Post(w.ctx, privately(r.last(), saying("No: "+said.TS)))
		return err
	}
	first := w.ann.Mention(general, "first")
	check(t, answer(first))
	if got := w.newest(general); got.OnlyFor != w.ann.ID() || got.Thread != "" {
		t.Errorf("with no replies yet: %+v", got)
	}
	check(t, answer(w.ann.MentionIn(general, first.TS, "second")))
	if got := w.newest(general); got.OnlyFor != w.ann.ID() || got.Thread != first.TS {
		t.Errorf("in a thread: %+v", got)
	}
	if err := answer(w.ann.Tell("third")); !permanent(err) {
		t.Errorf("a direct message should get a lasting answer instead; got %v", err)
	}
}

func TestResponseURLNeverOverwritesTheClickedCard(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	r := w.listen(nil)
	card := w.post(saying("Refund?", "Approve"))
	check(t, w.ann.Press(w.ctx, card, "Approve"))
	w.SetChannel(standin.Channel{ID: general, WithoutBot: true})
	refusal := privately(r.last(), saying("Not yours: https://example.com/x"))
	for range 5 {
		must(w.adapter.Post(w.ctx, refusal))(t)
	}
	if w.Current(card).Edits > 0 || w.newest(general).OnlyFor != w.ann.ID() {
		t.Errorf("the card is %+v, and the refusal %+v", w.Current(card), w.newest(general))
	}
	if _, err := w.adapter.Post(w.ctx, refusal); !permanent(err) {
		t.Errorf("a sixth use: %v", err)
	}
	w.Fail("response_url", standin.Fault{})
	ctx, cancel := context.WithCancel(w.ctx)
	go func() {
		defer cancel()
		_ = w.WaitCalls(ctx, "response_url", 7)
	}()
	if _, err := w.adapter.Post(ctx, refusal); err == nil || strings.Contains(err.Error(), "/hooks/") {
		t.Errorf("an error must not quote the address: %v", err)
	}
}

func TestEphemeralMessageIsEditedThroughItsClick(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	r := w.listen(nil)
	check(t, w.ann.Command(w.ctx, general, "/countersign pending"))
	must(w.adapter.Post(w.ctx, privately(r.last(), saying("Page 1", "Next"))))(t)
	menu := w.newest(general)
	check(t, w.ann.Press(w.ctx, menu, "Next"))
	ref := adapters.Ref{ID: r.last().Message, Interaction: r.last().Interaction}
	check(t, w.adapter.Update(w.ctx, ref, saying("Page 2 https://example.com/x")))
	if got := w.Current(menu).Content(); !r.last().Private || !strings.HasPrefix(got, "Page 2") {
		t.Errorf("after %+v it says %q", r.last(), got)
	}
	w.Advance(31 * time.Minute)
	if err := w.adapter.Update(w.ctx, ref, saying("Page 3")); !permanent(err) {
		t.Errorf("after half an hour: %v", err)
	}
}
