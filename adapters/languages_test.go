package adapters

import (
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"

	"github.com/countersign-bot/countersign/adapters/internal/englishtest"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

var german = messages.BuiltIn().Named("de")

func (r *rig) inGerman(kind EventKind, channel, text string) {
	e := event(kind, "ada", channel, text)
	e.From.Locale = "de-AT"
	r.receive(e)
}

func TestWhatTheHubSaysByItselfIsInTheSendersLanguage(t *testing.T) {
	r := startRig(t, &fake{}, func(s *settings) { s.timing.slow = time.Millisecond })
	r.inGerman(EventMessage, "a", "slow report")
	r.see(german.Say(messages.ChatWorking))
	r.inGerman(EventMessage, "b", strings.Repeat("x", maxTextBytes+1))
	r.see(german.Say(messages.ChatTooLong))
	r.say("c", "restart the server")
	r.see("Waiting for approval")
	r.inGerman(EventHome, "", "")
	r.until("the home page", func() bool { return len(r.shownHome()) > 1 })
	if page := r.shownHome(); !strings.HasPrefix(textOf(page[0]), german.Say(messages.InboxWaiting)) || !slices.Contains(labelsOf(page[1]), "Approve") {
		t.Errorf("the heading should be in the reader's language, and the card in its own: %+v", page)
	}
	if english := englishtest.Finder(german, "")(textOf(r.see("Waiting for approval").Message)); !slices.Contains(english, " Waiting for approval ") {
		t.Errorf("the finder sees only %q in an English card", english)
	}
}

func TestPendingInAnotherLanguageIsTheSameListUnlessItAnswersAQuestion(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "restart the server")
	r.see("Waiting for approval")
	r.say("ops", "Ausstehend?")
	if list := r.see(german.Say(messages.InboxWaiting)); list.Message.Menu == nil {
		t.Errorf("the list is %+v", list)
	}
	r.say("desk", "leave a comment")
	r.see("Text")
	r.say("desk", "ausstehend")
	r.see(`{"text":"ausstehend"}`)
	if _, is := messages.Phrase("En attente !", messages.SayPending, map[messages.Control]string{messages.SayPending: "reste|en attente"}); !is {
		t.Error("a team's own word is not understood")
	}
}

func TestAnOverheardQuestionAboutTheCardIsAnsweredInPrivate(t *testing.T) {
	r := startRig(t, &fake{})
	r.inThread("restart the server", false)
	r.see("Waiting for approval")
	r.inThread("nice weather", true)
	r.inThread("when does that expire?", true)
	if answer := r.see(messages.CardSays.String()); answer.Audience != AudiencePrivate {
		t.Errorf("the answer went to %s", answer.Audience)
	}
	r.count(2, "")
}

func TestATeamsLongWordsFitThePlatform(t *testing.T) {
	long := map[string]messages.Forms{}
	for _, key := range messages.Keys() {
		long[key] = messages.Forms{"other": strings.Repeat("very long\n", 20)}
	}
	long[messages.CardExpiresAt(slot).Key] = messages.Forms{"other": "{time}, yes, {time}"}
	l := testLayout(Limits{})
	l.assistant = func() *catalog.Assistant {
		return &catalog.Assistant{Languages: messages.BuiltIn().With(language.English, long)}
	}
	l = l.in("")
	c := core.Confirmation{ID: "c", Title: "T", State: core.StatePending, Actions: []core.Action{core.ActionApprove}}
	card, form := l.card(&c), l.formPage("f", l.newDraft(job{}, l.reasonForm(), messages.ButtonReject), 0)
	heading := l.home(core.Inbox{Waiting: []core.Confirmation{c}})[0].Blocks[0].Text()
	for i, fit := range []struct {
		text  string
		limit int
	}{{card.Buttons[0].Label, 30}, {form.Title, 24}, {form.Submit, 24}, {form.Fields[0].Label, 45}, {heading, headingLimit}} {
		if !strings.HasPrefix(fit.text, "very long very") || units.Len(fit.text) > fit.limit {
			t.Errorf("%d: %q is not the team's words on a line of %d", i, fit.text, fit.limit)
		}
	}
	if strings.Contains(textOf(card), slot.Text) {
		t.Errorf("the card reads %q", textOf(card))
	}
}

func TestAFormOffersYesAndNoInItsLanguage(t *testing.T) {
	l := testLayout(Limits{})
	d := l.newDraft(job{Language: "de"}, core.Form{Fields: []core.Field{{Name: "insured", Kind: core.FieldBoolean, Value: "true"}}}, messages.ButtonSave)
	form := l.formPage("f", d, 0)
	l.readPage(&d, 0, map[string]string{"insured": "Nein"})
	if form.Fields[0].Value != "ja" || d.Job.Typed["insured"] != "no" || form.Say("button.cancel") != "Abbrechen" {
		t.Errorf("%+v gave %q", form, d.Job.Typed)
	}
}

func TestArabicKeepsLatinValuesInOrderAndLeavesTheRequestAlone(t *testing.T) {
	card := testLayout(Limits{DirectionMarks: true}).card(&core.Confirmation{
		Language: "ar", State: core.StatePending, Title: "Refund", Summary: "استرداد -5 EUR إلى ada@example.com\u2066",
		Request: core.Request{Method: "POST", URL: "/r", Body: "سبب a-1"}, ExpiresAt: time.Date(2031, 3, 4, 5, 6, 0, 0, time.UTC),
	})
	text := strings.NewReplacer(leftToRight, "<", rightToLeft, "[", eitherWay, "<", endIsolate, ">").Replace(textOf(card))
	for _, want := range []string{"Refund\n", "[استرداد <-5 EUR> إلى <ada@example.com⟨U+2066⟩>>", "\nسبب a-1", "<2031-03-04 05:06 UTC>>"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %q", want, text)
		}
	}
}
