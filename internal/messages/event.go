package messages

// Hooks.
var (
	NoSuchHook      = fixed("event.no_such_hook", "There is no such hook.")
	HookRemoved     = with1[string]("event.hook_removed", "The hook {hook} is no longer configured.")
	EventNotJSON    = fixed("event.not_json", "The body must be one JSON value in UTF-8.")
	EventTooLarge   = with1[int]("event.too_large", "The body is larger than {size} MiB.")
	EventsTooMany   = with1[int]("event.too_many", "The body holds more than {count} events.")
	HookTooBusy     = fixed("event.too_busy", "This hook has had too many requests.")
	EventNoList     = fixed("event.no_list", "It does not give a list.")
	EventNoKey      = fixed("event.no_key", "It is empty.")
	EventUnreadable = with3[string, string, Message]("event.unreadable", "The hook {hook} could not work out its “{key}” for an event. {problem}")
	EventSays       = with2[string, string]("event.says", "From the hook {hook}: “{text}”")
	EventUntitled   = with1[string]("event.untitled", "The hook {hook} had an event.")
	EventNotAsked   = with2[string, Message]("event.not_asked", "No card was made for {tool}. {reason}")
	EventNeedsPick  = fixed("event.needs_pick", "A record has to be picked, and the hook gives no pick.")
	EventsNotShown  = with2[int, string]("event.not_shown", "{count} more event of the hook {hook} came too fast to be shown.", "{count} more events of the hook {hook} came too fast to be shown.")
	EventOver       = fixed("event.over", "That event is over, or too old to act on.")
	EventWithdrawn  = fixed("event.withdrawn", "Withdrawn, because its event is over.")
	OfferElsewhere  = fixed("event.elsewhere", "That button works only in its hook's channel.")
	OfferTaken      = with1[string]("event.offer_taken", "{name} has already asked for that.")
	OfferTakenOnce  = fixed("event.offer_taken_once", "Someone has already asked for that.")
)

// GatePassed is a gate's outcome.
var GatePassed = fixed("gate.passed", "Approved.")
