package core_test

import (
	"net/http"
	"testing"

	"github.com/countersign-bot/countersign/core"
)

func (p person) pickMany(menu *core.Selection, options ...string) answer {
	p.t.Helper()
	return p.must(p.SelectMany(p.t.Context(), core.SelectManyRequest{Caller: p.caller, Selection: menu.ID, Options: options}))
}

func (j *jobs) accountsMenu() *core.Selection { return j.dana.invoke("lock_accounts", `{}`).menu() }

func TestSeveralRecordsAreTyped(t *testing.T) {
	for typed, want := range map[string][]string{
		"all": {lockOf(1), lockOf(2), lockOf(3)}, "1-3": {lockOf(1), lockOf(2), lockOf(3)}, "3, 1": {lockOf(1), lockOf(3)}, "1 3 3": {lockOf(1), lockOf(3)},
		"Cyd and bob": {lockOf(2), lockOf(3)}, "2": {lockOf(2)}, "1, 9": nil, "3-1": nil, "all but bob": nil, "1, not 2": nil,
	} {
		t.Run(typed, func(t *testing.T) {
			j := jobsFixture(t)
			j.accountsMenu()
			if result := j.dana.say(typed); want != nil {
				j.dana.approve(result.card()).is(core.StatusCompleted)
			} else if result.Confirmation != nil {
				t.Errorf("it picked %v", result.Confirmation.Details)
			}
			j.wantSent(want...)
		})
	}
}

func TestAllIsNeverPartOfAList(t *testing.T) {
	j := jobsFixture(t)
	if menu := j.accountsMenu(); menu.All == "" || menu.Many != 4 {
		t.Fatalf("the menu is %+v", menu)
	}
	j.cut = true
	if menu := j.accountsMenu(); menu.All != "" {
		t.Error("a list that was cut short offers all")
	}
	j.dana.say("all").fails(core.CodeInvalidInput).says("cut short")

	j.cut, j.accounts = false, append(j.accounts, account{4, "dee"}, account{5, "eli"})
	menu := j.accountsMenu()
	if j.dana.say("all").fails(core.CodeInvalidInput).says("no more than 4"); menu.All != "" {
		t.Error("a list that is too long offers all")
	}
	j.dana.pickMany(menu).fails(core.CodeInvalidInput)
	j.dana.pickMany(menu, menu.Options[0].ID, "other").fails(core.CodeInvalidInput)
	single := j.dana.invoke("lock_account", `{}`).menu()
	j.dana.pickMany(single, single.Options[0].ID, single.Options[1].ID).fails(core.CodeInvalidInput)
}

func TestRecheckFindsEachRecordAgain(t *testing.T) {
	j := jobsFixture(t)
	menu := j.accountsMenu()
	card := j.dana.pickMany(menu, menu.All).card()

	j.accounts, j.cut = []account{{1, "ada"}, {3, "cyd"}, {4, "dee"}}, true
	j.dana.approve(card).fails(core.CodeAPIError)
	j.cut = false
	next := j.dana.approve(card).says("1 step is left out: Lock account: bob").card()
	j.wantSent()

	// The records that were locked are then no longer listed.
	j.answers(lockOf(3), http.StatusConflict)
	j.dana.approve(next).fails(core.CodeAPIError)
	j.dana.approve(j.dana.retry(next).says("1 step stands").card()).is(core.StatusCompleted)
	j.wantSent(lockOf(1), lockOf(3), lockOf(3))
}

func TestRecordsArePickedByID(t *testing.T) {
	j := jobsFixture(t)
	invoke := func(tool, lookup string, ids ...string) answer {
		return j.must(j.Invoke(t.Context(), core.InvokeRequest{Caller: j.dana.caller, Tool: tool, Picks: map[string][]string{lookup: ids}}))
	}
	invoke("lock_account", "account", "9").fails(core.CodeNotFound).says("id 9")
	invoke("lock_account", "account", "1", "2").fails(core.CodeInvalidInput)
	invoke("lock_account", "account").fails(core.CodeInvalidInput)
	invoke("lock_account", "acount", "1").fails(core.CodeInvalidInput)
	invoke("lock_accounts", "accounts", "1", "9").fails(core.CodeNotFound)
	j.dana.approve(invoke("lock_account", "account", "2").card())
	j.dana.approve(invoke("lock_accounts", "accounts", "3", "1", "3").card())
	j.wantSent(lockOf(2), lockOf(3), lockOf(1))
}
