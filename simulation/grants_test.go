package simulation

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
)

// What docs/plans.md promises of access that ends by itself, in the checker's own words.

const (
	// leavesWithin is how long after it has been given its time a write can still leave: the API's timeout and the time for a commit.
	leavesWithin = 5 * time.Second
	// longestStall is how old a replica's reading of the database's clock can be.
	longestStall = 25 * time.Second
)

func (r *request) grants() bool { return strings.HasPrefix(r.shown, "PUT /admins/") }

func (r *request) timed() bool { return strings.HasPrefix(r.shown, "DELETE /admins/") }

// leap is the database's clock being set to differ from the true one.
type leap struct {
	at     time.Time
	offset time.Duration
}

// clockRange is the least and the most that the database's clock was ahead between two moments.
func (c *checker) clockRange(from, to time.Time) (least, most time.Duration) {
	for _, l := range c.leaps {
		if !l.at.After(from) {
			least, most = l.offset, l.offset
		} else if !l.at.After(to) {
			least, most = min(least, l.offset), max(most, l.offset)
		}
	}
	return least, most
}

// grantsOf are the claims of writes that grant the access which a request grants or ends.
func (c *checker) grantsOf(r *request) []*claim {
	return slices.DeleteFunc(slices.Clone(c.claims), func(s *claim) bool { return !s.grants() || s.path() != r.path() })
}

// mayBeDueAfter is false if no grant of the access could end later than a moment.
func (c *checker) mayBeDueAfter(undo *request, moment time.Time) bool {
	then, _ := c.clockRange(moment, moment)
	return slices.ContainsFunc(c.grantsOf(undo), func(grant *claim) bool {
		_, ahead := c.clockRange(grant.at.Add(-longestStall), grant.at)
		own := undo.other.claims
		return !grant.erased && len(own) > 0 && !grant.at.After(own[0].at) && grant.at.Add(ahead+grant.job.period).After(moment.Add(then))
	})
}

// ranOut reports whether the database's clock has been past the end of a grant's period.
func (c *checker) ranOut(grant *claim) bool {
	behind, _ := c.clockRange(grant.leftAt.Add(-longestStall), grant.leftAt)
	_, ahead := c.clockRange(grant.leftAt.Add(-longestStall), c.now)
	return !c.now.Add(ahead).Before(grant.leftAt.Add(behind + grant.job.period - leavesWithin))
}

func (c *checker) judgeTimedUndo(s *claim) {
	c.seen["timed undos"]++
	// last is the undo of this access that was sent before.
	last := &claim{}
	for _, other := range c.claims {
		if other.timed() && other.path() == s.path() && other.text != "" && other.at.Before(s.at) {
			last = other
		}
	}
	grants := slices.DeleteFunc(c.grantsOf(s.request), func(grant *claim) bool { return grant.at.Before(last.at) || grant.at.After(s.at) })
	mayStand := func(grant *claim) bool {
		return slices.Contains(grant.phases, "unknown") || slices.Contains(grant.phases, "succeeded") || grant.applied
	}
	if !slices.ContainsFunc(grants, mayStand) && !last.erased && !s.erased {
		c.report(twice, "%s of %s had nothing to undo", s.shown, s.job.id)
	}
	if len(grants) > 1 {
		c.seen["takeovers"]++
	}
	for i, grant := range grants {
		// Whoever holds the timer can end the access for all the grants before. A rollback takes back only its own.
		endedEarly := slices.ContainsFunc(grants[i:], func(later *claim) bool { return later.job.tried(core.ActionUndo) })
		switch {
		case grant.erased || grant.text == "" || c.lastJump.After(grant.at) && grant.returned.IsZero():
		case grant.returned.IsZero():
			c.report(early, "%s left while the grant of %s was on its way", s.shown, grant.job.id)
		case !grant.heard || grant.status != http.StatusOK || !grant.saidNot.IsZero() || c.ranOut(grant):
		case endedEarly:
			c.seen["grants ended early"]++
		case grant.job.onFailure() == "undo" && c.mayHaveFailed(grant.job):
			c.seen["grants rolled back"]++
		default:
			c.report(early, "%s of %s cut the %s of %s short", s.shown, s.job.id, grant.job.period, grant.job.id)
		}
	}
}

// judgeAccess follows who is an administrator. A grant may lack an undo only where it changes nothing.
func (c *checker) judgeAccess(s *claim) {
	// The bot cannot know of access that was ended by hand after its recheck, or by a request that a restore has erased.
	unknowable := slices.ContainsFunc(c.allJobs(), func(j *job) bool {
		return slices.ContainsFunc(j.requests, func(r *request) bool {
			return r.timed() && r.path() == s.path() && (r.saidDone.After(s.job.made) ||
				r.anyClaim(func(undo *claim) bool {
					return undo.receivedAt.After(s.job.made) && (undo.erased || !r.saidDone.IsZero())
				}))
		})
	})
	if s.grants() && s.other == nil && !c.admins[s.path()] && !unknowable {
		c.report(silent, "%s gave %s with no undo", s.job.id, s.path())
	}
	c.admins[s.path()] = s.grants()
}

// judgeGrantsOnTime comes after a calm, and before the clock skips ahead, which would hide a timer that is late.
func (c *checker) judgeGrantsOnTime() {
	for _, grant := range c.claims {
		undo := grant.other
		if !grant.grants() || undo == nil || grant.erased || c.lastJump.After(grant.at.Add(-longestStall)) || c.phase(grant.request) != "succeeded" {
			continue
		}
		if c.phase(undo) == "waiting" && c.alarms[grant.job.ticket].IsZero() && !c.mayBeDueAfter(undo, c.now.Add(-leavesWithin)) {
			c.report(late, "%s of %s is past its time, and nobody is told", undo.shown, grant.job.id)
		}
	}
}

// judgeGrantsEnded wants each grant that happened to be undone, or its undo settled or loud. Any later grant may have taken that over.
func (c *checker) judgeGrantsEnded() {
	for _, grant := range c.claims {
		if !grant.grants() || !grant.applied || grant.erased || grant.other == nil {
			continue
		}
		ended := func(heir *claim) bool {
			undo := heir.other
			return !heir.at.Before(grant.at) && undo != nil && c.state(heir.job.id) != "" &&
				(undo.happened() || !undo.saidDone.IsZero() || !undo.saidNot.IsZero() || c.alarmed(heir.job))
		}
		if !slices.ContainsFunc(c.grantsOf(grant.request), ended) {
			c.report(silent, "%s of %s was never ended, and nobody is told", grant.path(), grant.job.id)
		}
	}
}
