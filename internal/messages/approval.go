package messages

// Who a card waits for.
var (
	VotesFrom  = with2[int, Message]("approval.votes_from", "{count} from {roles}")
	WaitingFor = with1[Message]("approval.waiting_for", "Waiting for approval by {who}.")
	BeingSent  = fixed("approval.being_sent", "Approved, and being sent.")
	labelled   = with2[Message, Message]("approval.labelled", "{label}: {text}")
)

// Answers to a press that was allowed.
var (
	AlreadyApproved    = fixed("press.already_approved", "You have already approved this.")
	ConfirmDestructive = fixed("press.confirm_destructive", "This is destructive and may be impossible to undo. Confirm once more to approve it.")
	VoteDropped        = with1[string]("press.vote_dropped", "The approval of {name} no longer counts, because they are no longer an approver.")
	RejectedUnsent     = fixed("press.rejected", "Rejected. Nothing was sent.")
	OnlyYouSeeThis     = fixed("press.revealed", "Only you can see this.")
	EditChangesNothing = fixed("press.edit_changes_nothing", "That changes nothing, so the card stands.")
	EditChangesNoValue = fixed("press.edit_changes_no_value", `That changes no value, so the card stands. To pick another record, say "back".`)
)

// Refusals of the wrong person.
var (
	AgentCannotDecide      = fixed("forbidden.agent", "An agent cannot decide on a request. A person must.")
	DecidedOn              = with1[string]("forbidden.platform", "This request is decided on {platform}.")
	OnlyRequesterDecides   = with1[string]("forbidden.decide", "Only {name}, who asked, can decide on this.")
	OnlyRequesterWithdraws = with1[string]("forbidden.withdraw", "Only {name}, who asked, can withdraw this.")
	OnlyRequesterRetries   = with1[string]("forbidden.retry", "Only {name}, who asked, can try this again.")
	OnlyApproverSettles    = fixed("forbidden.settle", "Only someone who could approve this request can say how it ended.")
	NotYourOwn             = with1[Message]("forbidden.own_request", "You cannot approve your own request. It needs {votes}.")
	NotYourEdit            = with1[Message]("forbidden.own_edit", "You edited this request, so you cannot approve it. It needs {votes}.")
	NotAnApprover          = with1[Message]("forbidden.no_approver", "You are not an approver of this request. It needs {votes}.")
)

// Refusals of a press at the wrong time.
var (
	StalePending    = fixed("stale.pending", "This request is still waiting for approval, so that did nothing.")
	StaleExecuting  = fixed("stale.executing", "This request is already approved and is being sent, so that did nothing.")
	StaleAccepted   = fixed("stale.accepted", "This request was already approved and sent, so that did nothing.")
	StaleSucceeded  = fixed("stale.succeeded", "This request was already approved and is done, so that did nothing.")
	StaleFailed     = fixed("stale.failed", "This request was already approved, and failed, so that did nothing.")
	StaleUnknown    = fixed("stale.unknown", "This request was already approved, and its outcome is unknown, so that did nothing.")
	StaleRejected   = fixed("stale.rejected", "This request was already rejected, so that did nothing.")
	StaleCancelled  = fixed("stale.cancelled", "This request was withdrawn, so that did nothing.")
	StaleExpired    = fixed("stale.expired", "This request has expired, so that did nothing.")
	StaleSuperseded = fixed("stale.superseded", "This request is no longer current, so that did nothing.")

	AlreadyRetried      = fixed("stale.retried", "This was already tried again, on a newer card.")
	RetryBeingChanged   = fixed("stale.retry_being_changed", `Another try at this is waiting for your answer where you asked. Finish it there, or say "cancel".`)
	EarlierTryForgotten = fixed("stale.earlier_try_forgotten", "The earlier try at this is no longer on record, so I cannot tell whether it was done. Check in the other system, and ask again.")
	ToolChangedSince    = fixed("stale.tool_changed", "The tool's configuration has changed since. Ask again.")
	ContextChangedSince = fixed("stale.context_changed", "The conversation's context has changed since. Ask again.")
	ValuesNoLongerFit   = fixed("stale.values", "Its values no longer fit the API's data.")
)

// Other refusals of a press.
var (
	NoSuchConfirmation = fixed("refused.no_confirmation", "There is no such confirmation.")
	UnreadableCard     = fixed("refused.unreadable", "This confirmation cannot be read, so nothing was done. An administrator will find the reason in the log.")
	BeingUpdated       = fixed("refused.being_updated", "The bot is being updated, and nothing was done. Try again shortly.")
	NotEditable        = fixed("refused.not_editable", "This request cannot be edited. Reject it, with a reason, and let it be asked again.")
	EditNeedsRequester = with1[string]("refused.edit_needs_requester", "That change needs a new pick or a further value, which only {name} can give, where they asked.")
	BadOutcome         = fixed("refused.outcome", `The outcome must be "succeeded" or "failed".`)
	RecheckFailed      = fixed("refused.recheck_failed", "I could not check the facts again, so nothing was sent and the card stays open.")
	AgentHasNoChannel  = fixed("refused.agent_without_channel", "There is no place to send the approval card: the agent has no channel. Nothing was sent.")
	PlatformNotServed  = with1[string]("refused.platform_not_served", "There is no place to send the approval card: the bot is not connected to {platform}. Nothing was sent.")
)

// Notes on a card that ended unsent.
var (
	NothingSent           = fixed("note.nothing_sent", "Nothing was sent.")
	Withdrawn             = fixed("note.withdrawn", "Withdrawn.")
	RejectedBecause       = with1[string]("note.rejected", "Reason: {reason}")
	NotApprovedInTime     = fixed("note.expired", "Nobody approved it in time, so nothing was sent.")
	ClosedByEdit          = fixed("note.edited", "Its values or picks were changed, so this card is closed and nothing was sent.")
	VoidedByConfiguration = fixed("note.tool_changed", "The tool's configuration changed, so nothing was sent. Ask again.")
	VoidedByContext       = fixed("note.context_changed", "The conversation's context changed, so nothing was sent.")
	VoidedByAccess        = with1[string]("note.requester_barred", "{name} may no longer ask for this, so nothing was sent.")
	VoidedByEarlierTry    = fixed("note.earlier_try_done", "The earlier try turned out to be done, so nothing was sent.")
	VoidedByFacts         = fixed("note.facts_changed", "The facts changed, so nothing was sent.")
	NewCardSaysWhat       = fixed("note.see_new_card", "A new card says what changed.")
)

// Notes on a card that was sent.
var (
	Done                = fixed("note.done", "Done.")
	AcceptedByAPI       = fixed("note.accepted", "The API accepted it.")
	Following           = fixed("note.following", "The API accepted it. I am waiting for it to finish.")
	MayHaveHappened     = fixed("note.unknown", "This may or may not have happened. Check in the other system before you try again.")
	NotSentInTime       = fixed("note.not_sent_in_time", "It could not be sent in time.")
	StoppedWhileSending = fixed("note.stopped", "The bot stopped while it was sending this.")
	DatabaseRestored    = fixed("note.restored", "The bot's database was restored from before this was decided, so it may have been sent already. To send it, a new card must be approved.")
	FollowRemoved       = fixed("note.follow_removed", "The API accepted this, but the read that follows it is no longer configured.")
	FollowTimedOut      = fixed("note.follow_timed_out", "The API accepted this, but it did not finish in the time allowed.")
	AnsweredWithStatus  = with1[int]("note.status", "The API answered with status {status}.")
	MarkedDone          = with1[string]("note.marked_done", "Marked as done by {name}.")
	MarkedNotDone       = with1[string]("note.marked_not_done", "Marked as not done by {name}.")
	ProvedDone          = fixed("note.proved_done", "Done: a read of the API confirms it.")
	ProvedNotDone       = fixed("note.proved_not_done", "Not done: a read of the API shows that it failed.")
)

// Notices at the top of a card that takes another's place.
var (
	EditedBy           = with1[string]("notice.edited", "Edited by {name}.")
	RetryNotice        = fixed("notice.retry", "This is another try at an earlier request.")
	RefreshNotice      = with1[int]("notice.refreshed", "The API refused the last request with status {status}, so I read the record again. Nothing was sent a second time.")
	InDoubtNotice      = fixed("notice.in_doubt", "An earlier try at this may have gone through. Approving sends it again.")
	RestoredNotice     = fixed("notice.restored", "The bot's database was restored, so this may have been sent already. Check in the other system first: approving sends it again.")
	FactsChangedNotice = fixed("notice.facts_changed", "The facts changed while this waited, so nothing was sent and it needs approving again.")
	MaskedValueChanged = fixed("notice.masked_value_changed", "A masked value in the request changed.")
	RulesChanged       = fixed("notice.rules_changed", "The approval rules that apply changed.")
	Changed            = with1[Message]("notice.changed", "{what} changed.")
	ChangedFromTo      = with3[Message, Message, Message]("notice.changed_from_to", "{what} was {before} and is now {after}.")
	Quoted             = with1[string]("notice.quoted", "“{value}”")
	Nothing            = fixed("notice.nothing", "nothing")
	PartSummary        = fixed("notice.summary", "Summary")
	PartAddress        = fixed("notice.address", "Address")
	PartBody           = fixed("notice.body", "Body")
)

// Labelled puts a name, or a sentence that names something, before what is said of it.
func Labelled[Label value](label Label, text Message) Message { return labelled(valueOf(label), text) }
