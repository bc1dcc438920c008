package adapters

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// watchedStore counts deliveries and notes, and can lose the notes, as a process that dies does.
type watchedStore struct {
	state.Store
	deliveries, notes atomic.Int64
	losing            atomic.Bool
}

func (s *watchedStore) watch(with *settings) { s.Store, with.Store = with.Store, s }

func (s *watchedStore) SetPosted(ctx context.Context, key, note string) error {
	if s.notes.Add(1); s.losing.Load() {
		return errReset
	}
	return s.Store.SetPosted(ctx, key, note)
}

func (s *watchedStore) Work(ctx context.Context, queue string, worker state.Worker) error {
	handle := worker.Handle
	worker.Handle = func(ctx context.Context, attempt state.Attempt) error {
		if queue == state.DeliveryQueue("fake") {
			s.deliveries.Add(1)
		}
		return handle(ctx, attempt)
	}
	return s.Store.Work(ctx, queue, worker)
}

func TestAPostThatWasNeverNotedIsNotRepeated(t *testing.T) {
	store := &watchedStore{}
	var triedButton atomic.Pointer[string]
	r := startRig(t, &fake{before: func(post Post) error {
		if !post.Tried.IsZero() && post.Place.Channel == "other" {
			triedButton.Store(&post.TriedButton)
		}
		return nil
	}}, store.watch, func(s *settings) { s.timing.deliveryAttempts = 20 })
	store.losing.Store(true)
	r.say("ops", "quick look")
	r.see("from /quick")
	r.say("other", "restart the server")
	card := r.see("Waiting for approval")
	r.until("both to be tried again", func() bool { return store.deliveries.Load() >= 5 })
	r.press("ada", card, "Reject")
	r.until("the click", func() bool {
		rejected, err := store.Confirmations(t.Context(), state.Filter{Phases: []state.Phase{state.Rejected}, Limit: 1})
		return err == nil && len(rejected) > 0
	})
	r.say("ops", "help")
	store.losing.Store(false)
	r.see("Rejected")
	r.see("Repeat a word")
	r.count(1, "POST")
	r.count(1, "from /quick")
	if got, want := triedButton.Load(), card.Message.Buttons[0].ID; got == nil || *got != want {
		t.Errorf("the platform was not told to look for the button %s", want)
	}
}

func TestADeliveryThatWasGivenUpLeavesItsDoubtToTheNext(t *testing.T) {
	r := startRig(t, &fake{after: func(Post) error { return errReset }}, func(s *settings) { s.timing.deliveryAttempts = 1 })
	r.say("ops", "restart the server")
	r.press("ada", r.see("Waiting for approval"), "Reject")
	r.see("Rejected")
	r.count(1, "POST")
}

func TestACardCostsOneDeliveryAndOneNote(t *testing.T) {
	store := &watchedStore{}
	r := startRig(t, &fake{}, store.watch)
	mention := event(EventMessage, "ada", "ops", "restart the server")
	mention.Place.Thread = "t1"
	r.receive(mention)
	r.press("ada", r.see("Waiting for approval"), "Reject")
	r.see("Rejected")
	r.stop()
	if deliveries, notes := store.deliveries.Load(), store.notes.Load(); deliveries != 2 || notes != 2 {
		t.Errorf("a post and an update took %d deliveries and %d notes", deliveries, notes)
	}
}

func TestAQuestionIsClosedByATypedAnswerThatMakesACard(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "leave a comment")
	question := r.see("")
	r.say("ops", "Fine work")
	r.see("Waiting for approval")
	r.until("the question's buttons to go", func() bool { return len(question.Message.Buttons) > 0 && len(r.see("").Message.Buttons) == 0 })
}

func TestASlowWriteShowsThatItIsBeingSent(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "reindex the archive")
	r.press("ada", r.see("Waiting for approval"), "Approve")
	r.see(messages.CardExecuting.String())
	r.release()
	r.see("Done")
}

func TestAMessageThatWasQueuedInABackupGetsACardThatWarns(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "slow report")
	r.say("ops", "restart the server")
	<-r.slow
	r.must(r.hub.bridges[0].store.MarkRestored(t.Context()))
	r.say("ops", "pay the supplier")
	r.release()
	for request, want := range map[string]bool{"/restart": true, "/pay": false} {
		if card := textOf(r.see(request).Message); strings.Contains(card, "restored") != want {
			t.Errorf("the card says: %s", card)
		}
	}
}
