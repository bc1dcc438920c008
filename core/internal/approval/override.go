package approval

import (
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/internal/state"
)

// An override stands in for the rules of those tools whose `override` admits its person.
// Tools are named as [Rule.Tool] names them.

// AllOverriders are the roles that may override, by tool.
func (w PreparedWrite) AllOverriders() map[string][]string {
	all := map[string][]string{}
	if maps.Copy(all, w.StepOverriders); len(w.Overriders) > 0 {
		all[""] = w.Overriders
	}
	return all
}

// overridable gives the roles that could override a rule which is not met, and says whether someone is in one of them.
func (r Record) overridable(who Rights) (roles []string, admitted bool) {
	all := r.AllOverriders()
	for _, short := range Missing(r) {
		if rule := short.Rule; rule != nil && rule.OfTool() {
			roles, admitted = append(roles, all[rule.Tool]...), admitted || slices.Contains(who.Overrides, rule.Tool)
		}
	}
	slices.Sort(roles)
	return slices.Compact(roles), admitted
}

// Overridden is the vote that stands in for the tool's own rules, if there is one.
func (r Record) Overridden() (state.Vote, bool) {
	if i := slices.IndexFunc(r.status.Votes, overrides); i >= 0 {
		return r.status.Votes[i], true
	}
	return state.Vote{}, false
}

func overrides(vote state.Vote) bool { return vote.Override != "" }

func passes(vote state.Vote, rule Rule) bool {
	return overrides(vote) && rule.OfTool() && (vote.Passes == nil && rule.Tool == "" || slices.Contains(vote.Passes, rule.Tool))
}

// withOverride is a vote that overrides as far as its person may.
func withOverride(vote state.Vote, reason string, who Rights) state.Vote {
	if vote.Override, vote.Passes = reason, who.Overrides; reason == "" || len(who.Overrides) == 0 {
		vote.Override, vote.Passes = "", nil
	}
	return vote
}

// overrideWouldCostVote reports whether a person has met a rule that an override leaves, in a stage other than those that it replaces.
func (r Record) overrideWouldCostVote(who Rights) bool {
	vote, _ := r.voteOf(who.Who)
	override := withOverride(state.Vote{By: who.Who}, "any", who)
	remains := slices.ContainsFunc(vote.Rules, func(rule int) bool { return !passes(override, r.Rules[rule]) })
	return remains && r.spent(who.Who, r.Rules.stageOf(vote), []state.Vote{override})
}
