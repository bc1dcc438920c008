package messages

// What the console's controls do. Their names are typed, and so are the same in every language.
var (
	ConsoleOverride   = fixed("console.override", "send it without its quorum, if your role may")
	ConsoleApprove    = fixed("console.approve", "approve the card last shown")
	ConsoleReject     = fixed("console.reject", "reject it")
	ConsoleEdit       = fixed("console.edit", "change it; a field alone is asked for")
	ConsoleWithdraw   = fixed("console.withdraw", "take back your own request")
	ConsoleReveal     = fixed("console.reveal", "show what it masks")
	ConsoleSettle     = fixed("console.settle", "say how an unknown outcome ended")
	ConsoleRetry      = fixed("console.retry", "make a new card for a write that failed")
	ConsoleList       = fixed("console.list", "list what waits for you, and what you asked for")
	ConsoleShow       = fixed("console.show", "show the card again, or one from /pending")
	ConsoleRun        = fixed("console.run", "start a tool by its name; alone, list them")
	ConsoleSearch     = fixed("console.search", "narrow the menu")
	ConsoleConnect    = fixed("console.connect", "give your own token for an API")
	ConsoleDisconnect = fixed("console.disconnect", "delete it")
	ConsoleAs         = fixed("console.as", "become someone else")
	ConsoleHelp       = fixed("console.help", "show this")
	ConsoleQuit       = fixed("console.quit", "leave")
)

// What follows a control's name.
var (
	ConsoleNeedsReason = fixed("console.needs_reason", "REASON")
	ConsoleTakesReason = fixed("console.takes_reason", "[reason]")
	ConsoleTakesValue  = fixed("console.takes_value", "field=value")
	ConsoleTakesValues = fixed("console.takes_values", "field=value ...")
	ConsoleTakesNumber = fixed("console.takes_number", "[number]")
	ConsoleTakesTool   = fixed("console.takes_tool", "TOOL [field=value ...]")
	ConsoleTakesWords  = fixed("console.takes_words", "WORDS")
	ConsoleTakesAPI    = fixed("console.takes_api", "[API]")
	ConsoleTakesName   = fixed("console.takes_name", "NAME")
)

// The headings of a card in the console.
var (
	ConsolePending     = fixed("console.pending", "Needs approval")
	ConsoleDestructive = fixed("console.destructive", "DESTRUCTIVE, needs approval")
	ConsoleExecuting   = fixed("console.executing", "Being sent")
	ConsoleAccepted    = fixed("console.accepted", "Accepted")
	ConsoleSucceeded   = fixed("console.succeeded", "Approved and sent")
	ConsoleFailed      = fixed("console.failed", "Failed")
	ConsoleUnknown     = fixed("console.unknown", "Outcome unknown")
	ConsoleRejected    = fixed("console.rejected", "Rejected, and not sent")
	ConsoleCancelled   = fixed("console.cancelled", "Withdrawn")
	ConsoleExpired     = fixed("console.expired", "Expired")
	ConsoleSuperseded  = fixed("console.superseded", "Replaced")
)

// The lines of a card, and of a list of cards.
var (
	ConsoleHeading       = with2[Message, string]("console.heading", "{state}: {title}")
	ConsoleAskedBy       = with1[string]("console.asked_by", "Asked by {name}.")
	ConsoleAskedByHook   = with1[string]("console.asked_by_hook", "Asked by the hook {hook}.")
	ConsoleApprovedBy    = with1[Message]("console.approved_by", "Approved by {names}.")
	ConsoleRejectedBy    = with1[string]("console.rejected_by", "Rejected by {name}.")
	ConsoleWaitingFor    = with2[Message, string]("console.waiting_for", "Waiting for {approvers}, until {time}.")
	ConsoleListedWaiting = with2[string, string]("console.listed_waiting", "{summary} ({state}, waits for you)")
	ConsoleListedAsked   = with2[string, string]("console.listed_asked", "{summary} ({state}, you asked)")
	ConsoleNothingOpen   = fixed("console.nothing_open", "Nothing is waiting for you, and nothing that you asked for is open.")
)

// What to type next.
var (
	ConsolePick          = fixed("console.pick", `Type a number or "cancel".`)
	ConsolePickOrBack    = fixed("console.pick_or_back", `Type a number, "back" or "cancel".`)
	ConsoleMoreOptions   = fixed("console.more_options", "There are more: /search WORDS finds them.")
	ConsoleHowToConnect  = with1[string]("console.how_to_connect", "Type /connect {api}")
	ConsoleHowToShow     = fixed("console.how_to_show", "/show NUMBER opens one.")
	ConsoleHowToRun      = fixed("console.how_to_run", "/run TOOL starts one.")
	ConsoleAskHidden     = with1[string]("console.ask_hidden", "{field} (hidden; leave empty to cancel):")
	ConsoleAskToken      = with1[string]("console.ask_token", "Your token for {api} (hidden):")
	ConsoleYouAreNow     = with1[string]("console.you_are_now", "You are now {identity}.")
	ConsoleOverrideAgain = fixed("console.override_again", "This is destructive and may be impossible to undo. Type the same once more to go ahead.")
	ConsoleApproveAgain  = fixed("console.approve_again", "This is destructive and may be impossible to undo. Type /approve once more to go ahead.")
)

// Why a line did nothing.
var (
	ConsoleLongLine      = with1[int]("console.long_line", "A line may have at most {count} KiB.")
	ConsoleUnavailable   = fixed("console.unavailable", "The bot cannot reach its store right now. Try again shortly.")
	ConsoleNoSuchControl = fixed("console.no_such_control", "There is no such control. /help lists them.")
	ConsoleMisspelt      = with1[string]("console.misspelt", `There is no such control; did you mean "{control}"?`)
	ConsoleNoCard        = fixed("console.no_card", "No card is on show. /pending lists those that are open.")
	ConsoleNoMenu        = fixed("console.no_menu", "No menu is open.")
	ConsoleBadName       = fixed("console.bad_name", "/as takes a name, or an identity such as slack:user:U01.")
	ConsoleBadNumber     = fixed("console.bad_number", "/show takes a number from the list of /pending.")
	ConsoleBadField      = fixed("console.bad_field", "Name one of these fields and its value, as field=value.")
	ConsoleBadAPI        = with1[Message]("console.bad_api", "Name only the API, one of: {apis}.")
	ConsoleApproveAlone  = fixed("console.approve_alone",
		"/approve takes nothing after it: it approves the card last shown. /show NUMBER shows another.")
	ConsoleSensitive = with1[string]("console.sensitive",
		"{field} is sensitive. Name the field alone, and I will ask for it without showing it.")
)

// Hooks' events.
var (
	ConsoleEvent        = fixed("console.event", "send a hook an event, which its channel gets too; with no JSON, show its messages")
	ConsolePress        = fixed("console.press", "press an event's button")
	ConsoleTakesEvent   = fixed("console.takes_event", "HOOK [JSON]")
	ConsoleNeedsNumber  = fixed("console.needs_number", "NUMBER")
	ConsoleNoHooks      = fixed("console.no_hooks", "This configuration has no hooks.")
	ConsoleBadHook      = with1[Message]("console.bad_hook", "Name one of these hooks, and then give its JSON on the same line: {hooks}.")
	ConsoleNoEvents     = fixed("console.no_events", "It has no message that you may see.")
	ConsoleEventAsks    = with1[string]("console.event_asks", "Taken. If it makes a card, /pending lists that for its approvers. If none can be made, /event {hook} says why.")
	ConsoleEventUnshown = fixed("console.event_unshown", "Taken, with no new message that you may see. A repeat, a withdrawal, a storm or the hook's when makes none.")
	ConsoleHookUnserved = with1[string]("console.hook_unserved", "Not sent: its cards go to {platform}, which no running bot serves. The playground and bot test can play it.")
	ConsoleBadOffer     = fixed("console.bad_offer", "/press takes the number of a button that /event has shown.")
	ConsoleYouAreNowIn  = with2[string, string]("console.you_are_now_in", "You are now {identity}, in {channel}.")
)
