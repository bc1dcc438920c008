package approval

import (
	"slices"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Voted is a press of Approve.
//
// A vote short of the quorum is stored. The deciding one is not: it asks for [CheckVoters] and
// then for [Recheck], and is stored only with the claim. So one that cannot be acted on can be cast again.
type Voted struct {
	By Rights
	// Sure is the second press that a destructive tool needs.
	Sure bool
	// Earlier answers [CheckVoters].
	Earlier []Rights
}

func (e Voted) apply(t *transition) error {
	count, err := t.count(e)
	if count == nil {
		return err
	}
	if count.decides {
		t.emit(Recheck{})
	} else {
		t.storeVotes(*count, e.By.Who)
	}
	return nil
}

// Rechecked answers [Recheck] with the write as fresh facts would make it.
type Rechecked struct {
	Vote  Voted
	Write PreparedWrite
	Claim
}

func (e Rechecked) apply(t *transition) error {
	// The vote is counted again, so that no caller can reach a send without one that decides.
	count, err := t.count(e.Vote)
	switch {
	case count == nil:
		return err
	case !count.decides:
		return t.Stale()
	case !t.same(e.Write):
		notices := append([]messages.Message{messages.FactsChangedNotice}, t.Changes(e.Write)...)
		t.emit(ProposeSuccessor{t.NextOrigin(notices...)})
		return nil
	}
	t.storeVotes(*count, e.Vote.By.Who)
	t.clearTimer(Expiry, 0)
	t.claim(0, e.Claim)
	return nil
}

// tally is the votes as they would stand with one more.
type tally struct {
	votes   []state.Vote
	dropped []state.Party
	decides bool
}

// count returns the votes with e added. It returns nil if e is refused (with an error), changes
// nothing (it emits [Unchanged]), or needs the earlier voters' rights first (it emits [CheckVoters]).
func (t *transition) count(e Voted) (*tally, error) {
	if err := t.guard(Approve, e.By); err != nil {
		return nil, err
	}
	if t.counted(e.By) {
		t.emit(Unchanged{Message: messages.AlreadyApproved})
		return nil, nil
	}
	if t.Destructive && !e.Sure {
		t.emit(Unchanged{Message: messages.ConfirmDestructive, AskAgain: true})
		return nil, nil
	}
	own := state.Vote{By: e.By.Who, At: t.now, Rules: e.By.Rules}
	others := slices.DeleteFunc(t.Votes(), func(vote state.Vote) bool { return t.samePerson(vote.By, own.By) })
	if votes := slices.Concat(others, []state.Vote{own}); len(t.missing(votes)) > 0 {
		return &tally{votes: votes}, nil
	}
	if len(e.Earlier) != len(others) {
		t.emit(CheckVoters{voters(others)})
		return nil, nil
	}
	var count tally
	for i, vote := range others {
		if now := e.Earlier[i]; now.Who == vote.By && t.checkPerson(Approve, now) == nil {
			vote.Rules = now.Rules
			count.votes = append(count.votes, vote)
		} else {
			count.dropped = append(count.dropped, vote.By)
		}
	}
	count.votes = append(count.votes, own)
	count.decides = len(t.missing(count.votes)) == 0
	return &count, nil
}

func (t *transition) storeVotes(count tally, voter state.Party) {
	t.status.Votes = count.votes
	for _, dropped := range count.dropped {
		t.audit(auditVoteDropped, &dropped, AuditDetail{})
		t.emit(Remark{messages.VoteDropped(dropped.DisplayName())})
	}
	t.audit(auditApproved, &voter, AuditDetail{})
}

func voters(votes []state.Vote) []state.Party {
	parties := make([]state.Party, len(votes))
	for i, vote := range votes {
		parties[i] = vote.By
	}
	return parties
}

func (r Record) mayVote(who Rights) bool { return len(who.Rules) > 0 || r.needsAsRequester(who.Who) }

// needsAsRequester reports whether the card needs this party's approval as the one who asked.
func (r Record) needsAsRequester(party state.Party) bool {
	return r.IsRequester(party) && (r.Origin.Unaccepted || len(r.Rules) == 0 && party.Platform == r.VotesOn)
}

// counted reports whether a person's stored vote already counts for every rule that a new one would.
func (r Record) counted(who Rights) bool {
	return slices.ContainsFunc(r.status.Votes, func(vote state.Vote) bool {
		return r.samePerson(vote.By, who.Who) && !slices.ContainsFunc(who.Rules, func(rule int) bool { return !slices.Contains(vote.Rules, rule) })
	})
}

func (r Record) requesterVoted(votes []state.Vote) bool {
	return slices.ContainsFunc(votes, func(vote state.Vote) bool { return r.IsRequester(vote.By) })
}

// Shortfall is approval that a record still needs.
type Shortfall struct {
	// Rule is nil where it is the requester's own.
	Rule  *Rule
	Count int
}

// Missing is empty once the votes are enough.
func Missing(r Record) []Shortfall { return r.missing(r.status.Votes) }

func (r Record) missing(votes []state.Vote) []Shortfall {
	var missing []Shortfall
	if (len(r.Rules) == 0 || r.Origin.Unaccepted) && !r.requesterVoted(votes) {
		missing = append(missing, Shortfall{Count: 1})
	}
	for i, rule := range r.Rules {
		// Accounts may have been linked since they voted, so it is people who are counted.
		people := map[string]bool{}
		for _, vote := range votes {
			if slices.Contains(vote.Rules, i) {
				people[r.person(vote.By)] = true
			}
		}
		if len(people) < rule.Quorum {
			missing = append(missing, Shortfall{&rule, rule.Quorum - len(people)})
		}
	}
	return missing
}

// Waiting words who must still approve a pending record.
func (r Record) Waiting() (who []messages.Message) {
	if r.status.Phase != state.Pending {
		return nil
	}
	for _, short := range Missing(r) {
		if short.Rule == nil {
			who = append(who, messages.Text(r.Requester.DisplayName()))
		} else {
			who = append(who, short.Rule.Describe(short.Count))
		}
	}
	return who
}
