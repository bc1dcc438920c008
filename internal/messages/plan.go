package messages

// Blanks.
var (
	BlankNotScalar  = with2[string, Message]("blank.not_scalar", "{blank} must be one number or text, and is {kind}.")
	BlankUnanswered = with1[string]("blank.unanswered", "{blank} needs an answer that the API never gave.")
	BlankBendsPath  = with1[string]("blank.bends_path", "{blank} is empty or only dots, which would change the address.")
	BlankMisplaced  = fixed("blank.misplaced", "A blank stands where it cannot be filled.")
)

// Making a plan.
var (
	PlanTooLong     = with1[int]("plan.too_long", "That would take more than {count} requests, which is the most for one approval. Do it in parts.")
	PlanTooLarge    = with1[int]("plan.too_large", "Together, these requests are larger than {size} MiB. Do it in parts.")
	PlanEmpty       = fixed("plan.empty", "There is nothing to do: no step applies.")
	EachIsNoList    = with1[string]("plan.each_no_list", "What the step {step} repeats for is not a list.")
	StepIsScheduled = with1[string]("plan.step_scheduled", "{tool} would be sent at a time of its own, so it cannot be sent as part of this.")
	stepNumbered    = with2[int, Message]("plan.step", "Step {number}, {summary}")
	UndoOf          = with1[string]("plan.undo_of", "The undo, {summary}")
	StepsAdded      = with2[int, Message]("plan.steps_added", "{count} step is new: {steps}", "{count} steps are new: {steps}")
	StepsRemoved    = with2[int, Message]("plan.steps_removed", "{count} step is left out: {steps}", "{count} steps are left out: {steps}")
	MoreChanges     = with1[int]("plan.more_changes", "{count} more change is not listed.", "{count} more changes are not listed.")
	AndMore         = with1[int]("plan.and_more", "And {count} more.")
	PartUndo        = fixed("plan.part_undo", "The undo")
	PartOrder       = fixed("plan.part_order", "The order of the steps")
	StrandedNotice  = with1[Message]("plan.stranded", "These were done to something that has since been undone, and this card does not do them again: {steps}")
	RestNotice      = with1[int]("plan.rest", "{count} step stands from before, and is not repeated.", "{count} steps stand from before, and are not repeated.")
)

// A plan under way, and at its end.
var (
	PlanRunning     = fixed("plan.running", "Approved, and under way.")
	StepsDone       = with2[int, int]("plan.done", "{done} of {count} step done.", "{done} of {count} steps done.")
	StepsFailed     = with1[int]("plan.failed", "{count} failed.")
	StepsSkipped    = with1[int]("plan.skipped", "{count} not sent.")
	StepsUndone     = with1[int]("plan.undone", "{count} undone.")
	StepsUnknown    = with1[int]("plan.unknown", "{count} unknown.")
	PlanWithdrawn   = with1[string]("plan.withdrawn", "Withdrawn by {name}. What was done stands.")
	PlanRollingBack = fixed("plan.rolling_back", "Undoing what was done.")
	PlanAwaits      = fixed("plan.awaits", "The rest waits until that is settled.")
	PlanLeft        = with1[int]("plan.left", "{count} step is left to do. Try again makes a card for it.", "{count} steps are left to do. Try again makes a card for them.")
	PlanRestored    = fixed("plan.restored", "The bot's database was restored from a time when this was under way, so any unfinished step may have been sent.")
	PlanHeldByLimit = fixed("plan.held_by_limit", "Waiting for the bot's limit on API calls.")
	PlanHeldByAPI   = fixed("plan.held_by_api", "Waiting as long as the API asked.")
	StepReconfigure = fixed("plan.reconfigured", "Its configuration has changed since it was approved.")
	WhichStep       = fixed("plan.which_step", "Several steps wait to be settled, so say which: its position, from 0.")
	NoSuchStep      = fixed("plan.no_such_step", "There is no step at that position.")
	StepNotUnsure   = fixed("plan.step_not_unsure", "That step does not wait to be settled, so that did nothing.")
)

// Undo, and access that ends by itself.
var (
	AfterUnfit       = fixed("undo.after_unfit", "How long this lasts must be a length of time above zero, such as 30m, 2h or 1d.")
	UndoFor          = with1[string]("undo.notice", "This undoes: {summary}")
	TakesOver        = with1[string]("undo.takes_over", "An earlier grant of this ends {time}. The later of the two ends then holds.")
	EarlierUndoBusy  = fixed("undo.earlier_busy", "An earlier grant of this is being made or ended just now. Try again in a moment.")
	TakenOver        = fixed("undo.taken_over", "A later grant has taken this over, and ends it.")
	NothingToUndo    = fixed("undo.nothing", "There is nothing here to undo.")
	AlreadyUndone    = fixed("undo.already", "This has been undone already, or has a card for that.")
	CannotUndo       = fixed("undo.cannot", "It cannot be undone from here.")
	OnlyInvolvedUndo = with1[string]("undo.only_involved", "Only {name} or an approver of this request can undo it.")
	UndoTimerLost    = fixed("undo.timer_lost", "The bot's database was restored, so it may or may not have been sent.")
	UndoFailed       = with1[Message]("undo.failed", "NOT UNDONE: {summary}")
	UndoUnknown      = with1[Message]("undo.unknown", "MAY NOT BE UNDONE: {summary}")
	UndoUnjudged     = fixed("undo.unjudged", "The API answered, but the configuration no longer says how to tell from that whether it worked.")
	KeyMissing       = with2[string, string]("undo.key_missing", "NOT SENT: a step or an undo of {tool} ({id}) is due, so access may be outlasting its time. Its key is missing from BOT_CREDENTIAL_KEYS. Have an operator put the key back.")
	UndoKeepsTrying  = fixed("undo.keeps_trying", "I keep trying.")
	SettleToStop     = fixed("undo.settle_to_stop", "Put it right in the other system, and settle it on its card. I repeat this until then.")
	ToldUndone       = with1[string]("undo.told", "Ended: {summary}")
	EndsAt           = with1[Message]("undo.ends_at", "Ends {time}")
	EndsAfter        = with1[string]("undo.ends_after", "Ends by itself {length} after it is sent")
	HasEnded         = fixed("undo.has_ended", "It has ended.")
)

// Picking several records, and picking by id.
var (
	PickSome       = with2[string, int]("pick.some", "Pick the {noun}, up to {count}")
	PickFor        = with2[Message, Message]("pick.for", "{pick} ({step})")
	PickedMany     = with2[int, string]("pick.picked_many", "{count} picked: {labels}")
	HowToPickMany  = fixed("pick.how_many", `Type their numbers, as in "1, 3, 5-8".`)
	HowToPickAll   = with1[int]("pick.how_all", `Type "all" for all {count}.`)
	TooManyPicked  = with1[int]("pick.too_many", "Pick no more than {count}.")
	NoAllOfCutList = fixed("pick.no_all", "The list was cut short, so I cannot tell what all of them are. Search, or pick some.")
	PickNotListed  = with2[string, string]("pick.not_listed", "There is no {noun} with the id {id} among the options.")
	PickIDUnfit    = with1[string]("pick.id_unfit", "The pick for {lookup} must be a record's id or, where several may be picked, a list of them.")
	NoSuchMenu     = with2[string, string]("pick.no_such_menu", "{tool} has no lookup {lookup} that offers a menu.")
)

// StepNumbered names a step by its number, from 1.
func StepNumbered[Summary value](number int, summary Summary) Message {
	return stepNumbered(number, valueOf(summary))
}
