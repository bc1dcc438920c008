package simulation

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
)

// What testdata/jobs.yaml and docs/plans.md promise of steps and rollbacks, in the checker's own words.

func (r *request) path() string { return strings.Fields(r.shown + " - -")[1] }

func (r *request) needsFinance() bool {
	return r.grants() || strings.HasPrefix(r.shown, "PUT /teams/payments/")
}

func (r *request) hasBlank() bool { return blank.MatchString(r.shown) }

// toldDone means that the API has given the bot reason to call a request done: a 200, or for a mail a status read.
func (c *checker) toldDone(r *request) bool {
	if !strings.HasPrefix(r.path(), "/mails/") {
		return r.anyClaim(func(s *claim) bool { return s.heard && s.status == http.StatusOK })
	}
	return slices.ContainsFunc(c.tries(r), func(try *request) bool {
		return try.anyClaim(func(s *claim) bool {
			return s.applied && (s.status != http.StatusAccepted || c.now.Sub(s.receivedAt) >= mailTakes)
		})
	})
}

func (c *checker) knownDone(r *request) bool { return c.toldDone(r) || !r.saidDone.IsZero() }

// knownUndone is false where a restore has erased the undo, or someone has denied it.
func (c *checker) knownUndone(r *request) bool {
	undo := r.other
	return undo != nil && c.toldDone(undo) && undo.saidNot.IsZero() && !undo.anyClaim(func(s *claim) bool { return s.erased })
}

// mayHaveFailed reports whether a plan can have reason to roll back.
func (c *checker) mayHaveFailed(j *job) bool {
	return slices.ContainsFunc(j.requests[:j.writes], func(r *request) bool {
		return slices.Contains(r.phases, "failed") && (!r.saidNot.IsZero() || !r.anyClaim(func(s *claim) bool { return s.heard && s.status < 300 }))
	})
}

// judgeClaim is for what turns on the order of commits. A request that was claimed in time may still leave later.
func (c *checker) judgeClaim(s *claim) {
	j := s.job
	if !j.restoredAt.IsZero() && (!s.timed() || !c.mayBeDueAfter(s.request, j.restoredAt)) {
		c.report(twice, "%s of %s was sent by itself after a restore", s.shown, j.id)
	}
	if !j.withdrawn.IsZero() && !s.timed() {
		c.report(unapproved, "%s of %s was sent after Withdraw", s.shown, j.id)
	}
	for _, try := range c.tries(s.request) {
		if !s.isUndo && try != s.request && c.state(try.job.id) != "" && c.phase(try) == "succeeded" && (try.other == nil || c.phase(try.other) != "succeeded") {
			c.report(twice, "%s of %s was claimed while that of %s was stored as standing", s.shown, j.id, try.job.id)
		}
	}
}

func (c *checker) judgeDeparture(s *claim, text string) {
	c.judgeApproval(s.job)
	if s.hasBlank() {
		c.seen["blanks"]++
	} else if s.job.picksRecords() {
		c.seen["picked records"]++
	}
	// A restore can erase that a grant was ended before its time, and the undo then waits for that time again.
	if s.anyClaim(func(other *claim) bool { return other.text != "" && (!s.timed() || !other.erased && !s.erased) }) {
		c.report(twice, "%s of %s was sent again", text, s.job.id)
	}
	switch {
	case s.timed():
		c.judgeTimedUndo(s)
		return
	case s.isUndo:
		c.judgeRollback(s)
	default:
		c.judgeOrder(s)
		c.judgeRepeat(s)
	}
	// A clock that jumps can bring a step's deadline, or the end of a pause, forward.
	for _, r := range s.job.requests {
		for _, other := range r.claims {
			switch {
			case other.text == "" || r.timed() || c.lastJump.After(other.at):
			case other.returned.IsZero():
				c.report(disordered, "%s left while %s was on its way", text, other.text)
			case other.heard && other.status == http.StatusTooManyRequests && c.now.Sub(other.returned) < retryAfter:
				c.report(disordered, "%s did not wait out a 429", text)
			}
		}
	}
}

func (c *checker) judgeApproval(j *job) {
	approvers, writes := j.pressed[string(core.ActionApprove)], j.requests[:j.writes]
	byFinance := slices.ContainsFunc(approvers, func(user string) bool { return user != j.requester && slices.Contains(finance, user) })
	for _, r := range writes {
		if r.needsFinance() && !byFinance || !r.needsFinance() && !slices.Contains(approvers, j.requester) {
			c.report(unapproved, "%s of %s was begun with %s, approved by %v", j.id, j.requester, r.shown, approvers)
		}
	}
}

// fillsBlank wants the id that the API gave this card's account or, if that stood from an earlier try, that one's.
func (c *checker) fillsBlank(s *claim, text string) bool {
	id := accountID.FindStringSubmatch(text)
	if id == nil {
		return true
	}
	accounts := s.job.requests[:1]
	if first := accounts[0]; first.path() != "/accounts" {
		accounts = c.tries(&request{job: s.job, shown: fmt.Sprintf(`POST /accounts {"ticket":%q}`, s.job.ticket)})
		accounts = slices.DeleteFunc(accounts, c.knownUndone)
	}
	gave := func(made *claim) bool {
		return made.heard && made.applied && fmt.Sprint(firstAccount+made.number) == id[1]
	}
	return slices.ContainsFunc(accounts, func(r *request) bool { return r.anyClaim(gave) })
}

func (c *checker) judgeOrder(s *claim) {
	j := s.job
	if j.onFailure() != "" {
		c.seen["steps"]++
	}
	for _, r := range j.requests[:j.writes] {
		// With continue, a step that waits for an answer is overtaken by those that need none.
		overtaken := j.onFailure() == "continue" && (s.hasBlank() && !r.hasBlank() || c.lastJump.After(s.at))
		switch {
		case r.step > s.step && r.sent() && !overtaken && s.saidDone.IsZero():
			c.report(disordered, "%s of %s left after %s", s.shown, j.id, r.shown)
		case r.step >= s.step || c.knownDone(r):
		case j.onFailure() != "continue":
			c.report(disordered, "%s of %s left, although %s was not known to be done", s.shown, j.id, r.shown)
		case r.anyClaim(func(mail *claim) bool { return mail.heard && mail.status == http.StatusAccepted }) && r.saidNot.IsZero() && !slices.Contains(r.phases, "unknown"):
			c.report(disordered, "%s of %s left while %s was only accepted", s.shown, j.id, r.shown)
		default:
			c.seen["steps after a failure"]++
		}
	}
}

// judgeRepeat lets a write that stands be sent again only on a card that warns, and then only
// if someone said that it had not happened, a restore came between, or it is a single write of unknown outcome.
func (c *checker) judgeRepeat(s *claim) {
	j := s.job
	for _, try := range c.tries(s.request) {
		if try == s.request || len(try.claims) == 0 || try.claims[0].at.After(s.at) {
			continue
		}
		if j.onFailure() != "" {
			c.seen["steps tried again"]++
		}
		stands := try.happened() && (try.other == nil || !c.knownDone(try.other))
		inDoubt := !try.saidNot.IsZero() || !try.job.restoredAt.IsZero() || j.onFailure() == ""
		warned := inDoubt && strings.Contains(j.notices, "sends it again")
		if stands && !warned && !c.askedAnew(j.ticket) {
			c.report(twice, "%s of %s stands from %s, and was sent again", s.shown, j.id, try.job.id)
		}
	}
}

// askedAnew reports whether the platform repeated a request after a restore had erased every trace of the first.
func (c *checker) askedAnew(ticket string) bool {
	return slices.ContainsFunc(c.allJobs(), func(j *job) bool { return j.ticket == ticket && j.askedAnew })
}

func (c *checker) judgeRollback(s *claim) {
	c.seen["steps rolled back"]++
	j := s.job
	switch {
	case j.onFailure() != "undo" || !c.mayHaveFailed(j):
		c.report(unapproved, "%s of %s was sent, although no step had failed", s.shown, j.id)
	case !c.knownDone(s.other):
		c.report(unapproved, "%s of %s undid a step that was not known to be done", s.shown, j.id)
	// A step that was called failed can turn out to be done after the rollback has passed it.
	case s.other.saidNot.IsZero() && s.saidDone.IsZero() && s.saidNot.IsZero() &&
		slices.ContainsFunc(j.requests[j.writes:], func(r *request) bool { return r.step < s.step && r.sent() }):
		c.report(disordered, "%s of %s was not undone last first", s.other.shown, j.id)
	}
}

func (c *checker) judgeRest(j *job) {
	phases := map[string]bool{}
	for _, r := range j.requests {
		phase := c.phase(r)
		phases[phase] = true
		unheard := r.isUndo && (phase == "failed" || phase == "unknown") && r.saidDone.IsZero() && r.saidNot.IsZero()
		if unheard && !c.alarmed(j) {
			c.report(silent, "%s of %s is %s, and nobody is told", r.shown, j.id, phase)
		}
	}
	if state := c.state(j.id); state == "executing" || phases["executing"] || phases["accepted"] || state == "unknown" && !phases["unknown"] {
		c.report(stuck, "%s is left %s, with its steps %v", j.id, state, c.lastCommit(j.id).steps)
	}
}

// alarmed reports whether a job's alarm was posted since the clock last skipped ahead.
func (c *checker) alarmed(j *job) bool {
	told := c.alarms[j.ticket].After(c.lastJump)
	if told {
		c.seen["alarms"]++
	}
	return told
}

// judgeOutcome holds a card's last state against what the API did.
func (c *checker) judgeOutcome(j *job, state string) {
	// Withdraw, a restore, a further try, and an earlier one that turns out to be done each end a plan where it stands.
	stopped := j.tried(core.ActionWithdraw) || !j.restoredAt.IsZero() || j.tried(core.ActionRetry) ||
		slices.ContainsFunc(j.requests, func(r *request) bool {
			return slices.ContainsFunc(c.tries(r), func(try *request) bool {
				inDoubt := !try.saidNot.IsZero() || !try.saidDone.IsZero() || slices.Contains(try.phases, "unknown")
				return try != r && inDoubt && slices.Contains(try.phases, "succeeded")
			})
		})
	for _, r := range j.requests {
		switch phase := c.phase(r); {
		case phase == "succeeded" && !c.knownDone(r):
			c.report(untrue, "%s of %s is done, but the API never said so", r.shown, j.id)
		case phase != "succeeded" && r.saidNot.IsZero() && r.anyClaim(func(s *claim) bool { return s.applied && !s.erased }):
			c.report(untrue, "%s of %s is %s, but the API did it", r.shown, j.id, phase)
		case state == "succeeded" && !r.isUndo && phase != "succeeded":
			c.report(untrue, "%s is done, but %s is %s", j.id, r.shown, phase)
		case state != "failed" || stopped:
		case !r.isUndo && phase == "skipped" && j.onFailure() == "continue" && (!r.hasBlank() || !slices.Contains(j.requests[0].phases, "failed")):
			c.report(stuck, "%s of %s was skipped, although it needed nothing that failed", r.shown, j.id)
		case r.isUndo && !r.timed() && phase == "waiting" && c.phase(r.other) == "succeeded":
			c.report(stuck, "%s of %s was never rolled back", r.other.shown, j.id)
		}
	}
	if state == "succeeded" {
		c.judgeWhole(j)
	}
}

// judgeWhole wants each thing that was asked for to have been done by some try.
func (c *checker) judgeWhole(j *job) {
	var wanted []string
	if j.teams != nil {
		wanted = []string{fmt.Sprintf(`POST /accounts {"ticket":%q}`, j.ticket), "PUT /mails/" + j.ticket + " "}
	}
	for _, team := range j.teams {
		wanted = append(wanted, "PUT /teams/"+team)
	}
	for _, id := range records {
		if j.picksRecords() && id != fickleRecord {
			wanted = append(wanted, "PUT /records/"+j.ticket+"/"+id+" ")
		}
	}
	for _, name := range wanted {
		stands := func(r *request) bool {
			// A record that is locked leaves the list, whatever the bot has heard.
			return j.picksRecords() && r.happened() || c.knownDone(r) && !c.knownUndone(r)
		}
		if !slices.ContainsFunc(c.tries(&request{job: j, shown: name}), stands) {
			c.report(untrue, "%s is done, but no try has left %s standing", j.id, name)
		}
	}
}
