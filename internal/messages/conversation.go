package messages

// Help.
var (
	IAm             = with1[string]("help.name", "I am {name}.")
	NothingToAskFor = fixed("help.nothing", "There is nothing that you can ask me for here.")
	YouCanAskFor    = fixed("help.tools", "You can ask me for these, in your own words:")
	ReadInHelp      = with1[string]("help.read", "• {tool}")
	WriteInHelp     = with1[string]("help.write", "• {tool} (needs approval)")
	MoreToolsInHelp = with1[int]("help.more", "…and {count} more, which a description of the task will find.")
)

// Asking for values.
var (
	ToolNeeds          = with2[string, Message]("ask.needs", "{tool} needs {fields}.")
	ToolWaits          = with1[string]("ask.waits", `{tool} is waiting. Change a value, say "try again", or say "cancel".`)
	StillWaiting       = with1[string]("ask.still_waiting", "{tool} is still waiting for your answer.")
	TypeIt             = with1[Message]("ask.type", "Type {what}.")
	TypeItOrSkip       = with1[Message]("ask.type_or_skip", `Type {what}, or say "skip".`)
	TypeField          = with2[string, Message]("ask.type_field", "For {field}, type {what}.")
	TypeFieldOrSkip    = with2[string, Message]("ask.type_field_or_skip", `For {field}, type {what}, or say "skip".`)
	ItHere             = fixed("ask.it_here", "your answer")
	SensitiveUseForm   = with1[string]("ask.sensitive", "{field} is sensitive, so give it in the form and not in a message.")
	SensitiveTyped     = with1[string]("ask.sensitive_typed", "{field} is sensitive, so I only take it in the form. If you typed it here, delete that message.")
	SensitiveByAgent   = with1[string]("ask.sensitive_by_agent", "{field} is sensitive, so only a person can give it, in a private form.")
	FieldIsLookedUp    = with1[string]("ask.looked_up", "{field} is looked up and picked from the API's own records, so leave it out.")
	NothingAsked       = fixed("ask.nothing_asked", "Nothing is waiting for an answer. Start the request again.")
	ToolRemoved        = fixed("ask.tool_removed", "That tool is no longer configured.")
	PromptOver         = fixed("ask.over", "That question was already answered, or has expired. Ask again if you still need it.")
	OnlyAskedAnswers   = with1[string]("ask.someone_else", "Only {name}, who was asked, can answer this.")
	AskedSomewhereElse = fixed("ask.somewhere_else", "That was asked in another conversation.")
)

// Picking from a menu.
var (
	PickThe            = with1[string]("pick.title", "Pick the {noun}")
	PickToGoOn         = with2[string, string]("pick.next", "{tool}: pick the {noun}")
	WhichTool          = fixed("pick.tool", "Which of these do you mean?")
	MoreOptions        = with1[int]("pick.more", "…and {count} more.")
	HowToPick          = fixed("pick.how", `Pick from the menu, type an option's number, or say "cancel".`)
	UsingPicks         = with1[Message]("pick.assumed", `Using {picks}. Say "back" to pick again.`)
	UsingOnly          = with2[string, string]("pick.only", "Using {label}, the only {noun}.")
	UsingUnnamed       = with1[string]("pick.assumed_private", "I picked the {noun} for you.")
	PickAnother        = with1[string]("pick.another", "{tool}: what you picked is gone. Pick another, and I will make a new card with the same values.")
	GiveAnother        = with2[Message, string]("pick.give_another", `To go on, type another value for {fields}, alone or as "{field}: …".`)
	NumberUnclear      = with3[string, string, string]("pick.number_unclear", `{number} could mean "{record}" or "{option}". Say "#{number}" for the first of these, or "option {number}" for the second.`)
	NumberNotOnMenu    = with1[string]("pick.number_unknown", "#{number} names no single option.")
	EarlierPickGone    = with1[string]("pick.gone", "The earlier pick is no longer listed: {label}.")
	SearchFoundNothing = fixed("pick.no_match", "Nothing matches that search.")
	NoPickToUndo       = fixed("pick.no_way_back", "There is no pick to go back to.")
	NotAMenu           = fixed("pick.not_a_menu", "The selection must be the id of a menu.")
	NotAMenuOfRecords  = fixed("pick.not_records", "The selection must be the id of a menu of records.")
	NotAnOption        = fixed("pick.not_an_option", "The option must be one of those on the menu.")
)

// Answers to a message.
var (
	NothingMatches       = fixed("reply.no_tool", "Nothing I can do matches that.")
	PendingCardWaits     = fixed("reply.card_waits", "The card is still waiting for its buttons.")
	HowToChangeCard      = with1[string]("reply.change_card", `To change the pending card, press Edit or type a line such as "{field}: …".`)
	CardSays             = fixed("reply.card_says", "This is what the pending card says:")
	HowToChangePick      = fixed("reply.change_pick", `To change a pick, name the one that you want instead, or say "back".`)
	YouAreWelcome        = fixed("reply.welcome", "You are welcome.")
	TokenAwaited         = with1[string]("reply.token_awaited", `I am waiting for your token for {api}, which I take only through Connect. If you typed it here, delete that message. To do without, say "cancel".`)
	TypingDecidesNothing = fixed("reply.typing_decides_nothing", "Typing decides nothing. Press Approve or Reject on the card.")
	DroppedUnfinished    = with1[string]("reply.dropped", "I dropped the unfinished request: {tool}.")
	OneThingAtATime      = with1[Message]("reply.skipped", "I do one thing at a time, so this was not done: {calls}.")
	SkippedPick          = fixed("reply.skipped_pick", "Pick an option")
	SkippedChange        = with1[string]("reply.skipped_change", "Change the request: {tool}")
	Cancelled            = fixed("reply.cancelled", "Cancelled.")
	CancelledTool        = with1[string]("reply.cancelled_tool", "Cancelled: {tool}.")
	NothingToCancel      = fixed("reply.nothing_to_cancel", "There is nothing in progress to cancel. To withdraw an earlier card, press Withdraw on it.")
	ModelFailed          = fixed("reply.model_failed", "The model gave no usable answer, so nothing was done.")
	ModelTryLater        = fixed("reply.model_try_later", "Try again shortly.")
	ModelCheckSettings   = fixed("reply.model_check_settings", "An administrator must check the model's settings and account.")
	ModelRephrase        = fixed("reply.model_rephrase", "Try saying it more briefly, or in other words.")
)

// What a host asks of a session.
var (
	PresentUnknown = fixed("call.present_unknown", "present must be raw, explained or both.")
	SessionCleared = fixed("session.cleared", "I have forgotten this conversation. Cards that are pending still wait.")
)
