package approval

import (
	"cmp"
	"slices"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Shortfall is approval that a record still needs.
type Shortfall struct {
	// Rule is nil where it is the requester's own, which belongs to no stage.
	Rule  *Rule
	Count int
	index int
}

// Missing is empty once the votes are enough.
func Missing(r Record) []Shortfall { return r.missing(r.status.Votes) }

func (r Record) missing(votes []state.Vote) []Shortfall {
	var missing []Shortfall
	if (r.NeedsRequester() || r.Origin.Unaccepted) && !r.requesterVoted(votes) {
		missing = append(missing, Shortfall{Count: 1})
	}
	for i, rule := range r.RulesNow() {
		// Accounts may have been linked since they voted, so it is people who are counted.
		people := map[string]bool{}
		for _, vote := range votes {
			if slices.Contains(vote.Rules, i) && !r.spent(vote.By, rule.Stage(), votes) {
				people[r.person(vote.By)] = true
			}
		}
		if len(people) < rule.Quorum && !slices.ContainsFunc(votes, func(vote state.Vote) bool { return passes(vote, rule) }) {
			missing = append(missing, Shortfall{&rule, rule.Quorum - len(people), i})
		}
	}
	return missing
}

// spent reports whether a person cannot count in a stage, having voted in an earlier one or overridden another.
func (r Record) spent(person state.Party, stage int, votes []state.Vote) bool {
	return slices.ContainsFunc(votes, func(vote state.Vote) bool {
		inAnother := func(rule Rule) bool { return passes(vote, rule) && rule.Stage() != stage }
		earlier := len(vote.Rules) > 0 && r.Rules.stageOf(vote) < stage
		return r.samePerson(vote.By, person) && (earlier || slices.ContainsFunc(r.Rules, inAnother))
	})
}

// openStage is the lowest that is not met, or zero.
func openStage(missing []Shortfall) (stage int) {
	for _, short := range missing {
		if short.Rule != nil && (stage == 0 || short.Rule.Stage() < stage) {
			stage = short.Rule.Stage()
		}
	}
	return stage
}

// StageFor is the one in which a person has voted, or else would.
func (r Record) StageFor(person state.Party) int {
	vote, _ := r.voteOf(person)
	return cmp.Or(r.Rules.stageOf(vote), openStage(Missing(r)), 1)
}

// awaited are the indexes of the rules whose turn it is.
func (r Record) awaited() (rules []int) {
	if r.status.Phase != state.Pending {
		return nil
	}
	missing := Missing(r)
	for _, short := range missing {
		if short.Rule != nil {
			rules = append(rules, short.index)
		}
	}
	return r.Rules.inStage(rules, openStage(missing))
}

// openTo are the rules that a person's vote would count for now.
func (r Record) openTo(who Rights) []int {
	// Where only the requester's acceptance is missing, the last stage still takes votes.
	stage := openStage(Missing(r))
	if _, overridden := r.Overridden(); stage == 0 && !overridden && len(r.Rules) > 0 {
		stage = slices.MaxFunc(r.Rules, func(a, b Rule) int { return a.Stage() - b.Stage() }).Stage()
	}
	open := r.Rules.inStage(who.Rules, stage)
	// Nobody uses up their one stage on a rule that is met, if a later stage may need them.
	needed := slices.ContainsFunc(r.awaited(), func(rule int) bool { return slices.Contains(open, rule) })
	if r.spent(who.Who, stage, r.status.Votes) || !needed && r.Rules.hasStageAfter(who, stage) {
		return nil
	}
	return open
}

// Need is approval that a pending record waits for, in words.
type Need struct {
	Who messages.Message
	// Why are the reasons of the rules that ask for it.
	Why []messages.Message
	// Stage is zero for the requester's own. Later means that it has not opened.
	Stage int
	Later bool

	voters string
	count  int
}

// Needs come in the order of their stages. Rules that ask the same people in one stage make one.
func (r Record) Needs() (needs []Need) {
	if r.status.Phase != state.Pending {
		return nil
	}
	missing := Missing(r)
	for _, short := range missing {
		if short.Rule == nil {
			needs = append(needs, Need{Who: messages.Text(r.Requester.DisplayName())})
			continue
		}
		short.Rule.People = slices.DeleteFunc(slices.Clone(short.Rule.People), func(person Person) bool {
			return len(short.Rule.Escalated().Roles) > 0 && !r.Admits(*short.Rule, person.Identity)
		})
		stage, voters := short.Rule.Stage(), short.Rule.Voters()
		at := slices.IndexFunc(needs, func(need Need) bool { return need.Stage == stage && need.voters == voters })
		if at < 0 {
			at, needs = len(needs), append(needs, Need{Stage: stage, Later: stage > openStage(missing), voters: voters})
		}
		need := &needs[at]
		need.count = max(need.count, short.Count)
		said := func(why messages.Message) bool { return why.String() == short.Rule.Why }
		if need.Who = short.Rule.Describe(need.count); short.Rule.Why != "" && !slices.ContainsFunc(need.Why, said) {
			need.Why = append(need.Why, short.Rule.why())
		}
	}
	slices.SortStableFunc(needs, func(a, b Need) int { return cmp.Compare(a.Stage, b.Stage) })
	return needs
}

// Waiting words who must still approve a pending record.
func (r Record) Waiting() (who []messages.Message) {
	for _, need := range r.Needs() {
		if need.Later {
			need.Who = messages.ThenVotes(need.Who)
		}
		who = append(who, need.Who)
	}
	return who
}
