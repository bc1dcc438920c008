package messages

// Why a message or a press in chat was not taken.
var (
	ChatNoLongerWorks = fixed("chat.no_longer_works", "That no longer works. Please ask again.")
	ChatUnreadable    = fixed("chat.unreadable", "I could not read that message. Mention me by name, or reply with the mention on.")
	ChatTooLong       = fixed("chat.too_long", "That is too long for me to take. Please send something shorter.")
	ChatUnknownSender = fixed("chat.unknown_sender", "I could not check who you are, so I did nothing. Please tell whoever runs this bot.")
	ChatForwardAlone  = fixed("chat.forward_alone", "Forward it again with a few words about what I should do with it.")
	ChatMentionsOther = fixed("chat.mentions_other",
		"I did not take that as your answer, because it mentions someone else. If it was for me, mention me too, or use the form.")
)

// What went wrong after it was taken.
var (
	ChatEventFailed = fixed("chat.event_failed",
		"Something went wrong on my side and I could not finish that. Check what is pending before you ask again.")
	ChatReplyFailed     = fixed("chat.reply_failed", "I could not show you one of my answers. Check what is pending before you ask again.")
	ChatNoDirectMessage = fixed("chat.no_direct_message", "My answer is for you alone, and I could not send you a direct message.")
	ChatAskByCommand    = with1[string]("chat.ask_by_command", "With {command} ask, I can answer here in private.")
)

// The small print around an answer.
var (
	ChatWorking     = fixed("chat.working", "Working on it…")
	ChatFor         = with1[string]("chat.for", "For {name}")
	ChatShortened   = fixed("chat.shortened", "Shortened.")
	ChatRestTooLong = fixed("chat.rest_too_long", "The rest is too long to show here.")
	ChatAskedFor    = with2[string, Message]("chat.asked_for", "{title}: asked for {fields}.")
)

// How to type an answer, where a plain message would not be heard.
var (
	ChatTypeInReply     = fixed("chat.type_in_reply", "Reply to this message, or I will not see what you type.")
	ChatTypeInCommand   = with1[string]("chat.type_in_command", "Start with {command} ask, in the channel where you asked, or I will not see what you type.")
	ChatTypeWithMention = fixed("chat.type_with_mention", "Mention me, or I will not see what you type.")
)

// Hooks' events, gates, and cards that no person asked for.
var (
	ChatFromHook          = with1[string]("chat.from_hook", "From the hook {hook}")
	ChatEventNotification = with2[string, string]("chat.event_notification", "{hook}: {text}")
	ChatAskedByHook       = with1[string]("chat.asked_by_hook", "Asked by the hook {hook}")
	ChatAskedByProgram    = with1[string]("chat.asked_by_program", "Asked by the agent {agent}")
	ChatGate              = fixed("chat.gate", "This is a gate: the bot sends no request, and the approval lets whoever asked go on.")
	ChatGatePassed        = fixed("chat.gate_passed", "Approved")
)

// Values after a tool's name.
var (
	ChatRunFields    = with2[string, Message]("chat.run_fields", "I started nothing. After {tool}, write field=value with one of: {fields}.")
	ChatRunNoFields  = with1[string]("chat.run_no_fields", "I started nothing, because {tool} takes no values.")
	ChatRunSensitive = with1[string]("chat.run_sensitive", "I started nothing: {field} is sensitive, so I take it only from a form. Run the tool again without it.")
)

// Personal tokens.
var (
	ChatNoPersonalAPIs  = fixed("chat.no_personal_apis", "No API here takes a personal token.")
	ChatGiveToken       = fixed("chat.give_token", "Give your token in this private form.")
	ChatTokenInMessage  = fixed("chat.token_in_message", "I never take a token from a message. If you sent one, delete the message and revoke that token.")
	ChatConnectFailed   = fixed("chat.connect_failed", "I could not finish connecting. Please connect again.")
	ChatDisconnectWhich = with1[Message]("chat.disconnect_which", "Say which to disconnect: {apis}.")
)

// Menus.
var (
	MenuQuestion    = fixed("menu.question", "Pick one.")
	MenuPlaceholder = fixed("menu.placeholder", "Pick one")
	MenuUnnamed     = fixed("menu.unnamed", "(no name)")
	MenuSearched    = with1[string]("menu.searched", "Search: {query}.")
	MenuShowing     = with3[int, int, int]("menu.showing", "Showing {first} to {last} of {count}.")
	MenuPartial     = fixed("menu.partial", "The list was cut short, so there may be more than these.")
	MenuPicked      = with1[Message]("menu.picked", "Picked: {option}")
	MenuOptionGone  = fixed("menu.option_gone", "That is no longer on the menu.")
)

// Menus that take several.
var (
	MenuPlaceholderMany = fixed("menu.placeholder_many", "Pick one or more")
	MenuHowToTick       = fixed("menu.how_to_tick", `Pick them and press Continue, or type their numbers, as in "1, 3, 5-8".`)
	MenuTicksAreKept    = fixed("menu.ticks_are_kept", "Picks are kept from page to page, until you search.")
	MenuNothingTicked   = fixed("menu.nothing_ticked", "Pick at least one from the menu first.")
)

// What each word after the slash command does, in at most 100 characters.
var (
	CommandHelp       = fixed("command.help", "See what you can do here")
	CommandAsk        = fixed("command.ask", "Ask for something in your own words")
	CommandRun        = fixed("command.run", "Fill in a tool's form, or give field=value after its name")
	CommandPending    = fixed("command.pending", "See what waits for you and what you asked for")
	CommandCancel     = fixed("command.cancel", "Drop what you started here")
	CommandConnect    = fixed("command.connect", "Give your own token for an API, in private")
	CommandDisconnect = fixed("command.disconnect", "Delete your token for an API")
)
