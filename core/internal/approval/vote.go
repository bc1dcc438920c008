package approval

import (
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Voted is a press of Approve, or of Override.
//
// A vote short of the quorum is stored. The deciding one is not: it asks for [CheckVoters] and
// then for [Recheck], and is stored only with the claim. So one that cannot be acted on can be cast again.
type Voted struct {
	By Rights
	// Sure is the second press that a destructive tool needs.
	Sure bool
	// Override is the reason for sending without the votes of the tool's own rules.
	Override string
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
		t.storeVotes(*count, e)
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
		t.proposeSuccessor(e.Write)
		return nil
	}
	t.storeVotes(*count, e.Vote)
	if t.clearTimer(Expiry, 0); t.SendAt().After(t.now) {
		t.schedule()
	} else {
		t.start(e.Claim)
	}
	return nil
}

func (t *transition) proposeSuccessor(changed PreparedWrite) {
	notices := append([]messages.Message{messages.FactsChangedNotice}, t.Changes(changed)...)
	t.emit(ProposeSuccessor{t.NextOrigin(notices...)})
}

// tally is the votes as they would stand with one more.
type tally struct {
	votes []state.Vote
	// dropped are no approvers any more. The votes of overtaken fell with theirs, being of later stages.
	dropped, overtaken []state.Party
	decides            bool
}

// count returns the votes with e added. It returns nil if e is refused (with an error), changes
// nothing (it emits [Unchanged]), or needs the earlier voters' rights first (it emits [CheckVoters]).
func (t *transition) count(e Voted) (*tally, error) {
	action := Approve
	if e.Override != "" {
		action = Override
	}
	if err := t.guard(action, e.By); err != nil {
		return nil, err
	}
	if action == Approve && t.counted(e.By) {
		t.emit(Unchanged{Message: messages.AlreadyApproved})
		return nil, nil
	}
	if t.Destructive && !e.Sure {
		t.emit(Unchanged{Message: messages.ConfirmDestructive, AskAgain: true})
		return nil, nil
	}
	own := t.voteFrom(e)
	others := slices.DeleteFunc(t.Votes(), func(vote state.Vote) bool { return t.samePerson(vote.By, own.By) })
	if count := t.tally(append(slices.Clone(others), own)); !count.decides {
		return count, nil
	}
	if len(e.Earlier) != len(others) {
		t.emit(CheckVoters{voters(others)})
		return nil, nil
	}
	standing, dropped := t.standing(others, e.Earlier)
	count := t.tally(append(standing, own))
	count.dropped = dropped
	return count, nil
}

// standing holds each vote against the rights that its person has now.
func (r Record) standing(votes []state.Vote, rights []Rights) (standing []state.Vote, dropped []state.Party) {
	for i, vote := range votes {
		if now := rights[i]; now.Who == vote.By && !now.Outsider && r.hasWeight(r.Rules.withRights(vote, now)) {
			standing = append(standing, r.Rules.withRights(vote, now))
		} else {
			dropped = append(dropped, vote.By)
		}
	}
	return standing, dropped
}

// Recounted is the record for showing with only the votes that would stand, given each voter's rights now.
func Recounted(r Record, rights []Rights) (_ Record, lapsed []state.Party) {
	standing, dropped := r.standing(r.status.Votes, rights)
	count := r.tally(standing)
	r.status.Votes = count.votes
	return r, append(dropped, count.overtaken...)
}

// Voters are those of [Record.Votes].
func (r Record) Voters() []state.Party { return voters(r.status.Votes) }

// voteFrom is a person's one vote: what still stands of an earlier one, and what this press adds.
func (t *transition) voteFrom(e Voted) state.Vote {
	earlier, _ := t.voteOf(e.By.Who)
	vote := t.Rules.withRights(earlier, e.By)
	if vote.By, vote.At = e.By.Who, t.now; e.Override != "" {
		vote = withOverride(vote, e.Override, e.By)
	} else if open := t.openTo(e.By); len(open) > 0 {
		vote.Rules = open
	}
	return vote
}

func (r Record) hasWeight(vote state.Vote) bool {
	return len(vote.Rules) > 0 || vote.Override != "" || r.needsAsRequester(vote.By)
}

// tally keeps no vote of a stage after the open one, since that was cast before the stage reopened.
func (r Record) tally(votes []state.Vote) *tally {
	missing := r.missing(votes)
	count, open := &tally{decides: len(missing) == 0}, openStage(missing)
	for _, vote := range votes {
		if open > 0 && r.Rules.stageOf(vote) > open {
			vote.Rules = nil
		}
		if r.hasWeight(vote) {
			count.votes = append(count.votes, vote)
		} else {
			count.overtaken = append(count.overtaken, vote.By)
		}
	}
	return count
}

func (t *transition) storeVotes(count tally, e Voted) {
	t.status.Votes = count.votes
	for _, dropped := range count.dropped {
		t.audit(auditVoteDropped, &dropped, AuditDetail{})
		t.emit(Remark{messages.VoteDropped(dropped.DisplayName())})
	}
	if t.auditVote(&e.By.Who, e.Override); e.Override != "" {
		passed := slices.DeleteFunc(t.RulesNow(), func(rule Rule) bool { return !passes(withOverride(state.Vote{}, e.Override, e.By), rule) })
		t.emit(TellApprovers{Rules: passed, Says: messages.OverriddenBy(e.By.Who.DisplayName(), t.Summary, e.Override), Urgent: true})
	}
	for _, overtaken := range count.overtaken {
		why := messages.LaterVoteDropped(overtaken.DisplayName())
		t.audit(auditVoteDropped, &overtaken, AuditDetail{Note: why.String()})
		t.emit(Remark{why})
	}
}

func (t *transition) auditVote(by *state.Party, override string) {
	if override == "" {
		t.audit(auditApproved, by, AuditDetail{})
	} else {
		t.audit(auditOverridden, by, AuditDetail{Note: override})
	}
}

func voters(votes []state.Vote) []state.Party {
	parties := make([]state.Party, len(votes))
	for i, vote := range votes {
		parties[i] = vote.By
	}
	return parties
}

func (r Record) voteOf(party state.Party) (state.Vote, bool) {
	for _, vote := range r.status.Votes {
		if r.samePerson(vote.By, party) {
			return vote, true
		}
	}
	return state.Vote{}, false
}

// StageVotedIn is zero unless the person behind an identity has a vote that counts for a rule.
func (r Record) StageVotedIn(identity catalog.Ref) int {
	for _, vote := range r.status.Votes {
		if r.person(vote.By) == r.People.Person(identity) {
			return r.Rules.stageOf(vote)
		}
	}
	return 0
}

// needsAsRequester reports whether the card needs this party's approval as the one who asked.
func (r Record) needsAsRequester(party state.Party) bool {
	return r.IsRequester(party) && (r.Origin.Unaccepted || r.RequesterToo || len(r.Rules) == 0 && party.Platform == r.VotesOn)
}

// counted reports whether a person's stored vote already counts for every rule that a new one would.
func (r Record) counted(who Rights) bool {
	vote, voted := r.voteOf(who.Who)
	return voted && !slices.ContainsFunc(r.openTo(who), func(rule int) bool { return !slices.Contains(vote.Rules, rule) })
}

func (r Record) requesterVoted(votes []state.Vote) bool {
	return slices.ContainsFunc(votes, func(vote state.Vote) bool { return r.IsRequester(vote.By) })
}
