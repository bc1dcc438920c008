package core_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	create     = "POST /accounts"
	joinWeb    = "PUT /teams/web/members/" + newID
	joinOps    = "PUT /teams/ops/members/" + newID
	leaveWeb   = "DELETE /teams/web/members/" + newID
	deleteNew  = "DELETE /accounts/" + newID
	stops      = "on_failure: stop"
	rollsBack  = "on_failure: undo"
	carriesOn  = "on_failure: continue"
	moreSteps  = "# more steps"
	noteOfName = `- {id: note, tool: note, args: {about: "${{ steps.account.name }}", text: "Say \"${{ steps.account.name }}"}}`
)

func (j *jobs) onboard(teams ...string) *core.Confirmation {
	j.t.Helper()
	list, _ := json.Marshal(append([]string{}, teams...))
	return j.dana.invoke("onboard", `{"login":"kim","teams":`+string(list)+`}`).card()
}

func TestPlanIsOneCardAndItsStepsLeaveInOrder(t *testing.T) {
	j := jobsFixture(t)
	card := j.wantSteps(j.onboard("web", "ops"), core.StatePending, "waiting waiting waiting")
	if got := card.Steps[1].Request.URL; !strings.HasSuffix(got, "/teams/web/members/‹steps.account.id›") || card.Request.Method != "" {
		t.Errorf("the second request is %s", got)
	}
	done := j.dana.approve(card).is(core.StatusCompleted).says("3 of 3 steps done.").Confirmation
	j.wantSent(create, joinWeb, joinOps)
	if got := done.Steps[1].Request.URL; !strings.HasSuffix(got, "/members/"+newID) {
		t.Errorf("afterwards it is %s", got)
	}
	if key := func(i int) string { return j.requests[i].Header.Get("Idempotency-Key") }; key(1) == key(2) || key(1) != card.Steps[1].Request.Headers["Idempotency-Key"] {
		t.Errorf("the keys are %s and %s", key(1), key(2))
	}
	j.dana.approve(card).fails(core.CodeStale)
	j.later(time.Hour)
	j.wantSent()
	kinds, details := j.audit(card)
	if want := "requested approved executing" + strings.Repeat(" step_executing step_succeeded", 3) + " succeeded"; strings.Join(kinds, " ") != want {
		t.Errorf("the trail is %v", kinds)
	}
	if !strings.Contains(details, "/teams/ops/members/"+newID) {
		t.Errorf("the trail lacks what was sent: %s", details)
	}
}

func TestBlankStaysOneValue(t *testing.T) {
	for name, c := range map[string]struct{ answer, sent, body, why string }{
		"text":         {answer: `"a/../b?c=\"d\"&é #"`, sent: `POST /notes/a%2F..%2Fb%3Fc=%22d%22&%C3%A9%20%23?about=a%2F..%2Fb%3Fc%3D%22d%22%26%C3%A9%20%23`, body: `{"about":"a/../b?c=\"d\"&é #","text":"Say \"a/../b?c=\"d\"&é #","shout":"A/../B?C=\"D\"&É #"}`},
		"a number":     {answer: newID, sent: "POST /notes/" + newID + "?about=" + newID, body: `{"about":` + newID + `,"text":"Say \"` + newID + `","shout":"` + newID + `"}`},
		"dots":         {answer: `".."`, why: "would change the address"},
		"nothing":      {answer: `""`, why: "would change the address"},
		"a line break": {answer: `"a\r\nX-Admin: yes"`, why: "X-About"},
		"a list":       {answer: `["a"]`, why: "must be one number or text"},
		"null":         {answer: `null`, why: "must be one number or text"},
	} {
		t.Run(name, func(t *testing.T) {
			j := jobsFixture(t, moreSteps, noteOfName)
			j.created = `{"name":` + c.answer + `}`
			card := j.onboard()
			if result := j.dana.approve(card); c.why != "" {
				result.fails(core.CodeAPIError).says(c.why)
				j.wantSent(create)
			} else if j.wantSent(create, c.sent); j.bodies[1] != c.body {
				t.Errorf("the body is %s", j.bodies[1])
			}
		})
	}
}

func TestBlankIsCheckedAgainstItsSchema(t *testing.T) {
	for _, answer := range []string{`{"id":"7; DROP"}`, `{"id":1.5}`, `{}`, `not JSON`} {
		t.Run(answer, func(t *testing.T) {
			j := jobsFixture(t)
			j.created = answer
			card := j.onboard("web", "ops")
			j.dana.approve(card).fails(core.CodeAPIError).says("Nothing was sent")
			j.wantSteps(card, core.StateFailed, "succeeded failed skipped")
			j.wantSent(create)
		})
	}
}

func TestPlanKeepsItsStepsSecrets(t *testing.T) {
	j := jobsFixture(t, moreSteps, `- {id: note, tool: note, args: {about: "${{ steps.account.token }}"}}`)
	card := j.dana.invoke("onboard", `{"login":"kim","secret":"hunter2-hunter2"}`).card()
	if revealed := j.must(j.Reveal(t.Context(), core.ConfirmationRequest{Caller: j.dana.caller, Confirmation: card.ID})); !strings.Contains(revealed.Confirmation.Steps[0].Request.Body, "hunter2") {
		t.Errorf("Reveal shows %+v", revealed.Confirmation.Steps)
	}
	done := j.dana.approve(card).is(core.StatusCompleted)
	j.wantSent(create, "POST /notes/tok-private-123?about=tok-private-123")
	tools, _ := j.Tools(t.Context(), j.dana.caller, "onboard")
	_, trail := j.audit(card)
	shown, _ := json.Marshal([]any{card, done.Result, tools[0], trail})
	wantNone(t, "what people see", strings.ToLower(string(shown)), "hunter2", "tok-private")
	wantNone(t, "what a model sees", string(tools[0].Input), "secret")
}

func TestWrappingAToolNeverWeakensIt(t *testing.T) {
	t.Run("its rule, and the requester for the other steps", func(t *testing.T) {
		j := jobsFixture(t)
		card := j.onboard("web", "payments")
		j.dana.approve(card).waitsFor("1 from security")
		other := j.onboard("payments")
		j.slack("U_SUE").approve(other).waitsFor("U_DANA")
		j.wantSent()
		j.slack("U_SUE").approve(card).is(core.StatusCompleted)
	})
	t.Run("a rule of the plan stands in for the requester, and not for the step's", func(t *testing.T) {
		j := jobsFixture(t, "# onboard", "approval: {rules: [{approvers: [leads]}]}")
		card := j.onboard("payments")
		j.slack("U_LEA").approve(card).waitsFor("1 from security")
		j.slack("U_SUE").approve(card).is(core.StatusCompleted)
	})
	t.Run("its allow", func(t *testing.T) {
		j := jobsFixture(t, "# add_to_team", "allow: {roles: [staff]}", "each: ${{ args.teams }}", "each: ${{ args.teams }}\n        when: ${{ item != 'none' }}")
		j.dana.invoke("onboard", `{"login":"kim","teams":["web"]}`).fails(core.CodeForbidden)
		j.onboard("none")
		j.groups.set("S_STAFF", "U_DANA")
		card := j.onboard("web")
		j.groups.set("S_STAFF")
		j.dana.approve(card).fails(core.CodeForbidden)
		j.wantSent()
	})
	t.Run("its deny, and one at the top", func(t *testing.T) {
		j := jobsFixture(t, "# top-level rules", `rules: [{when: "${{ tool.name == 'remove_from_team' }}", deny: Frozen.}]`, stops, rollsBack)
		j.dana.invoke("onboard", `{"login":"kim","teams":["web"]}`).fails(core.CodeForbidden).says("Frozen.")
		j.dana.fixture = j.replica(editing())
		j.wait(time.Hour)
		j.dana.invoke("onboard", `{"login":"kim","teams":["night"]}`).fails(core.CodeForbidden).says("closed")
	})
	t.Run("the rules and the effect of an undo that is sent by itself", func(t *testing.T) {
		j := jobsFixture(t, "# delete_account", "effect: destructive\n    approval: {rules: [{approvers: [leads]}]}")
		if card := j.onboard(); card.Destructive || len(card.Waiting) != 1 {
			t.Errorf("with no rollback it is %+v", card)
		}
		j.dana.fixture = j.replica(editing("# delete_account", "effect: destructive\n    approval: {rules: [{approvers: [leads]}]}", stops, rollsBack))
		if card := j.dana.invoke("onboard", `{"login":"kim"}`).waitsFor("U_DANA", "1 from leads"); !card.Destructive || card.Steps[0].Undo == nil {
			t.Errorf("with one it is %+v", card)
		}
	})
	t.Run("its time", func(t *testing.T) {
		j := jobsFixture(t, moreSteps, `- {id: gone, tool: delete_account, args: {id: 1, at: "2027-04-01T00:00:00Z"}}`)
		j.dana.invoke("onboard", `{"login":"kim"}`).fails(core.CodeInvalidInput).says("a time of its own")
	})
	t.Run("its schema", func(t *testing.T) {
		j := jobsFixture(t)
		if asked := j.dana.invoke("onboard", `{"login":"kim","teams":["`+strings.Repeat("x", 21)+`"]}`).fails(core.CodeInvalidInput).says("Step 2"); asked.Missing[0].Name != "teams" {
			t.Errorf("it asks for %v", asked.Missing)
		}
	})
}

func TestOverridePassesOnlyTheToolsThatAdmitIt(t *testing.T) {
	const ofPlan = "approval: {override: {roles: [oncall]}, rules: [{approvers: [leads]}]}"
	t.Run("the plan's", func(t *testing.T) {
		j := jobsFixture(t, "# onboard", ofPlan)
		j.slack("U_OLGA").override(j.onboard("payments"), "outage").waitsFor("1 from security")
	})
	t.Run("the step's", func(t *testing.T) {
		j := jobsFixture(t, "# onboard", "approval: {rules: [{approvers: [leads]}]}", "# override of add_to_team", "override: {roles: [oncall]}")
		j.slack("U_OLGA").override(j.onboard("payments"), "outage").waitsFor("1 from leads")
	})
	t.Run("the step's, which is closed", func(t *testing.T) {
		j := jobsFixture(t, "# onboard", ofPlan, "# override of add_to_team", "override: {roles: [oncall], when: false}")
		j.slack("U_OLGA").override(j.onboard("payments"), "outage").waitsFor("1 from security")
	})
	t.Run("both", func(t *testing.T) {
		j := jobsFixture(t, "# onboard", ofPlan, "# override of add_to_team", "override: {roles: [oncall]}")
		j.slack("U_OLGA").override(j.onboard("payments"), "outage").is(core.StatusCompleted)
	})
}

func TestWhatAFailureMeansForTheRest(t *testing.T) {
	const plainNote = `- {id: note, tool: note, args: {about: x}}`
	const noted = "POST /notes/x?about=x"
	for name, c := range map[string]struct {
		onFailure, fails, steps string
		sent, again             []string
	}{
		"stop":                       {stops, joinWeb, "succeeded failed skipped skipped", []string{create, joinWeb}, []string{joinWeb, joinOps, noted}},
		"continue":                   {carriesOn, joinWeb, "succeeded failed succeeded succeeded", []string{create, joinWeb, joinOps, noted}, []string{joinWeb}},
		"continue, without its need": {carriesOn, create, "failed skipped skipped succeeded", []string{create, noted}, []string{create, joinWeb, joinOps}},
		"undo":                       {rollsBack, joinOps, "undone undone failed skipped", []string{create, joinWeb, joinOps, leaveWeb, deleteNew}, []string{create, joinWeb, joinOps, noted}},
	} {
		t.Run(name, func(t *testing.T) {
			j := jobsFixture(t, stops, c.onFailure, moreSteps, plainNote)
			j.answers(c.fails, http.StatusConflict)
			card := j.onboard("web", "ops")
			j.dana.approve(card).fails(core.CodeAPIError).says("left to do")
			j.wantSteps(card, core.StateFailed, c.steps)
			j.wantSent(c.sent...)

			rest := j.dana.retry(card).card()
			j.dana.retry(card).fails(core.CodeStale)
			if stands := strings.Contains(c.steps, "succeeded"); rest.Editable == stands {
				t.Errorf("editable: %v", rest.Editable)
			}
			j.dana.approve(rest).is(core.StatusCompleted)
			j.wantSent(c.again...)
			// An undone step that kept its key would be taken for a repeat, and not be done.
			if first, again := j.requests[0], j.requests[len(c.sent)]; first.Header.Get("Idempotency-Key") == again.Header.Get("Idempotency-Key") {
				t.Error("a key was used again")
			}
		})
	}
}

func TestUnknownStepHoldsThePlanUntilItIsSettled(t *testing.T) {
	j := jobsFixture(t, stops, rollsBack)
	j.answers(joinWeb, http.StatusBadGateway)
	card := j.onboard("web", "ops")
	j.dana.approve(card).is(core.StatusUnknown).says("The rest waits")
	j.later(24 * time.Hour)
	j.wantSteps(card, core.StateUnknown, "succeeded unknown waiting")
	j.wantSent(create, joinWeb)
	j.dana.retry(card).fails(core.CodeStale)
	j.dana.settleStep(card, 0, core.StateFailed).fails(core.CodeStale)
	j.dana.settleStep(card, 3, core.StateFailed).fails(core.CodeInvalidInput)
	j.dana.settle(card, core.StateSucceeded).is(core.StatusCompleted)
	j.wantSent(joinOps)
	j.wantSteps(card, core.StateSucceeded, "succeeded succeeded succeeded")
}

func TestSeveralUnknownStepsAreSettledOneByOne(t *testing.T) {
	j := jobsFixture(t, stops, carriesOn)
	j.answers(joinWeb, http.StatusBadGateway)
	j.answers(joinOps, http.StatusBadGateway)
	card := j.onboard("web", "ops", "qa")
	j.dana.approve(card).is(core.StatusUnknown)
	j.wantSteps(card, core.StateUnknown, "succeeded unknown unknown succeeded")
	j.dana.settle(card, core.StateFailed).fails(core.CodeInvalidInput).says("say which")
	j.dana.settleStep(card, 2, core.StateSucceeded)
	j.dana.settle(card, core.StateFailed).is(core.StatusCompleted)
	j.wantSteps(card, core.StateFailed, "succeeded failed succeeded succeeded")

	// It may still have happened, so its key stays, and a refusal may be of the repeat.
	j.answers(joinWeb, http.StatusConflict)
	j.dana.approve(j.dana.retry(card).card()).is(core.StatusUnknown)
	if first, again := j.requests[1], j.requests[4]; first.Header.Get("Idempotency-Key") != again.Header.Get("Idempotency-Key") {
		t.Error("the key changed")
	}
}

func TestStepThatTurnsOutDoneEndsTheTryThatWouldRepeatIt(t *testing.T) {
	j := jobsFixture(t)
	card := j.onboard("web", "ops")
	var rest *core.Confirmation
	j.while(joinWeb, func() {
		j.later(time.Minute)
		j.dana.settle(card, core.StateFailed)
		rest = j.dana.retry(card).card()
	})
	j.dana.approve(card)
	j.wantState(rest, core.StateSuperseded)
	j.dana.approve(j.dana.retry(card).card()).is(core.StatusCompleted)
	j.wantSent(create, joinWeb, joinOps)
}

func TestWithdrawingStopsAPlanAndUndoesNothing(t *testing.T) {
	j := jobsFixture(t, stops, rollsBack)
	card := j.onboard("web", "ops")
	j.while(joinWeb, func() {
		j.slack("U_SUE").withdraw(card).fails(core.CodeForbidden)
		j.dana.say("cancel").is(core.StatusCancelled)
	})
	j.dana.approve(card).says("Withdrawn by U_DANA")
	j.later(time.Hour)
	j.wantSteps(card, core.StateFailed, "succeeded succeeded skipped")
	j.wantSent(create, joinWeb)
}

func TestWhatIsCheckedBeforeEachStep(t *testing.T) {
	for why, meanwhile := range map[string]func(*jobs){
		"The night team is closed": func(j *jobs) { j.wait(time.Hour) },
		"staff":                    func(j *jobs) { j.groups.set("S_STAFF") },
		"configuration has changed": func(j *jobs) {
			j.wait(time.Second)
			if err := j.Reload(j.t.Context(), j.compile(), core.Models{}); err != nil {
				j.t.Fatalf("%v", err)
			}
		},
	} {
		t.Run(why, func(t *testing.T) {
			j := jobsFixture(t, "# add_to_team", "allow: {roles: [staff]}", "limits: {", "limits: {tool_calls: 1, ")
			j.groups.set("S_STAFF", "U_DANA")
			card := j.onboard("night")
			j.dana.approve(card).is(core.StatusExecuting)
			meanwhile(j)
			j.later(time.Minute)
			if note := j.wantSteps(card, core.StateFailed, "succeeded failed").Note; !strings.Contains(note, why) {
				t.Errorf("it says %q", note)
			}
			j.wantSent(create)
		})
	}
}

func TestLimitsSlowAPlanDown(t *testing.T) {
	t.Run("the bot's own", func(t *testing.T) {
		j := jobsFixture(t, "limits: {", "limits: {tool_calls: 2, ")
		card := j.onboard("web", "ops")
		j.dana.approve(card).is(core.StatusExecuting).says("limit")
		j.later(30 * time.Second)
		j.wantSent(create, joinWeb)
		j.later(30 * time.Second)
		j.wantSteps(card, core.StateSucceeded, "succeeded succeeded succeeded")
	})
	t.Run("the API's", func(t *testing.T) {
		j := jobsFixture(t, stops, carriesOn)
		j.answers(joinWeb, http.StatusTooManyRequests)
		card := j.onboard("web", "ops")
		j.dana.approve(card).is(core.StatusExecuting)
		j.later(25 * time.Second)
		j.wantSent(create, joinWeb)
		j.later(5 * time.Second)
		j.wantSteps(card, core.StateFailed, "succeeded failed succeeded")
	})
}

func TestAcceptedStepHoldsUpTheNext(t *testing.T) {
	j := jobsFixture(t, "# add_to_team", `follow: {tool: get_account, args: {login: "${{ args.id }}x"}, succeeded: "${{ body.admin }}"}`)
	j.answers(joinWeb, http.StatusAccepted)
	card := j.onboard("web", "ops")
	j.dana.approve(card).is(core.StatusExecuting)
	j.later(5 * time.Second)
	j.wantSteps(card, core.StateExecuting, "succeeded accepted waiting")
	read := false
	j.set(func() { j.admin = true })
	j.while("GET /accounts/"+newID+"x", func() { read = true })
	j.later(5 * time.Second)
	if j.wantSent(create, joinWeb, joinOps); !read {
		t.Error("the status read lacked the filled blank")
	}
}

func TestReplicasThatRaceSendEachStepOnce(t *testing.T) {
	j := jobsFixture(t)
	teams, want := make([]string, 40), []string{create}
	for i := range teams {
		teams[i] = fmt.Sprint("t", i)
		want = append(want, "PUT /teams/"+teams[i]+"/members/"+newID)
	}
	card := j.onboard(teams...)
	var racing sync.WaitGroup
	for range 4 {
		replica := j.replica()
		racing.Go(func() { replica.slack("U_DANA").approve(card) })
		racing.Go(func() {
			for range 5 {
				replica.sweepAfter(time.Second / 2)
			}
		})
	}
	racing.Wait()
	j.later(0)
	j.wantSent(want...)
}

func TestLongPlanIsRefusedOrCheap(t *testing.T) {
	j := jobsFixture(t)
	teams, _ := json.Marshal(slices.Repeat([]string{"web"}, 500))
	j.dana.invoke("onboard", `{"login":"kim","teams":`+string(teams)+`}`).fails(core.CodeTooLarge).says("500")

	store := &faultyStore{}
	j.dana.fixture = j.replica(store.use)
	card := j.onboard(slices.Repeat([]string{"web"}, 499)...)
	j.deliveries()
	j.dana.approve(card) // On a busy machine the plan outlasts this call.
	j.must(j.dana.Await(t.Context(), core.AwaitRequest{Confirmation: card.ID, Wait: 5 * time.Minute})).is(core.StatusCompleted)
	loaded, err := backend.Of(j.Engine).Store.Load(t.Context(), state.Query{Confirmation: state.ConfirmationID(card.ID)})
	if err != nil || len(j.sent) != 500 {
		t.Fatalf("%d were sent: %v", len(j.sent), err)
	}
	if steps, takes, drawn := len(loaded.Confirmation.Status.Steps), store.takes.Load(), len(j.deliveries()); steps > 1 || takes > 10 || drawn > 20 {
		t.Errorf("its row has %d steps, it took from the limit %d times, and it was drawn %d times", steps, takes, drawn)
	}
}

func TestStepsMenuComesToTheRequester(t *testing.T) {
	j := jobsFixture(t, moreSteps, `- {id: lock, tool: lock_account}`)
	menu := j.dana.invoke("onboard", `{"login":"kim"}`).says("Pick the account (Step 2, Lock account)").menu()
	menu = j.must(j.Search(t.Context(), core.SearchRequest{Caller: j.dana.caller, Selection: menu.ID, Query: "zed"})).menu()
	card := j.dana.pick(menu, "bob").card()
	j.dana.edit(card, `{"login":"lee"}`).card()
	card = j.dana.pick(j.dana.say("back").menu(), "cyd").card()
	j.dana.approve(card).is(core.StatusCompleted)
	j.wantSent(create, lockOf(3))
}

func TestScheduledPlanStartsAtItsTime(t *testing.T) {
	j := jobsFixture(t, "# onboard", `send_at: ${{ "2027-03-01T12:00:00Z" }}`)
	card := j.onboard("web")
	j.dana.approve(card).is(core.StatusScheduled)
	j.later(2 * time.Hour)
	j.wantSent()
	j.later(time.Hour)
	j.wantSent(create, joinWeb)
}

func TestSentAtIsTheMomentOfSending(t *testing.T) {
	j := jobsFixture(t)
	j.dana.invoke("silence", `{"period":"long"}`).fails(core.CodeInvalidInput)
	card := j.dana.invoke("silence", `{"period":"2h"}`).card()
	if want := `{"from":"‹sent_at()›","until":"‹sent_at() + duration(args.period), args.period = 2h›"}`; card.Request.Body != want {
		t.Errorf("the card has %s", card.Request.Body)
	}
	j.wait(30 * time.Minute)
	done := j.dana.approve(card).is(core.StatusCompleted).Confirmation
	if want := `{"from":"2027-03-01T09:30:00Z","until":"2027-03-01T11:30:00Z"}`; j.bodies[0] != want || done.Request.Body != want {
		t.Errorf("%s was sent, and the card has %s", j.bodies[0], done.Request.Body)
	}
}

func (j *jobs) restore() {
	if err := backend.Of(j.Engine).Store.MarkRestored(j.t.Context()); err != nil {
		j.t.Fatalf("%v", err)
	}
}

func TestRestoreSendsNothingOfAPlan(t *testing.T) {
	t.Run("that was running", func(t *testing.T) {
		j := jobsFixture(t, "limits: {", "limits: {tool_calls: 1, ", stops, rollsBack)
		card := j.onboard("web", "ops")
		j.dana.approve(card).is(core.StatusExecuting)
		j.restore()
		j.told()
		for range 2 {
			if j.later(time.Hour); !strings.Contains(strings.Join(j.told(), ""), "Step 3") {
				t.Error("nobody was told")
			}
		}
		j.wantSteps(card, core.StateUnknown, "succeeded unknown unknown")
		j.dana.settleStep(card, 1, core.StateSucceeded)
		j.dana.settleStep(card, 2, core.StateFailed)
		j.told()
		j.later(time.Hour)
		j.wantTold()
		j.wantSent(create)
		if rest := j.dana.retry(card).says("restored").card(); len(rest.Steps) != 1 {
			t.Errorf("the next try has %+v", rest.Steps)
		}
	})
	t.Run("that was pending", func(t *testing.T) {
		j := jobsFixture(t)
		card := j.onboard("web")
		j.restore()
		again := j.dana.approve(card).says("restored").card()
		j.wantSent()
		if key := "Idempotency-Key"; again.Steps[1].Request.Headers[key] != card.Steps[1].Request.Headers[key] {
			t.Error("the key changed")
		}
		j.dana.approve(again).is(core.StatusCompleted)
	})
}
