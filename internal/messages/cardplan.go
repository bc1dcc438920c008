package messages

// How a card sums a plan up.
var (
	CardRequests      = with1[int]("card.requests", "{count} request.", "{count} requests, sent in order.")
	CardFailureStops  = fixed("card.failure_stops", "If one fails, the rest are not sent.")
	CardFailureGoesOn = fixed("card.failure_goes_on", "If one fails, those that do not need it are still sent.")
	CardFailureUndoes = fixed("card.failure_undoes", "If one fails, the rest are not sent, and the finished ones that have an undo are undone.")
	CardStepsThatEnd  = with1[int]("card.steps_that_end", "{count} ends by itself.", "{count} end by themselves.")
	CardPlanRunning   = fixed("card.plan_running", "Approved, and under way")
	CardMoreSteps     = with1[int]("card.more_steps", "{count} more step is not listed.", "{count} more steps are not listed.")
	CardMoreWentWrong = with1[int]("card.more_went_wrong", "{count} of those went wrong.")
)

// The states of a step.
var (
	CardStepWaiting   = fixed("card.step_waiting", "Waiting")
	CardStepExecuting = fixed("card.step_executing", "Sending…")
	CardStepAccepted  = fixed("card.step_accepted", "Sent, not finished")
	CardStepSucceeded = fixed("card.step_succeeded", "Done")
	CardStepFailed    = fixed("card.step_failed", "Failed")
	CardStepUnknown   = fixed("card.step_unknown", "Unknown")
	CardStepSkipped   = fixed("card.step_skipped", "Not sent")
	CardStepUndone    = fixed("card.step_undone", "Undone")
)

// An undo that is sent by itself, and where it stands.
var (
	CardItsUndo       = fixed("card.its_undo", "Its undo:")
	CardUndoOnFailure = fixed("card.undo_on_failure", "Sent only if a step fails")
	CardEndsAfter     = with1[string]("card.ends_after", "Ends {length} after it is sent")
	CardEndOverdue    = with1[Message]("card.end_overdue", "Should have ended {time}")
	CardEndedAt       = with1[Message]("card.ended_at", "Ended {time}")
	CardFirstEndsAt   = with1[Message]("card.first_ends_at", "The first of what it grants ends {time}")
	CardUndoSending   = fixed("card.undo_sending", "Being undone…")
	CardUndoSent      = fixed("card.undo_sent", "The undo is done")
	CardUndoUnsent    = fixed("card.undo_unsent", "The undo was not sent")
	CardUndoFailed    = fixed("card.undo_failed", "Not undone")
	CardUndoUnknown   = fixed("card.undo_unknown", "May not be undone")
)

// A card that undoes another, that is undone, or that has an alarm.
var (
	CardUndoes    = with1[string]("card.undoes", "Undo: {title}")
	CardUndone    = fixed("card.undone", "Done, and since undone")
	CardUndoAsked = fixed("card.undo_asked", "Its undo has a card of its own.")
	CardAlarmed   = with1[Message]("card.alarmed", "Needs attention · {state}")
)

// The further sections of the list of a person's open cards.
var (
	InboxAlarms    = fixed("inbox.alarms", "Needs attention")
	InboxGranted   = fixed("inbox.granted", "Granted now")
	InboxScheduled = fixed("inbox.scheduled", "Scheduled")
)

// Plans, undos and menus of many records in the console.
var (
	ConsoleUndo            = fixed("console.undo", "reverse a finished write, or end its access now")
	ConsolePickSeveral     = fixed("console.pick_several", `Several go as in "1, 3, 5-8".`)
	ConsolePickAll         = with1[int]("console.pick_all", `"all" picks the {count} that matches.`, `"all" picks the {count} that match.`)
	ConsoleSettlesStep     = with1[int]("console.settles_step", "(settles step {number})")
	ConsoleSettlesStepUndo = with1[int]("console.settles_step_undo", "(settles the undo of step {number})")
	ConsoleSettlesUndo     = fixed("console.settles_undo", "(settles the undo)")
)
