package messages

// A rule's condition.
var (
	IsOver    = with2[string, string]("condition.over", "{left} is over {right}")
	IsAtLeast = with2[string, string]("condition.at_least", "{left} is at least {right}")
	IsUnder   = with2[string, string]("condition.under", "{left} is under {right}")
	IsAtMost  = with2[string, string]("condition.at_most", "{left} is at most {right}")
	Is        = with2[string, string]("condition.is", "{left} is {right}")
	IsNot     = with2[string, string]("condition.is_not", "{left} is not {right}")
	IsAmong   = with2[string, string]("condition.among", "{left} is among {right}")
)

// A rule that names people whom it cannot have.
var (
	RuleOfTool      = with2[int, string]("rule.of_tool", "Rule {number} of {tool}")
	RuleOfBot       = with1[int]("rule.of_bot", "Top-level rule {number}")
	PeopleAreNobody = with2[Message, string]("rule.people_nobody", "{rule} names nobody to approve: its people gave {value}.")
	PeopleUnfit     = with2[Message, string]("rule.people_unfit", "{rule} gave {value} as an approver, which is no identity, name or address.")
	PersonUnknown   = with2[Message, string]("rule.person_unknown", "{rule} gave {value} as an approver, and I know nobody by that.")
	PersonAmbiguous = with2[Message, string]("rule.person_ambiguous", "{rule} gave {value} as an approver, and more than one person has that address.")
	PersonInDoubt   = with1[string]("rule.person_in_doubt", "I could not look up {value}, so nothing was done. Try again shortly.")
	TooManyPeople   = with2[Message, int]("rule.too_many_people", "{rule} gave more than {count} approvers.")
	StagesOverlap   = with2[Message, Message]("rule.stages_overlap", "This needs {first} and then {second}, and there are not enough different people for both, so it is refused.")
	DeniedForNow    = fixed("rule.denied_for_now", "Nothing was sent, and the card stays open.")
)

// Stages and overrides.
var (
	ThenVotes             = with1[Message]("approval.then", "then {votes}")
	OnceEscalated         = with1[Message]("approval.once_escalated", "{votes}, once it is escalated")
	OverrideIsSecondStage = fixed("forbidden.override_second_stage", "You have approved this in one stage, so someone else must override the others.")
	NotYourTurn           = with1[Message]("forbidden.stage_not_open", "It is not your turn yet. This first needs {votes}.")
	YourTurnIsOver        = with1[Message]("forbidden.stage_met", "Your approval is no longer needed. This now needs {votes}.")
	OneStageEach          = with1[Message]("forbidden.second_stage", "One person counts in one stage only, and you have had yours. This now needs {votes}.")
	NoOverride            = fixed("forbidden.no_override", "This request has no rule that could be overridden.")
	OnlyRolesOverride     = with1[Message]("forbidden.override", "Only people in {roles} can override this.")
	OverrideOnlyWhen      = with1[Message]("forbidden.override_closed", "This can be overridden only when {condition}.")
	OverrideNeedsWhy      = fixed("refused.override_reason", "An override needs a reason.")
	LaterVoteDropped      = with1[string]("press.later_vote_dropped", "An earlier stage is open again, so {name} must approve again after it.")
)

// New messages for approvers.
var (
	YourTurn       = with2[string, string]("tell.turn", "{name} asks for your approval: {summary}")
	StillYourTurn  = with2[string, string]("tell.reminder", "Reminder: {name} still waits for your approval: {summary}")
	EscalatedToYou = with2[string, string]("tell.escalated", "Nobody has approved this in time, so you may now. {name} asks: {summary}")
	OverriddenBy   = with3[string, string, string]("tell.overridden", "{name} overrode the approval of: {summary}\nReason: {reason}")
)

// New messages for the requester.
var (
	ToldApproved = with2[Message, string]("tell.approved", "Approved by {names}: {summary}")
	ToldRejected = with2[string, string]("tell.rejected", "Rejected by {name}: {summary}")
	ToldExpired  = with1[string]("tell.expired", "Expired: {summary}")
	ToldEdited   = with2[string, string]("tell.edited", "Edited by {name}, and the new card needs your approval: {summary}")
	ToldClosed   = with1[string]("tell.closed", "Closed: {summary}")
	NotReached   = with2[Message, string]("tell.not_reached", `I could not tell {names} that this waits for them: {summary}`)
	HowToFindIt  = fixed("tell.how_to_find", `They can ask me for "pending" to see it.`)
	NeedsChannel = fixed("tell.needs_channel", "A rule with a channel can mention a group that I cannot write to.")
	NotInChannel = fixed("tell.not_in_channel", "They are not in the card's channel.")
)

// Several of those at once.
var (
	MoreWaitForYou = with1[int]("tell.more_waiting", "{count} more request waits for your approval.", "{count} more requests wait for your approval.")
	MoreHaveNews   = with1[int]("tell.more_news", "{count} more of your requests has news.", "{count} more of your requests have news.")
)

// What keeps `bot policy` from a decision.
var (
	NeedsALookup   = fixed("policy.needs_lookup", "It reads a lookup, which has no answer here.")
	LookupsNotMade = fixed("policy.no_lookups", "The lookups were not made, because a secret or a variable is not set. Set it, or give their answers with --needs.")
	NeedsAPick     = fixed("policy.needs_pick", "The person would first be asked for a pick or a value. Give the lookups' answers with --needs.")
)
