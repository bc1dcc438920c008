package adapters

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/core"
)

func TestAnyPlanFitsAndCanBeReadInFull(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		l, text := testLayout(anyLimits.Draw(t, "limits")), func() string { return awkwardText.Draw(t, "text") }
		c := &core.Confirmation{
			ID: "C1", State: rapid.SampledFrom([]core.State{core.StatePending, core.StateExecuting, core.StateFailed}).Draw(t, "state"),
			Title: text(), Summary: text(), Reason: text(), Alarm: text(), RequestedBy: core.Person{Name: text()}, OnFailure: "undo",
		}
		for i := range rapid.SampledFrom([]int{1, 3, 40, 500}).Draw(t, "steps") {
			c.Steps = append(c.Steps, core.Step{State: core.StateSucceeded, Request: core.Request{Method: "POST", URL: fmt.Sprintf("/step/%d/", i)}})
		}
		odd := &c.Steps[rapid.IntRange(0, len(c.Steps)-1).Draw(t, "odd")]
		odd.State, odd.Summary, odd.Note, odd.Request.Body = core.StateFailed, text(), text(), text()
		odd.Undo = &core.Undo{State: core.StateUnknown, After: "1h", Summary: text(), Note: text(), Request: core.Request{Method: "DELETE", URL: "/back"}}

		card, whole := l.card(c), l.wholeCard(c, math.MaxInt)
		for _, message := range append(whole, card) {
			if err := misfit(l, message); err != nil {
				t.Fatal(err)
			}
		}
		read := unspaced(textOf(whole...))
		for _, step := range c.Steps {
			if !strings.Contains(read, unspaced(requestBlock(step.Request).Text())) || !strings.Contains(read, "DELETE/back") {
				t.Fatalf("the full request lost %s or the undo", step.Request.URL)
			}
		}
		if unspaced(textOf(card)) != read && !slices.Contains(labelsOf(card), "Full request") {
			t.Fatal("a shortened card has no way to the rest")
		}
		if words, _ := stateLabel(c); !strings.Contains(textOf(card), words.String()) {
			t.Fatalf("the card lost its state: %q", textOf(card))
		}
	})
}

func TestListsSayWhatEndsOrIsSentAndWhen(t *testing.T) {
	at := time.Date(2031, 3, 4, 22, 0, 0, 0, time.UTC)
	waits := &core.Undo{State: core.StateWaiting, After: "2h", At: at}
	inbox := core.Inbox{Asked: []core.Confirmation{
		{ID: "C1", Summary: "Restart", State: core.StateScheduled, SendAt: at.Add(time.Hour)},
		{ID: "C2", Summary: "Admin", State: core.StateSucceeded, EndsAt: at, Undo: waits, Actions: []core.Action{core.ActionUndo}},
		{ID: "C3", Summary: "Owner", State: core.StateSucceeded, EndsAt: at, Alarm: "NOT UNDONE", Undo: &core.Undo{State: core.StateFailed, Unsettled: true}},
	}}
	l := testLayout(Limits{Home: 100})
	home := l.home(inbox)
	for name, text := range map[string]string{"pending": textOf(l.pending(inbox)), "home": textOf(home...)} {
		for _, want := range []string{
			"Needs attention", "Owner", "Not undone", "Granted now", "Admin", "Ends 4 Mar 2031, 22:00 UTC", "Scheduled", "Restart", "To be sent 4 Mar 2031, 23:00 UTC",
		} {
			var found bool
			if _, text, found = strings.Cut(text, want); !found {
				t.Fatalf("%s lacks %q, or has it out of order", name, want)
			}
		}
	}
	if !slices.ContainsFunc(home, func(m Message) bool { return slices.Equal(labelsOf(m), []string{"End now"}) }) {
		t.Error("the grant cannot be ended from the home page")
	}
}

func (r *rig) withButton(label string) (found posted) {
	r.t.Helper()
	r.until("the button "+label, func() bool {
		all := r.saying("")
		at := slices.IndexFunc(all, func(p posted) bool { return slices.Contains(labelsOf(p.Message), label) })
		if at >= 0 {
			found = all[at]
		}
		return at >= 0
	})
	return found
}

func (r *rig) untilRefused(times int) {
	r.t.Helper()
	r.until("a refusal", func() bool {
		return len(slices.DeleteFunc(r.saying(""), func(p posted) bool { return p.Audience != AudiencePrivate })) == times
	})
}

func TestALatePressSettlesNoOtherStep(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "jiggle both levers")
	r.press("ada", r.withButton("Approve"), "Approve")
	first := r.withButton("Step 1 happened")
	r.press("ada", first, "Step 1 happened")
	second := r.withButton("Step 2 did not")

	r.press("ada", first, "Step 1 happened")
	r.untilRefused(1)
	r.press("ada", second, "Step 2 did not")
	r.see("2. Failed")
}

func TestTheWritesButtonNeverSettlesItsUndo(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "lend the ladder")
	r.press("ada", r.withButton("Approve"), "Approve")
	r.press("ada", r.withButton("End now"), "End now")
	card := r.withButton("The undo happened")
	if card.Message.Tone != ToneDanger {
		t.Errorf("an alarm has the tone %q", card.Message.Tone)
	}

	id, _ := control.Parse(card.Message.Buttons[0].ID)
	old := card
	old.Message.Buttons = []Button{{ID: "cs:happened:" + id.Target, Label: "It happened"}}
	r.press("ada", old, "It happened")
	r.untilRefused(1)
	r.count(0, "Marked as done")
	r.press("ada", card, "The undo happened")
	r.see("Marked as done")
}

func (r *rig) pick(on posted, label string) {
	r.t.Helper()
	menu := on.Message.Menu
	pick := event(EventPress, "ada", on.Place.Channel, "")
	pick.Message, pick.Control = on.id, menu.ID
	pick.Option = menu.Options[slices.IndexFunc(menu.Options, func(o core.Option) bool { return o.Label == label })].ID
	r.receive(pick)
}

func TestBoxesStandInForMultipleChoice(t *testing.T) {
	r := startRig(t, &fake{})
	r.say("ops", "dye the flags")
	menu := r.withButton("Continue")
	if labels := labelsOf(menu.Message); !slices.Equal(labels, []string{"Continue", "Cancel"}) {
		t.Errorf("a menu of three that takes two has the buttons %q", labels)
	}
	// A second pick from a screen that is out of date does not clear the box.
	for _, label := range []string{"☐ 1. red", "☐ 1. red", "☐ 2. blue", "☐ 3. green"} {
		r.pick(menu, label)
	}
	r.press("ada", r.see("3 picked: red, blue, green\nPick no more than 2."), "Continue")
	r.until("a refusal", func() bool { return len(r.saying("Pick no more than 2.")) > 1 })

	menus := slices.DeleteFunc(r.saying("3 picked"), func(p posted) bool { return p.Message.Menu == nil })
	r.pick(menus[len(menus)-1], "☑ 2. blue")
	r.press("ada", r.see("2 picked: red, green"), "Continue")
	if card := textOf(r.withButton("Approve").Message); !strings.Contains(card, `"red"`) || !strings.Contains(card, `"green"`) || strings.Contains(card, "blue") {
		t.Errorf("the card reads %q", card)
	}
}
