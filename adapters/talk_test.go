package adapters

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

func (r *rig) inThread(text string, overheard bool) {
	r.t.Helper()
	e := event(EventMessage, "ada", "ops", text)
	e.Place.Thread, e.Overheard = "t1", overheard
	r.receive(e)
}

func (r *rig) untilRetired(prompt posted) string {
	r.t.Helper()
	var now Message
	r.until("the controls to go", func() bool {
		r.must(r.change(prompt.id, func(p *posted) { now = p.Message }))
		return len(now.Buttons) == 0
	})
	return textOf(now)
}

func TestChatterDoesNotPostAWaitingPromptAgain(t *testing.T) {
	r := startRig(t, &fake{})
	r.inThread("paint the walls", false)
	r.inThread("lunch anyone?", true)
	r.inThread("2", true)
	r.inThread("what a day", true)
	r.inThread("blue", true)
	r.see(`"color":"blue"`)
	r.inThread("help", false)
	r.see("Repeat a word")
	r.count(1, "Pick the color")
	if problem := r.see("whole number"); problem.Audience != AudiencePrivate || len(problem.Message.Buttons) > 0 {
		t.Errorf("what may have been a bad answer got %+v", problem)
	}
	if public := slices.DeleteFunc(r.saying(""), func(p posted) bool { return p.Audience != AudienceEveryone }); len(public) != 4 {
		t.Errorf("want a question, a menu, a card and help: %+v", public)
	}
}

func TestWordsForSomeoneElseAnswerNoQuestion(t *testing.T) {
	r := startRig(t, &fake{})
	r.inThread("leave a comment", false)
	r.see("Text")
	r.inThread("can you check this, @bob?", true)
	if hint := r.see("mentions someone else"); hint.Audience != AudiencePrivate {
		t.Errorf("the hint went to %s", hint.Audience)
	}
	r.inThread("write to bob@example.com", true)
	r.see(`{"text":"write to bob@example.com"}`)
	r.inThread("leave a comment", false)
	r.inThread("thanks @bob", false)
	r.see(`{"text":"thanks @bob"}`)
	r.inThread("leave a comment", false)
	r.inThread("text: ask @bob", true)
	r.see(`{"text":"ask @bob"}`)
	r.count(3, "POST")
	r.count(1, "mentions someone else")
}

func TestAnAnsweredQuestionStopsAsking(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "leave a comment")
	question := r.see("Text")
	r.say("ops", "fine work")
	if text := r.untilRetired(question); text != "Comment: asked for Text." {
		t.Errorf("it reads %q", text)
	}
}

func TestCancellingSaysSoOnce(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "leave a comment")
	question := r.see("Text")
	r.press("ada", question, "Cancel")
	if text := r.untilRetired(question); !strings.Contains(text, "Cancelled") {
		t.Errorf("the question reads %q", text)
	}
	r.count(1, "")

	r.say("ops", "restart the server")
	r.receive(event(EventCommand, "ada", "ops", "cancel"))
	r.see("Withdrawn")
	if told := r.see("Cancelled: Restart"); told.Audience != AudiencePrivate {
		t.Errorf("what the card shows was repeated to %s", told.Audience)
	}
}

func TestAnAnswerToACommandSaysWhomItIsFor(t *testing.T) {
	r := startRig(t, &fake{})
	r.receive(event(EventCommand, "ada", "ops", "run quick_look"))
	r.receive(event(EventCommand, "ada", "ops", "ask leave a comment"))
	r.say("ops", "help")
	r.see("Repeat a word")
	if named := r.saying("For ada"); len(named) != 2 || len(named[1].Message.Buttons) == 0 {
		t.Errorf("want the result and the question, which nothing on screen explains: %+v", named)
	}
}

func TestATokenTypedInsteadOfTheFormIsNotStored(t *testing.T) {
	const token = "tok-93b1d07c55aa"
	seen := &spy{}
	r := startRig(t, &fake{}, seen.watch)
	r.say("ops", "show tickets")
	r.see("needs your own token")
	// The offer may have come in a direct message, which is another conversation.
	for i, typed := range [][2]string{{"ops", token}, {"direct", token}, {"direct", "my token is `" + token + "`."}} {
		r.say(typed[0], typed[1])
		r.until("a warning", func() bool { return len(r.saying("never take a token")) == i+1 })
	}
	r.say("elsewhere", "leave a comment")
	r.see("Text")
	r.say("elsewhere", "550e8400-e29b-41d4-a716")
	r.see(`{"text":"550e8400-e29b-41d4-a716"}`)

	r.submit("ada", r.press("ada", r.see("never take a token"), "Connect").Form, map[string]string{"token": token})
	r.see("Connected to tracker")
	r.say("ops", "550e8400-e29b-41d4-a716")
	r.see("Nothing I can do")
	r.stop()
	if at := slices.IndexFunc(seen.stored, func(s string) bool { return strings.Contains(s, token) }); at >= 0 {
		t.Errorf("the token is in %s", seen.stored[at])
	}
}

func TestSomeoneWhoCannotBeReachedInPrivateIsToldSo(t *testing.T) {
	r := startRig(t, &fake{before: func(post Post) error {
		if post.Audience != AudienceEveryone {
			return &PermanentError{Advice: "Allow direct messages."}
		}
		return nil
	}})
	r.say("ops", "show tickets")
	if told := textOf(r.see("for you alone").Message); !strings.Contains(told, "Allow direct messages.") || strings.Contains(told, "tracker") {
		t.Errorf("the channel read %q", told)
	}
}

func TestADeliveryOutlastsAnOutageOfHours(t *testing.T) {
	// The stores wait a quarter of a second at first, and double that up to a minute.
	var tried time.Duration
	for attempt := range defaultTiming.deliveryAttempts - 1 {
		tried += min(250*time.Millisecond<<min(attempt, 10), time.Minute)
	}
	if tried < 3*time.Hour {
		t.Errorf("a delivery is given up after %s", tried)
	}
}

func TestADeliveryThatPanicsDoesNotHoldItsLaneLikeAnOutage(t *testing.T) {
	r := startRig(t, &fake{before: func(post Post) error {
		if strings.Contains(textOf(post.Message), "/quick") {
			panic("a bug")
		}
		return nil
	}}, func(s *settings) { s.timing.deliveryAttempts = defaultTiming.deliveryAttempts })
	r.say("ops", "quick look")
	r.say("ops", "help")
	r.see("Repeat a word")
	r.see("could not show")
}

func TestAnUnreadableEventIsSetAside(t *testing.T) {
	r := startRig(t, &fake{})
	b := r.hub.bridges[0]
	lane := newJob(event(EventMessage, "ada", "ops", "")).calling(callChat, "").lane()
	_, err := b.store.Enqueue(t.Context(), state.Job{Queue: state.EventQueue("fake"), Lane: lane, Payload: []byte("\x00junk")})
	r.must(err)
	r.say("ops", "quick look")
	r.see("from /quick")
}

func TestACardSaysHowItStandsOnce(t *testing.T) {
	ada := &core.Person{Name: "Ada"}
	for want, c := range map[string]core.Confirmation{
		"Done":                                 {State: core.StateSucceeded, Note: "Done."},
		"Done\nRefund: 7":                      {State: core.StateSucceeded, Reason: "Refund: 7"},
		"Done\nDonec is a word.":               {State: core.StateSucceeded, Reason: "Donec is a word."},
		"Withdrawn by Ada\nNothing was sent.":  {State: core.StateCancelled, DecidedBy: ada, Reason: "Nothing was sent."},
		"Failed\nMarked as not done by Ada.":   {State: core.StateFailed, DecidedBy: ada, Reason: "Marked as not done by Ada."},
		"Rejected by Ada\nReason: ask Ada why": {State: core.StateRejected, DecidedBy: ada, Reason: "Reason: ask Ada why"},
	} {
		if got := testLayout(Limits{}).status(&c).Text(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAShortenedCardCanBeReadInFullInEveryState(t *testing.T) {
	for _, state := range []core.State{core.StatePending, core.StateExecuting, core.StateUnknown, core.StateFailed, core.StateSucceeded, core.StateExpired} {
		card := testLayout(Limits{}).card(&core.Confirmation{State: state, Request: core.Request{Body: strings.Repeat("x", 5000)}})
		if !slices.Contains(labelsOf(card), "Full request") || !strings.Contains(textOf(card), "Press Full request") {
			t.Errorf("a %s card has %q", state, labelsOf(card))
		}
	}
}
