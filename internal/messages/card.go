package messages

// The states of a confirmation, as a card in chat names them.
var (
	CardPending    = fixed("card.pending", "Waiting for approval")
	CardExecuting  = fixed("card.executing", "Approved, sending…")
	CardAccepted   = fixed("card.accepted", "Sent, waiting for the API to finish")
	CardSucceeded  = fixed("card.succeeded", "Done")
	CardFailed     = fixed("card.failed", "Failed")
	CardUnknown    = fixed("card.unknown", "Outcome unknown: it may have happened")
	CardRejected   = fixed("card.rejected", "Rejected")
	CardCancelled  = fixed("card.cancelled", "Withdrawn")
	CardExpired    = fixed("card.expired", "Expired")
	CardSuperseded = fixed("card.superseded", "Superseded")
)

// The lines of a card. {state} is one of the states above.
var (
	CardNotification = with2[Message, string]("card.notification", "{state}: {summary}")
	CardDestructive  = with1[string]("card.destructive", "Destructive: {title}")
	CardEndedBy      = with2[Message, string]("card.ended_by", "{state} by {name}")
	CardChangedBy    = with2[Message, string]("card.changed_by", "{state} · changed by {name}")
	CardStillNeeded  = with1[Message]("card.still_needed", "Still needed: {approvers}")
	CardThenNeeded   = with1[Message]("card.then_needed", "Then: {approvers}")
	CardBecause      = with2[string, Message]("card.because", "{approvers} ({why})")
	CardOverridden   = with2[string, string]("card.overridden", "Overridden by {name}: {reason}")
	CardAskedBy      = with1[string]("card.asked_by", "Asked by {name}")
	CardAskedByAgent = with2[string, string]("card.asked_by_agent", "Asked by {name} through the agent {agent}")
	CardVotesOn      = with1[string]("card.votes_on", "Approvers vote on {platform}")
	CardExpiresAt    = with1[Message]("card.expires_at", "Expires {time}")
	CardExpiredAt    = with1[Message]("card.expired_at", "Expired {time}")
	CardApprovedBy   = with1[Message]("card.approved_by", "Approved by {names}")
	CardShortened    = with1[Message]("card.shortened", "Shortened. Press {button} to read all of it.")
)

// The second question before a destructive tool is approved.
var (
	CardAreYouSure    = fixed("card.are_you_sure", "Are you sure?")
	CardIsDestructive = fixed("card.is_destructive", "This is destructive.")
)

// What the requester is told when a card cannot be posted.
var (
	CardUnposted = fixed("card.unposted",
		`I could not post the card for your request. It is still open: ask me for "pending" to see it.`)
	CardUnpostedForApprovers = fixed("card.unposted_for_approvers",
		`I could not post your request in its approvals channel. It is still open: its approvers can ask me for "pending" to see it.`)
)

// The list of a person's open cards.
var (
	InboxEmpty   = fixed("inbox.empty", "Nothing waits for you, and you have no open requests.")
	InboxWaiting = fixed("inbox.waiting", "Waiting for you")
	InboxAsked   = fixed("inbox.asked", "You asked for")
	InboxHeading = with2[Message, int]("inbox.heading", "{section} ({count})")
	InboxLine    = with1[string]("inbox.line", "• {summary}")
	InboxOpen    = fixed("inbox.open", "Open a request")
	InboxMore    = with1[int]("inbox.more", "{count} more will show here as these are decided.")
)
