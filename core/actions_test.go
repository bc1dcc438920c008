package core_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
)

func TestActionsAreTheCallersOwn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana, fay, nobody := f.user("dana"), f.user("fay"), person{fixture: f}
	want := func(who person, card *core.Confirmation, actions string) {
		t.Helper()
		if got := fmt.Sprint(who.look(card).Confirmation.Actions); got != "["+actions+"]" {
			t.Errorf("%q on a %s card: %s, want %s", who.caller.User, f.now(card).State, got, actions)
		}
	}
	card := dana.refund("600")
	want(nobody, card, "approve reject edit withdraw")
	want(dana, card, "reject edit withdraw")
	want(fay, card, "approve reject edit")
	want(f.user("eve"), card, "")
	want(f.agent("coder"), card, "")
	fay.approve(card)
	want(fay, card, "reject edit")

	f.user("finn").sent(card, http.StatusBadGateway)
	want(nobody, card, "settle retry")
	want(dana, card, "retry")
	want(fay, card, "settle")
	retry := dana.retry(card).card()
	want(nobody, card, "settle")
	dana.withdraw(retry)
	want(nobody, card, "settle retry")
	want(nobody, retry, "")
	want(person{fixture: f.replica(editing("> 500", "> 400"))}, card, "settle")

	masked := dana.invoke("set_flag", `{"percent":20,"passphrase":"x"}`).card()
	want(dana, masked, "approve reject edit withdraw reveal")
	f.wait(24 * time.Hour)
	want(dana, masked, "")
}

func TestRoleInDoubtOffersNoAction(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.groups.set("S_FINANCE", "U_A", "U_B")
	card := f.slack("U_EVE").refund("600")
	f.groups.down = true
	if actions := f.slack("U_A").look(card).card().Actions; len(actions) > 0 {
		t.Errorf("offered %v", actions)
	}
}

func TestReasonIsTheNoteWithoutTheState(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	withdrawn := dana.withdraw(dana.refund("5")).Confirmation
	if withdrawn.Note != "Withdrawn. Nothing was sent." || withdrawn.Reason != "Nothing was sent." {
		t.Errorf("note %q, reason %q", withdrawn.Note, withdrawn.Reason)
	}
	if done := dana.now(dana.sent(dana.refund("5"), 0)); done.Note != "Done.\n"+done.Reason || !strings.Contains(done.Reason, "R-1") {
		t.Errorf("note %q, reason %q", done.Note, done.Reason)
	}
}
