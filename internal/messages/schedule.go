package messages

// A write that is sent later.
var (
	SendAtIsNoTime     = fixed("schedule.no_time", "The time to send this at is not a date and a time with its zone.")
	TimeHasPassed      = fixed("schedule.past", "That time has passed. Give one in the future.")
	ApprovedForLater   = fixed("schedule.approved", "Approved.")
	WillBeSentOnTime   = fixed("schedule.told", "It will be sent at the time on its card.")
	NotSentYet         = with1[string]("schedule.not_yet", "Due, and not sent yet: {summary}")
	MCPScheduled       = with2[string, string]("mcp.scheduled", "{summary}: approved, and will be sent at {time}. Do not ask again.")
	MissedItsTime      = fixed("schedule.missed", "It could not be sent at its time, so nothing was sent.")
	ApproverLeftNotice = fixed("schedule.approver_left", "Someone who approved this is no longer an approver, so it was not sent at its time and needs approving again.")
	StaleScheduled     = fixed("stale.scheduled", "This request is already approved and waits for its time, so that did nothing.")
	PartTime           = fixed("notice.time", "The time of sending")
	CardScheduled      = fixed("card.scheduled", "Approved, and scheduled")
	CardSendAt         = with1[Message]("card.send_at", "To be sent {time}")
	ConsoleScheduled   = fixed("console.scheduled", "Scheduled")
)
