package adapters

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

var errReset = errors.New("connection reset")

func TestAPostWhoseAnswerIsLostIsNotRepeated(t *testing.T) {
	r := startRig(t, &fake{after: func(Post) error { return errReset }})
	r.say("ops", "restart the server")
	r.press("ada", r.see("Waiting for approval"), "Approve")
	r.see("Done")
	r.count(1, "POST")

	r.say("ops", "quick look")
	r.say("ops", "help")
	r.see("Repeat a word")
	r.count(1, "from /quick")
}

func TestADeletedCardIsPostedAgain(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "restart the server")
	card := r.see("Waiting for approval")
	r.must(r.Delete(t.Context(), Ref{ID: card.id}))
	r.press("ada", card, "Reject")
	if again := r.see("Rejected"); again.Key == card.Key {
		t.Error("the new post has the deleted one's key, so a platform's nonce would swallow it")
	}
}

func TestARateLimitHoldsOnlyItsOwnLaneAndUsesNoAttempt(t *testing.T) {
	var refusals atomic.Int64
	var lifted atomic.Bool
	r := startRig(t, &fake{before: func(post Post) error {
		if post.Place.Channel == "busy" && !lifted.Load() {
			refusals.Add(1)
			return &RateLimitError{Wait: time.Millisecond}
		}
		return nil
	}})
	r.say("busy", "quick look")
	r.say("busy", "help")
	r.say("calm", "restart the server")
	r.see("Waiting for approval")
	r.until("more refusals than attempts", func() bool { return refusals.Load() > 4 })
	lifted.Store(true)
	if second, first := r.see("Repeat a word"), r.see("from /quick"); first.id > second.id || !first.Tried.IsZero() {
		t.Errorf("want the answers in order, the first with no doubt about an earlier try: %+v, %+v", first, second)
	}
}

func TestTheRequesterHearsOfACardThatCannotBePosted(t *testing.T) {
	for name, failure := range map[string]error{"permanent": &PermanentError{Advice: "Invite the bot."}, "unending": errReset} {
		t.Run(name, func(t *testing.T) {
			r := startRig(t, &fake{before: func(post Post) error {
				if post.Place.Channel == "approvals" {
					return failure
				}
				return nil
			}})
			r.say("ops", "pay the supplier")
			told := r.see("could not post your request")
			if told.Audience != AudienceDirect || told.User != "ada" || strings.Contains(textOf(told.Message), "Invite the bot.") != isPermanent(failure) {
				t.Errorf("the requester got %+v", told)
			}
			r.press("fay", r.see("Waiting for approval"), "Approve")
			r.see("Done")
			r.count(1, "could not post")
		})
	}
}

func TestARefusalIsSentDirectlyWhereItCannotBePrivate(t *testing.T) {
	r := startRig(t, &fake{before: func(post Post) error {
		if post.Audience == AudiencePrivate {
			return &PermanentError{Err: errors.New("expired")}
		}
		return nil
	}})
	r.receive(event(EventCommand, "ada", "ops", "run nothing_here"))
	if refused := r.see(""); refused.Audience != AudienceDirect || refused.User != "ada" {
		t.Errorf("the refusal went to %+v", refused)
	}
}

func TestAnEventThatKeepsFailingIsReportedAndItsLaneMovesOn(t *testing.T) {
	doomed := event(EventMessage, "ada", "ops", "restart the server")
	r := startRig(t, &fake{resolve: func(e Event) error {
		if e.ID == doomed.ID {
			panic("a bug")
		}
		return nil
	}})
	r.receive(doomed)
	r.say("ops", "quick look")
	if told := r.see("could not finish that"); told.Audience != AudiencePrivate {
		t.Errorf("the report went to %s", told.Audience)
	}
	r.see("from /quick")
	r.count(0, "Waiting for approval")
}

func TestMessagesKeepTheirOrderWhileClicksAndOthersPass(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "restart the server")
	card := r.see("Waiting for approval")
	r.say("ops", "slow report")
	r.say("ops", "quick look")
	<-r.slow
	r.press("ada", card, "Approve")
	r.see("Done")
	r.say("elsewhere", "help")
	r.see("Repeat a word")
	r.count(0, "from /quick")

	r.release()
	r.see("from /quick")
	if answers := r.saying("from /"); !strings.Contains(textOf(answers[len(answers)-2].Message), "/slow") {
		t.Errorf("the answers are out of order: %+v", answers)
	}
}

func TestSlowWorkShowsProgressUntilItEnds(t *testing.T) {
	r := startRig(t, &fake{}, func(s *settings) { s.timing.slow = time.Millisecond })
	r.say("ops", "slow report")
	r.see("Working on it")
	r.release()
	r.see("from /slow")
	r.until("the progress to go", func() bool { return len(r.saying("Working on it")) == 0 })
}

func TestShutdownFinishesTheEventInHand(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "slow report")
	<-r.slow
	r.must(r.hub.Ready())
	r.stop()
	if r.hub.Ready() == nil {
		t.Error("a stopped hub is ready")
	}
	// Whatever had not gone out is left for the next replica.
	ctx, cancel := context.WithCancel(t.Context())
	var next sync.WaitGroup
	defer next.Wait()
	defer cancel()
	next.Go(func() { _ = r.hub.Run(ctx) })
	r.see("from /slow")
	if len(r.slow) > 0 {
		t.Error("the event was handled again")
	}
}

func TestOnlyOneDeliveryOfAnEventIsAnswered(t *testing.T) {
	r := startRig(t, &fake{})
	for _, e := range []Event{event(EventCommand, "ada", "ops", "run echo"), event(EventSuggest, "ada", "ops", "run ech")} {
		first, second := r.receive(e), r.receive(e)
		if first.Duplicate || first.Form == nil && first.Suggestions[0].ID != "echo" || !second.Duplicate || second.Form != nil {
			t.Errorf("a %s was answered with %+v and then %+v", e.Kind, first, second)
		}
	}
}

type fullStore struct{ state.Store }

func (fullStore) Enqueue(context.Context, state.Job) (bool, error) { return false, errReset }

func TestAnEventThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	r := startRig(t, &fake{}, func(s *settings) { s.Store = fullStore{s.Store} })
	acknowledged := false
	err := r.inlet.Receive(t.Context(), event(EventMessage, "ada", "ops", "quick look"), func(Ack) error {
		acknowledged = true
		return nil
	})
	if err == nil || acknowledged {
		t.Errorf("error %v, acknowledged %v", err, acknowledged)
	}
}

func TestThreadFollowUps(t *testing.T) {
	r := startRig(t, &fake{})
	inThread := func(user, text string, overheard bool) {
		e := event(EventMessage, user, "ops", text)
		e.Place.Thread, e.Overheard = "t1", overheard
		r.receive(e)
	}
	inThread("ada", "restart the server", true)
	inThread("ada", "help", false)
	inThread("bob", "restart the server", true)
	inThread("ada", "lunch anyone?", true)
	inThread("ada", "quick look", true)
	inThread("bob", "help", false)
	r.see("from /quick")
	r.until("both to get help", func() bool { return len(r.saying("Repeat a word")) >= 2 })
	r.count(3, "")
}

// spy records what reaches the store, as someone with the keys could read it.
type spy struct {
	state.Store
	keys   *keyring.Keyring
	mu     sync.Mutex
	stored []string
}

func (s *spy) watch(with *settings) { s.Store, s.keys, with.Store = with.Store, with.Keys, s }

func (s *spy) record(value any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored = append(s.stored, string(encode(value)))
}

func (s *spy) Enqueue(ctx context.Context, queued state.Job) (bool, error) {
	var payload any
	err := s.keys.OpenJSON(queued.Payload, queued.Queue, &payload)
	s.record(payload)
	added, failed := s.Store.Enqueue(ctx, queued)
	return added, errors.Join(err, failed)
}

func (s *spy) SetPosted(ctx context.Context, key, note string) error {
	var read any
	err := errors.Join(s.Store.SetPosted(ctx, key, note), notes{store: s.Store, keys: s.keys}.load(ctx, key, &read))
	s.record(read)
	return err
}

func TestTokensAndOversizedTextNeverReachTheQueue(t *testing.T) {
	const token = "tok-93b1d07c55aa"
	seen := &spy{}
	r := startRig(t, &fake{}, seen.watch)
	r.say("ops", "Connect Tracker "+token)
	r.receive(event(EventCommand, "ada", "ops", "connect "+token))
	r.say("ops", strings.Repeat(token, 5000))
	r.see("too long")
	r.submit("ada", r.press("ada", r.see("never take a token"), "Connect").Form, map[string]string{"token": token, "api": "tracker"})
	r.see("Connected to tracker")
	r.stop()
	if at := slices.IndexFunc(seen.stored, func(s string) bool { return strings.Contains(s, token) }); at >= 0 || len(seen.stored) == 0 {
		t.Errorf("the token is in record %d of %d", at, len(seen.stored))
	}
}

func TestAFormIsForOnePersonAndOneUse(t *testing.T) {
	r := startRig(t, &fake{})
	form := r.receive(event(EventCommand, "ada", "ops", "run echo")).Form
	r.submit("bob", form, map[string]string{"word": "bob"})
	r.see("for someone else")
	r.submit("ada", form, map[string]string{"word": " "})
	r.submit("ada", r.press("ada", r.see("is needed"), "Correct it").Form, map[string]string{"word": "ada"})
	if answer := r.see("from /echo/ada"); answer.Place.Channel != "ops" {
		t.Errorf("the answer went to %+v", answer.Place)
	}
	r.say("ops", "help")
	r.see("Repeat a word")
	r.submit("ada", form, map[string]string{"word": "again"})
	r.see("form is closed")
	r.count(1, "from /echo")
}

func TestHomeButtonsWork(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "pay the supplier")
	r.see("Waiting for approval")
	r.receive(event(EventHome, "fay", "", ""))
	r.until("the page", func() bool { return len(r.shownHome()) == 2 })
	press := event(EventPress, "fay", "", "")
	press.Home, press.Control = true, r.shownHome()[1].Buttons[0].ID
	r.receive(press)
	r.see("Done")
	r.until("the page to empty", func() bool { return textOf(r.shownHome()...) == messages.InboxEmpty.String() })
}

func TestAPressedSnapshotOffersWhatThePresserCanDo(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "pay the supplier")
	id, _ := control.Parse(r.see("Waiting for approval").Message.Buttons[0].ID)
	// Any other message can stand in for the snapshot, and shows when it has been redrawn.
	r.say("ops", "quick look")
	press := event(EventPress, "ada", "ops", "")
	press.Message, press.Control = r.see("from /quick").id, control.ID{Verb: control.Approve, Target: id.Target, Snapshot: true}.String()
	r.receive(press)
	r.until("the snapshot", func() bool { return len(r.saying("from /quick")) == 0 })

	own, err := r.hub.bridges[0].outbox.engine.Confirmation(t.Context(), core.ConfirmationRequest{Caller: press.caller("fake"), Confirmation: id.Target})
	r.must(err)
	cards := r.saying("Waiting for approval")
	got := cards[slices.IndexFunc(cards, func(p posted) bool { return p.id == press.Message })].Message.Buttons
	if want := testLayout(Limits{}).cardButtons(own.Confirmation, false, true); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAFormIsJudgedByTheRolesHeldWhenItIsSent(t *testing.T) {
	opened, sent := event(EventPress, "fay", "ops", ""), event(EventSubmit, "fay", "", "")
	opened.From.Groups, sent.From.Groups = []string{"finance"}, []string{}
	if got := (draft{Job: newJob(opened)}).submitted(sent).Event; len(got.From.Groups) > 0 || got.Place != opened.Place || got.ID != sent.ID {
		t.Errorf("the form was sent as %+v", got)
	}
}

func TestRetiringAKeyForgetsDraftsButNotPosts(t *testing.T) {
	r := startRig(t, &fake{})
	old := r.hub.bridges[0].outbox.notes
	r.must(old.save(t.Context(), "draft", draft{Submit: "Save"}))
	r.must(old.save(t.Context(), "post", &postNote{ID: "7"}))
	keys, err := keyring.Parse(keyring.Generate())
	r.must(err)

	var d draft
	var p postNote
	rekeyed := notes{store: old.store, keys: keys}
	r.must(errors.Join(rekeyed.load(t.Context(), "draft", &d), rekeyed.load(t.Context(), "post", &p)))
	if d.Submit != "" || p.ID != "7" {
		t.Errorf("recalled %+v and %+v", d, p)
	}
}

func TestAnOutdatedReplicaUsesNoAttempt(t *testing.T) {
	if _, later := errors.AsType[state.Later](queueError(slog.Default(), core.ErrOutdated, "")); !later {
		t.Error("a click that an older replica cannot judge would be given up on")
	}
}

func TestAnUnreadableMessageIsAnsweredWhereItWasSent(t *testing.T) {
	r := startRig(t, &fake{})
	e := event(EventMessage, "ada", "ops", "")
	e.Unreadable, e.Message = true, "m1"
	r.receive(e)
	if hint := r.see("could not read"); hint.Audience != AudienceEveryone || hint.Answers != "m1" {
		t.Errorf("the hint was posted as %+v", hint)
	}
}
