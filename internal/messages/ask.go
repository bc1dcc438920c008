package messages

// What `bot ask` says.
var (
	AskWaiting     = with3[Message, string, string]("ask.waiting", "Waiting for {approvers} to approve: {summary} (confirmation {id}).")
	AskApprovedBy  = with1[Message]("ask.approved_by", "Approved by {approvers}.")
	AskRejectedBy  = with1[string]("ask.rejected_by", "Rejected by {name}.")
	AskScheduled   = with1[string]("ask.scheduled", "It will be sent at {time}.")
	AskUnderWay    = fixed("ask.under_way", "It is under way.")
	AskReplaced    = fixed("ask.replaced", "The request has changed, and a new card has taken its place.")
	AskWaitOver    = fixed("ask.wait_over", "The wait is over, so the request was withdrawn.")
	AskNeedsPick   = fixed("ask.needs_pick", "Nothing was asked. Name the record with --pick LOOKUP=ID.")
	AskNeedsValues = with1[Message]("ask.needs_values", "Nothing was asked, because values are missing: give {values}")

	AskTryingAgain       = with1[string]("ask.trying_again", "The bot cannot take the call, which will be tried again: {problem}")
	AskNotMade           = with1[string]("ask.not_made", "The request was not made: {problem}")
	AskInDoubt           = with1[string]("ask.in_doubt", "Gave up on the request. If a card has appeared for it, reject that: {problem}")
	AskLost              = with2[string, string]("ask.lost", "The confirmation {id} was not withdrawn, and its outcome is not known: {problem}")
	AskWithdrawalRefused = fixed("ask.withdrawal_refused", "The bot refused the withdrawal.")
)
