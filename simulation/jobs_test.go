package simulation

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
)

// This file follows each job's requests from its card to the API. Commits only say which card a request belongs to, and
// what the bot believes. Whether a request was right is judged in plans_test.go and grants_test.go.

// job is a card of testdata/jobs.yaml.
type job struct {
	*card
	ordered
	notices string
	// requests are the writes, and then their undos.
	requests []*request
	writes   int
	// restoredAt is the last restore since it was made.
	restoredAt time.Time
	// withdrawn is when its requester was told that it was.
	withdrawn time.Time
}

// request is a write or an undo on a card.
type request struct {
	job *job
	// shown is as on the card, and pattern matches it with its blanks filled.
	shown   string
	pattern *regexp.Regexp
	// step is the position of its write. other is a write's undo, or an undo's write.
	step   int
	isUndo bool
	other  *request
	claims []*claim
	// phases are all that it has been stored as.
	phases []string
	// saidDone and saidNot are when someone last gave their word on it.
	saidDone, saidNot time.Time
}

// claim is a request being stored as executing, and what came of that.
type claim struct {
	*request
	replica string
	at      time.Time
	erased  bool
	// text is what left the replica, if anything did, and number the directory's count of it.
	text             string
	number           int
	leftAt, returned time.Time
	// heard means that the API's answer reached the replica.
	heard      bool
	status     int
	applied    bool
	receivedAt time.Time
}

var (
	blank = regexp.MustCompile(`‹[^›]*›`)
	// accountID ends the path of each request that has a blank.
	accountID = regexp.MustCompile(`/(\d+|‹[^›]*›) $`)
)

// name is the same for a request in every try.
func (r *request) name() string { return accountID.ReplaceAllString(r.shown, "") }

func (r *request) anyClaim(test func(*claim) bool) bool { return slices.ContainsFunc(r.claims, test) }

func (r *request) sent() bool { return r.anyClaim(func(s *claim) bool { return s.text != "" }) }

func (r *request) happened() bool { return r.anyClaim(func(s *claim) bool { return s.applied }) }

func (j *job) tried(action core.Action) bool { return len(j.pressed[string(action)]) > 0 }

func (j *job) onFailure() string {
	_, how, _ := strings.Cut(j.tool, "_or_")
	return how
}

// phase is a request's in the store.
func (c *checker) phase(r *request) string {
	if steps := c.lastCommit(r.job.id).steps; len(steps) > 0 {
		return steps[slices.Index(r.job.requests, r)]
	}
	return c.state(r.job.id)
}

func (c *checker) allJobs() (jobs []*job) {
	for _, id := range slices.Sorted(maps.Keys(c.jobs)) {
		jobs = append(jobs, c.jobs[id])
	}
	return jobs
}

// tries are a request and its like on the other cards of its ticket.
func (c *checker) tries(r *request) (tries []*request) {
	for _, j := range c.allJobs() {
		for _, other := range j.requests {
			if j.ticket == r.job.ticket && other.name() == r.name() {
				tries = append(tries, other)
			}
		}
	}
	return tries
}

func (f ordered) judge(c *checker) { c.orders[f.ticket] = f }

func (f proposed) judge(c *checker) {
	j := c.jobs[f.card]
	if j.requests != nil {
		return
	}
	j.ordered, j.notices, j.writes = c.orders[f.ticket], f.notices, len(f.lines)
	add := func(r *request) *request {
		r.job, r.pattern = j, regexp.MustCompile("^"+blank.ReplaceAllString(regexp.QuoteMeta(r.shown), `\d+`)+"$")
		j.requests = append(j.requests, r)
		return r
	}
	for i, line := range f.lines {
		add(&request{shown: line.write, step: i})
	}
	for i, line := range f.lines {
		if line.undo != "" {
			j.requests[i].other = add(&request{shown: line.undo, step: i, isUndo: true, other: j.requests[i]})
		}
	}
}

func (f decided) judge(c *checker) {
	c.seen["acts"]++
	j := c.jobs[f.card]
	j.pressed[string(f.action)] = append(j.pressed[string(f.action)], f.user)
	if f.action != core.ActionSettle || j.requests == nil {
		return
	}
	r := j.requests[f.step]
	if f.undo {
		r = r.other
	}
	if f.happened {
		r.saidDone = c.now
	} else {
		r.saidNot = c.now
	}
	if r.timed() && f.happened {
		c.admins[r.path()] = false
	}
}

func (f heeded) judge(c *checker) {
	switch j := c.jobs[f.card]; {
	case f.action == core.ActionWithdraw && j.withdrawn.IsZero():
		if j.withdrawn = c.now; slices.ContainsFunc(j.requests, (*request).sent) {
			c.seen["running plans withdrawn"]++
		}
	case f.action == core.ActionSettle:
		c.seen["steps settled"]++
	}
}

func (f progressed) judge(c *checker) {
	if c.jobs[f.card] == nil {
		c.jobs[f.card] = &job{card: c.know(f.stored)}
		c.jobs[f.card].askedAnew = f.event != "" && c.events[f.event].erased
	}
	j, before := c.jobs[f.card], c.lastCommit(f.card)
	c.commits = append(c.commits, commit{f.stored, f.steps, c.now})
	if f.state != before.state {
		c.seen[f.state]++
	}
	if len(f.steps) > 0 && j.requests != nil && len(f.steps) != len(j.requests) {
		c.report(unapproved, "%s has %d requests, and showed %d", j.id, len(f.steps), len(j.requests))
		j.requests = nil
	}
	for i, r := range j.requests {
		was, phase := before.state, c.phase(r)
		if len(before.steps) > 0 {
			was = before.steps[i]
		}
		if r.phases = append(r.phases, phase); was == "succeeded" && phase != was {
			c.report(untrue, "%s of %s was done, and then %s", r.shown, j.id, phase)
		}
		if phase == "executing" && was != phase {
			claimed := &claim{request: r, replica: f.replica, at: c.now}
			r.claims, c.claims = append(r.claims, claimed), append(c.claims, claimed)
			c.judgeClaim(claimed)
		}
	}
}

func (f left) judge(c *checker) {
	for _, s := range slices.Backward(c.claims) {
		if s.replica == f.replica && s.text == "" && s.pattern.MatchString(f.text) && c.fillsBlank(s, f.text) {
			c.judgeDeparture(s, f.text)
			s.text, s.number, s.leftAt, c.onWire[f.number] = f.text, f.number, c.now, s
			return
		}
	}
	c.report(unapproved, "%s was on no card that %s had claimed, or has another's id", f.text, f.replica)
	c.onWire[f.number] = &claim{request: &request{}}
}

func (f received) judge(c *checker) {
	c.seen["writes"]++
	s := c.onWire[f.number]
	s.status, s.applied, s.receivedAt = f.status, f.applied, c.now
	if f.status == http.StatusAccepted {
		c.seen["accepted steps"]++
	}
	if f.applied && (s.grants() || s.timed()) {
		c.judgeAccess(s)
	}
}

func (f returned) judge(c *checker) {
	c.onWire[f.number].returned, c.onWire[f.number].heard = c.now, f.heard
}

func (c *checker) restoreJobs(backup time.Time) {
	for _, s := range c.claims {
		s.erased = s.erased || s.at.After(backup)
	}
	for _, j := range c.jobs {
		j.restoredAt = c.now
	}
}

// Once things are quiet nothing is under way, and all that did not happen and should have is loud.
func (rested) judge(c *checker) {
	for _, j := range c.allJobs() {
		if c.state(j.id) != "" && j.requests != nil {
			c.judgeRest(j)
		}
	}
	c.judgeGrantsEnded()
}

func (woundUp) judge(c *checker) {
	c.judgeAnswers()
	for _, j := range c.allJobs() {
		switch state := c.state(j.id); {
		case state == "":
		// Nobody reads or settles a card that undoes another.
		case labels[state] == "" || state == "unknown" && j.requests != nil:
			c.report(stuck, "%s is still %s", j.id, state)
		case j.requests != nil:
			c.judgeOutcome(j, state)
		}
	}
	c.judgeScreen()
}
