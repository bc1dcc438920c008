package core

import (
	"context"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// Confirm records a vote. The vote that completes the approval has the facts
// checked again and, if nothing that matters has changed, sends the stored request.
// Once sending has begun, cancelling ctx does not stop it.
func (e *Engine) Confirm(ctx context.Context, r ConfirmRequest) (Result, error) {
	return e.run(ctx, "confirm", r.Caller, cardQuery(r.Confirmation), func(ctx context.Context, t *turn) (Result, error) {
		c, tool, err := t.currentCard()
		if err != nil {
			return Result{}, err
		}
		s, err := t.standing(ctx, c, t.asMember(), true)
		if err != nil {
			return Result{}, err
		}
		if !s.mayVote() {
			return Result{}, t.whyNot(c, s)
		}
		if err := t.checkContext(c, s); err != nil {
			return Result{}, err
		}
		earlier := slices.IndexFunc(c.Status.Votes, func(vote state.Vote) bool { return t.samePerson(vote.By, t.party) })
		if earlier >= 0 && len(s.rules) <= len(c.Status.Votes[earlier].Rules) {
			return t.aside(c, "You have already approved this."), nil
		}
		if c.Destructive && !r.Destructive {
			result := t.aside(c, "This is destructive and may be impossible to undo. Confirm once more to approve it.")
			result.AskAgain = true
			return result, nil
		}
		return t.vote(ctx, c, tool, s)
	})
}

// aside tells only the caller something about a card that stays as it is.
func (t *turn) aside(c *card, words string) Result {
	result := t.resultOf(c).after(plain("%s", words))
	result.Private = true
	return result
}

// vote counts the caller in. A deciding vote that cannot be acted on is not recorded, so it can be cast again.
func (t *turn) vote(ctx context.Context, c *card, tool *catalog.Tool, s standing) (Result, error) {
	cast := c.Status.Votes
	others := slices.DeleteFunc(slices.Clone(cast), func(vote state.Vote) bool { return t.samePerson(vote.By, t.party) })
	own := state.Vote{By: t.party, At: t.now, Rules: s.rules}
	c.Status.Votes = slices.Concat(others, []state.Vote{own})
	var dropped []state.Party
	if len(t.waiting(c)) == 0 {
		kept, lost, err := t.stillValid(ctx, c, others)
		if err != nil {
			return Result{}, err
		}
		c.Status.Votes, dropped = slices.Concat(kept, []state.Vote{own}), lost
	}
	votes, deciding := c.Status.Votes, len(t.waiting(c)) == 0
	if deciding {
		c.Status.Votes = cast
		if result, err := t.recheck(ctx, c, tool); t.write == nil {
			return result, err
		}
		c.Status.Votes = votes
	}
	for _, voter := range dropped {
		t.record(c, eventVoteDropped, &voter, auditDetail{})
		t.note("The approval of %s no longer counts, because they are no longer an approver.", nameOf(voter))
	}
	t.record(c, eventApproved, &t.party, auditDetail{})
	return t.resultOf(c), nil
}

// stillValid checks the earlier voters' roles again.
func (t *turn) stillValid(ctx context.Context, c *card, votes []state.Vote) (kept []state.Vote, lost []state.Party, err error) {
	for _, vote := range votes {
		var s standing
		if t.admitOutsider(member{Party: vote.By}) == nil {
			if s, err = t.standing(ctx, c, member{Party: vote.By}, true); err != nil {
				return nil, nil, err
			}
		}
		if vote.Rules = s.rules; s.mayVote() {
			kept = append(kept, vote)
		} else {
			lost = append(lost, vote.By)
		}
	}
	return kept, lost, nil
}

// pendingCard opens the turn's confirmation, if it can still be decided.
func (t *turn) pendingCard() (*card, error) {
	c, err := t.card()
	if err != nil {
		return nil, err
	}
	if t.overdue(c) {
		t.end(c, state.Expired, nil, expiredNote)
	}
	if c.Status.Phase != state.Pending {
		return nil, t.stale(c)
	}
	return c, nil
}

// currentCard is pendingCard for a call that may lead to a request, so the card's tool must be unchanged.
func (t *turn) currentCard() (*card, *catalog.Tool, error) {
	c, err := t.pendingCard()
	if err != nil {
		return nil, nil, err
	}
	tool, err := t.unchangedTool(c)
	return c, tool, err
}

func (t *turn) unchangedTool(c *card) (*catalog.Tool, error) {
	tool := t.toolOf(c)
	switch {
	case tool != nil && tool.Fingerprint == c.Fingerprint:
		return tool, nil
	case !t.outdatedFor(c):
		t.end(c, state.Superseded, nil, "The tool's configuration changed, so nothing was sent. Ask again.")
		return nil, t.stale(c)
	case t.caller.ReplyTo != "":
		return nil, ErrOutdated
	}
	return nil, refuse(CodeUnavailable, "The bot is being updated, and nothing was done. Try again shortly.")
}

// outdatedFor reports that a replica with a newer configuration of its tool made the card.
func (t *turn) outdatedFor(c *card) bool {
	tool := t.toolOf(c)
	return (tool == nil || tool.Fingerprint != c.Fingerprint) && c.Configured.After(t.configured) && t.now.Sub(c.Configured) < longestDeploy
}

// After this long, a replica that started later with another configuration was a stray, not a deploy.
const longestDeploy = time.Hour

const contextChangedNote = "The conversation's context changed, so nothing was sent."

// checkContext voids a card that its requester confirms under another context.
func (t *turn) checkContext(c *card, s standing) error {
	if t.caller.Context == nil || !s.requester {
		return nil
	}
	given, err := normalize(t.caller.Context, "The context", maxContextBytes)
	if err != nil || sameObject(given, c.Context) {
		return err
	}
	t.end(c, state.Superseded, nil, contextChangedNote)
	return t.stale(c)
}
