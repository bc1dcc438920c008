package discord

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

func saying(text string) adapters.Message {
	return adapters.Message{Blocks: []adapters.Block{{Kind: adapters.BlockParagraph, Spans: []adapters.Span{{Text: text}}}}}
}

func pendingCard(text string) adapters.Message {
	card := saying(text)
	card.Tone, card.Buttons = adapters.ToneWaiting, []adapters.Button{{ID: "cs:yes", Label: "Approve"}}
	return card
}

func public(key string, m adapters.Message) adapters.Post {
	return adapters.Post{Place: adapters.Place{Channel: standin.General}, Audience: adapters.AudienceEveryone, Key: key, Message: m}
}

func (r *rig) wantOnly(channel, text string) standin.Message {
	r.t.Helper()
	said := r.botMessages(channel)
	if len(said) != 1 || said[0].Text != text {
		r.t.Fatalf("the bot said %v, want only %q", said, text)
	}
	return said[0]
}

func TestAPostWhoseAnswerWasLostIsNotPostedTwice(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct {
		status int
		later  time.Duration
	}{
		"502, by nonce":        {http.StatusBadGateway, 0},
		"reset, by nonce":      {0, 0},
		"502, through history": {http.StatusBadGateway, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			r, a := idle(t)
			r.Advance(-fault.later)
			r.Inject(standin.Fault{Route: standin.RoutePost, Status: fault.status, AfterStoring: true})
			post := public("key", pendingCard("no votes"))
			if _, err := a.Post(r.ctx, post); err == nil || permanent(err) || r.Calls(standin.RoutePost) != 1 {
				t.Fatalf("want one try and an ordinary error, got %d and %v", r.Calls(standin.RoutePost), err)
			}
			for range 150 {
				r.ann.Say(standin.General, "chatter")
			}
			r.Advance(fault.later)
			post.Tried, post.Message = time.Now().Add(-fault.later-30*time.Second), pendingCard("one vote")
			id := must(a.Post(r.ctx, post))
			if got := r.wantOnly(standin.General, "one vote"); id != messageID(standin.General, got.ID) {
				t.Errorf("id = %s, want that of %s", id, got.ID)
			}
		})
	}
}

func TestACardThatWasDecidedBeforeItsPostIsRepeatedIsNotPostedTwice(t *testing.T) {
	r, a := idle(t)
	r.Advance(-time.Hour)
	post := public("key", pendingCard("waiting"))
	must(a.Post(r.ctx, post))
	r.Advance(time.Hour)
	post.Tried, post.TriedButton = time.Now().Add(-time.Hour-30*time.Second), post.Message.Buttons[0].ID
	post.Message = saying("done")
	post.Message.Tone = adapters.ToneSuccess
	must(a.Post(r.ctx, post))
	r.wantOnly(standin.General, "done")
}

func TestHistoryDoesNotTakeAnotherAnswerForThisOne(t *testing.T) {
	r, a := idle(t)
	for _, key := range []string{"first", "second"} {
		post := public(key, saying("Done."))
		post.Answers, post.Tried = messageID(standin.General, r.ann.Say(standin.General, key).ID), time.Now().Add(-time.Hour)
		must(a.Post(r.ctx, post))
	}
	if said := r.botMessages(standin.General); len(said) != 2 {
		t.Errorf("the bot said %v", said)
	}
}

func TestAnAnswerOutlivesItsQuestionAndTheHistoryPermission(t *testing.T) {
	r, a := idle(t)
	for channel, spoil := range map[string]func(standin.Message){
		standin.General:   func(m standin.Message) { r.Delete(m.ID) },
		standin.Approvals: func(m standin.Message) { r.Deny(m.Channel, standin.ReadHistory) },
	} {
		question := r.ann.Say(channel, "?")
		spoil(question)
		post := public(channel, saying("Done."))
		post.Place.Channel, post.Answers = channel, messageID(channel, question.ID)
		must(a.Post(r.ctx, post))
		r.wantOnly(channel, "Done.")
	}
}

func TestA429IsReturnedAndHoldsUpOnlyItsChannel(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]standin.Fault{"JSON": {}, "HTML": {HTML: true}, "global": {Global: true}} {
		t.Run(name, func(t *testing.T) {
			r, a := idle(t)
			fault.Status, fault.RetryAfter = http.StatusTooManyRequests, time.Hour
			r.Inject(fault)
			post := public("key", saying("hello"))
			for range 2 {
				_, err := a.Post(r.ctx, post)
				if limited, ok := errors.AsType[*adapters.RateLimitError](err); !ok || limited.Wait.Round(10*time.Minute) != time.Hour {
					t.Fatalf("got %v", err)
				}
			}
			if n := r.Calls(standin.RoutePost); n != 1 {
				t.Errorf("%d calls while limited", n)
			}
			post.Place.Channel = standin.Approvals
			if _, err := a.Post(r.ctx, post); (err != nil) != fault.Global {
				t.Errorf("another channel got %v", err)
			}
		})
	}
}

func TestAnEditReplacesTheWholeMessage(t *testing.T) {
	r, a := idle(t)
	ref := adapters.Ref{ID: must(a.Post(r.ctx, public("key", saying("working"))))}
	r.check(a.Update(r.ctx, ref, pendingCard("@everyone waits")))
	r.wantOnly(standin.General, "@everyone waits")
	r.check(a.Update(r.ctx, ref, saying("@everyone done: https://example.com/a_b")))
	if got := r.wantOnly(standin.General, "@everyone done: https://example.com/a_b"); len(got.Rows)+len(got.Embeds) != 0 {
		t.Errorf("left over: %+v", got)
	}
}

func TestACardIsEditedAfterItsTokenHasExpired(t *testing.T) {
	r, _ := running(t)
	card := r.expect(r.command("/countersign run ring_bell").Since, standin.WithButton("Approve"))
	r.Advance(time.Hour)
	r.Inject(standin.Fault{Route: standin.RouteEditAnswer, Status: http.StatusUnauthorized, Times: -1})
	r.press(r.ann, card, "Approve")
	r.decided(card)
}

func TestAMessageThatCannotBeEditedIsGone(t *testing.T) {
	r, a := idle(t)
	post := public("key", pendingCard("card"))
	post.Place.Thread = r.AddThread(standin.General)
	ref := adapters.Ref{ID: must(a.Post(r.ctx, post))}
	r.check(a.Delete(r.ctx, ref))
	r.check(a.Delete(r.ctx, ref))
	if err := a.Update(r.ctx, ref, post.Message); !errors.Is(err, adapters.ErrMessageGone) {
		t.Errorf("deleted: %v", err)
	}
	post.Key = "again"
	ref.ID = must(a.Post(r.ctx, post))
	r.Archive(post.Place.Thread)
	if err := a.Update(r.ctx, ref, post.Message); !errors.Is(err, adapters.ErrMessageGone) {
		t.Errorf("archived: %v", err)
	}
}

func TestARefusalThatWillNotPassSaysWhatToDo(t *testing.T) {
	r, a := idle(t)
	r.Deny(standin.General, standin.EmbedLinks)
	r.Deny(standin.Approvals, standin.ViewChannel)
	r.ann.RefuseDMs()
	for advice, post := range map[string]adapters.Post{
		"Embed Links":     {Place: adapters.Place{Channel: standin.General}},
		"View Channel":    {Place: adapters.Place{Channel: standin.Approvals}},
		"channel's id":    {Place: adapters.Place{Channel: "404"}},
		"direct messages": {Audience: adapters.AudienceDirect, User: r.ann.ID},
		"":                {Audience: adapters.AudiencePrivate, Interaction: ticket{Token: "old", Received: time.Now().Add(-time.Hour)}.String()},
	} {
		post.Message = pendingCard("card")
		_, err := a.Post(r.ctx, post)
		if refused, ok := errors.AsType[*adapters.PermanentError](err); !ok || !strings.Contains(refused.Advice, advice) {
			t.Errorf("want advice about %q, got %#v", advice, err)
		}
	}
}

func TestWhatMayPassIsTriedAgain(t *testing.T) {
	r, a := idle(t)
	early := adapters.Post{
		Audience: adapters.AudiencePrivate, Message: saying("hello"),
		Interaction: ticket{Application: standin.ApplicationID, Token: "unacknowledged", Received: time.Now().Add(patient)}.String(),
	}
	r.Revoke()
	for name, post := range map[string]adapters.Post{"before the acknowledgement": early, "with a revoked token": public("key", saying("hello"))} {
		if _, err := a.Post(r.ctx, post); err == nil || permanent(err) {
			t.Errorf("%s: %#v", name, err)
		}
	}
}

func TestErrorsHoldNoToken(t *testing.T) {
	r, a := idle(t)
	r.Inject(standin.Fault{Times: -1})
	_, err := a.Post(r.ctx, adapters.Post{
		Audience: adapters.AudiencePrivate, Message: saying("hello"),
		Interaction: ticket{Application: standin.ApplicationID, Token: "secret-of-the-interaction", Received: time.Now()}.String(),
	})
	if err == nil || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), standin.Token) {
		t.Errorf("got %v", err)
	}
}

func TestDirectory(t *testing.T) {
	r, a := idle(t)
	directory := a.Traits().Directory
	want := func(query core.Membership, member, doubt bool) {
		t.Helper()
		if got, err := directory.InGroup(r.ctx, query); got != member || (err != nil) != doubt {
			t.Errorf("%+v: %t, %v", query, got, err)
		}
	}
	fay := r.Join("13", "fay", financeRole)
	query := core.Membership{Workspace: standin.GuildID, User: fay.ID, Group: financeRole}
	want(query, true, false)
	want(core.Membership{User: fay.ID, Group: financeRole}, true, false)
	want(core.Membership{User: r.ann.ID, Group: financeRole}, false, false)
	want(core.Membership{User: r.ann.ID, Group: standin.GuildID}, true, false)
	want(core.Membership{User: "404", Group: standin.GuildID}, false, false)

	query.Fresh = true
	r.Inject(standin.Fault{Route: standin.RouteMember, Status: http.StatusNotFound, HTML: true})
	want(query, false, true)
	fay.Leave()
	want(query, false, false)
}

func TestARefusalWhoseAnswerWasLostIsNotShownTwice(t *testing.T) {
	r, _ := running(t)
	card, bob := r.card(r.ann, "pay the bonus"), r.Join("12", "bob")
	r.Inject(standin.Fault{Route: standin.RouteFollowUp, AfterStoring: true})
	r.press(bob, card, "Approve")
	r.expect(card, standin.Saying("not an approver"))
	// One person's answers keep their order, so this one comes after any repeat.
	r.Inject(standin.Fault{Route: standin.RouteFollowUp, Status: http.StatusBadGateway})
	r.press(bob, card, "Withdraw")
	r.expect(card, standin.Saying("can withdraw"))
	r.expect(card, standin.Saying("asks for your approval"))
	if said := r.botMessages(standin.General); len(said) != 4 {
		t.Errorf("want the card, its mention and two refusals: %v", said)
	}
}

func TestAnAnswerWaitsForItsAcknowledgement(t *testing.T) {
	r, _ := running(t)
	r.Inject(standin.Fault{Route: standin.RouteCallback, Status: http.StatusBadGateway})
	r.command("/countersign help")
	r.until(func() bool { return slices.ContainsFunc(r.botMessages(standin.General), standin.Saying("weather")) })
	if calls := r.Calls(standin.RouteEditAnswer); calls != 1 {
		t.Errorf("it took %d calls", calls)
	}
}

func TestClosedDirectMessagesAreExplainedInTheChannel(t *testing.T) {
	r, _ := running(t)
	r.ann.RefuseDMs()
	r.expect(r.ann.Mention(standin.General, "pending"), standin.Saying("Allow direct messages"))
}

func TestAFailedPostIsNoRejectionAndNoSecondCard(t *testing.T) {
	r, _ := running(t)
	r.Inject(standin.Fault{Route: standin.RoutePost, Status: http.StatusBadGateway, AfterStoring: true})
	r.Inject(standin.Fault{Route: standin.RouteEdit, Status: http.StatusBadGateway})
	card := r.card(r.ann, "ring the bell")
	r.press(r.ann, card, "Approve")
	r.decided(card)
	r.wantCalls("POST /bell")
	if said := r.botMessages(standin.General); len(said) != 1 {
		t.Errorf("want one card: %v", said)
	}
}
