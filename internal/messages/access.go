package messages

// Who is calling.
var (
	CallerMissing   = fixed("caller.missing", "The call must say which user makes it, and on which platform.")
	CallerUnfit     = with1[int]("caller.unfit", "Names and ids must be text of at most {bytes} bytes.")
	RequestIDReused = fixed("caller.request_id_reused", "That request id was already used for another call, so nothing was done. Give each call an id of its own.")
	UnknownAgent    = with1[string]("caller.unknown_agent", "The agent {name} is not in the configuration.")
)

// Who may ask.
var (
	OutsiderRefused    = fixed("access.outsider", "People from outside this workspace cannot use this bot.")
	ThisBot            = fixed("access.this_bot", "This bot")
	NotHere            = with1[Message]("access.not_here", "{what} cannot be used in this conversation.")
	OnlyForRoles       = with2[Message, Message]("access.only_for_roles", "{what} is only for people in {roles}.")
	RoleInDoubt        = with2[string, string]("access.role_in_doubt", "I could not check whether {name} is in {role}, so nothing was done. Try again shortly.")
	NoSuchTool         = fixed("access.no_tool", `There is no tool of that name. Say "help" to see what I can do.`)
	NoSuchToolForAgent = fixed("access.no_tool_for_agent", "There is no tool of that name. Give its name as in the configuration.")
)

// Requests that nobody could approve.
var (
	RuleInDoubt       = with2[string, Message]("rule.in_doubt", "An approval rule of {tool} could not be worked out, so the request is refused. {why}")
	NoAccountOn       = with2[string, string]("rule.no_account", "{name} has no account on {platform} under people, so nobody could approve this.")
	AccountsNotLinked = with1[string]("rule.accounts_not_linked", "This is approved on {platform}, so an administrator must first list your accounts under people in the configuration.")
	QuorumOutOfReach  = with3[Message, int, string]("rule.out_of_reach", "This needs {votes}, but only {count} could approve it on {platform}, so it is refused.")
)

// Limits.
var (
	TooManyMessages   = fixed("limit.messages", "You have sent too many messages this minute.")
	TooManyAPICalls   = fixed("limit.api_calls", "The bot has made too many API calls this minute.")
	TooManyModelCalls = fixed("limit.model_calls", "The bot has made too many model calls this minute.")
	TryAgainIn        = with1[int]("limit.try_again_in", "Try again in {count} second.", "Try again in {count} seconds.")
	TooManyOpenCards  = with1[int]("limit.open_cards",
		"You already have {count} request waiting for approval, which is the most allowed. Withdraw it first.",
		"You already have {count} requests waiting for approval, which is the most allowed. Withdraw one first.")
	MessageTooLong  = with1[int]("limit.message_size", "A message may have at most {count} characters.")
	ReasonTooLong   = with1[int]("limit.reason_size", "A reason may have at most {count} characters.")
	SearchTooLong   = with1[int]("limit.search_size", "A search may have at most {count} characters.")
	ArgsTooLarge    = with1[int]("limit.values_size", "The values may hold at most {size} KiB.")
	ContextTooLarge = with1[int]("limit.context_size", "The context may hold at most {size} KiB.")
	ArgsNotJSON     = fixed("limit.values_not_json", "The values must be JSON values.")
	ContextNotJSON  = fixed("limit.context_not_json", "The context must be JSON values.")
)

// Personal tokens.
var (
	Connected           = with1[string]("token.connected", "Connected to {api}.")
	Disconnected        = with1[string]("token.disconnected", "Disconnected from {api}. Your token is deleted.")
	TokenNeeded         = with1[string]("token.needed", "This needs your own token for {api}. Connect it in the private form, never in a message.")
	RequesterHasNoToken = with2[string, string]("token.needed_of_requester", "{name} must first connect their own token for {api}. Nothing was sent.")
	TokenRefused        = with1[string]("token.refused", "The {api} API refused the personal token. Connect it again.")
	TokenUnfit          = with1[int]("token.unfit", "The token must be one line of plain ASCII, at most {size} KiB long.")
	TokenInMessage      = fixed("token.in_message", "I never take a token from a message. If that was one, revoke it, and connect a new one in the private form.")
	AgentCannotConnect  = fixed("token.agent", "An agent cannot change a person's token.")
	NoSuchAPI           = fixed("token.no_api", "There is no API of that name.")
	NoPersonalTokens    = with1[string]("token.not_personal", "The {api} API does not take personal tokens.")
)
