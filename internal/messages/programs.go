package messages

// Why the HTTP API refused a request.
var (
	HTTPOff         = fixed("http.off", "The HTTP API is off, because BOT_HTTP_TOKEN is not set.")
	HTTPBadToken    = fixed("http.bad_token", "The bearer token is missing or wrong.")
	HTTPNoRoute     = fixed("http.no_route", "There is no such route.")
	HTTPBadMethod   = with1[Message]("http.bad_method", "This route takes {methods}.")
	HTTPUnavailable = fixed("http.unavailable", "The bot cannot take this call right now. Repeat it shortly, with the same request_id.")
)

// What is wrong with its body. A {field} comes with its quotation marks.
var (
	HTTPTooLarge         = with1[int]("http.too_large", "A body may have at most {count} MiB.")
	HTTPIncomplete       = fixed("http.incomplete", "The body did not arrive whole.")
	HTTPNotUTF8          = fixed("http.not_utf8", "The body must be encoded in UTF-8.")
	HTTPMalformed        = fixed("http.malformed", "The body must be one JSON object.")
	HTTPTrailingText     = fixed("http.trailing_text", "The body must be one JSON object, with nothing after it.")
	HTTPFieldTwice       = with1[string]("http.field_twice", "The field {field} is given twice.")
	HTTPFieldUnknown     = with1[string]("http.field_unknown", "This route has no field {field}.")
	HTTPFieldMisspelt    = with2[string, string]("http.field_misspelt", `This route has no field {field}; did you mean "{closest}"?`)
	HTTPFieldNotObject   = with1[string]("http.field_not_object", "The field {field} must be an object.")
	HTTPFieldNotBoolean  = with1[string]("http.field_not_boolean", "The field {field} must be true or false.")
	HTTPFieldNotString   = with1[string]("http.field_not_string", "The field {field} must be a string.")
	HTTPFieldNotStrings  = with1[string]("http.field_not_strings", "The field {field} must be a list of strings.")
	HTTPFieldNotPosition = with1[string]("http.field_not_position", "The field {field} must be a whole number, from 0.")
	HTTPFieldMissing     = with1[string]("http.field_missing", "The field {field} is missing or empty.")
	HTTPSelectWhat       = fixed("http.select_what", `Name what to pick, with either "option" or a list in "options".`)
	HTTPCancelWhat       = fixed("http.cancel_what", `Name what to cancel, with "session" or "confirmation".`)
)

// The text of a result for an agent. A {tool} is the one to call next.
var (
	MCPPending = with3[Message, string, string]("mcp.pending",
		"Waiting for approval by {approvers}: {summary}. Nothing has been sent, and you cannot approve it. Call {tool} to wait for the outcome.")
	MCPGatePending = with3[Message, string, string]("mcp.gate_pending",
		"Waiting for approval by {approvers}: {summary}. Do not go on yet, and you cannot approve it. Call {tool} to wait for the decision.")
	MCPExecuting  = with2[string, string]("mcp.executing", "Approved and being sent: {summary}. Call {tool} to wait for the outcome.")
	MCPState      = with2[string, string]("mcp.state", "{summary}: {state}.")
	MCPSelect     = with2[string, string]("mcp.select", "{title}. Nothing was done yet: call {tool} with this selection's id and one option.")
	MCPSelectMany = with2[string, string]("mcp.select_many", "{title}. Nothing was done yet: call {tool} with this selection's id and a list in options.")
	MCPSelectAll  = with2[string, int]("mcp.select_all", "The option {id} stands for all {count}.")
	MCPAllOptions = with1[int]("mcp.all_options", "All {count}")
	MCPEndsAt     = with1[string]("mcp.ends_at", "It is to end by itself at {time}.")
	MCPMissing    = with1[Message]("mcp.missing", "Nothing was done. Call the tool again, with these arguments too: {arguments}.")
	MCPSensitive  = fixed("mcp.sensitive", "This tool needs a sensitive value, which only a person can give, in their chat.")
)

// Why an agent's call was refused.
var (
	MCPBadToken       = fixed("mcp.bad_token", "Give an agent's token as a bearer token.")
	MCPBadBody        = with1[int]("mcp.bad_body", "The body must be complete, and at most {count} MiB.")
	MCPBadArguments   = fixed("mcp.bad_arguments", "The arguments must be a JSON object.")
	MCPBadSelect      = fixed("mcp.bad_select", "Give the selection's id, and one of these: an option as text, a list of options, or a search.")
	MCPBadPicks       = with1[string]("mcp.bad_picks", "{argument} must be an object that gives each lookup a record's id, or a list of ids.")
	MCPBadWithdraw    = fixed("mcp.bad_withdraw", "Give the confirmation's id as text.")
	MCPBadStatus      = fixed("mcp.bad_status", "Give the confirmation's id as text, and wait_seconds as a number.")
	MCPNoConfirmation = fixed("mcp.no_confirmation", "There is no such confirmation.")
	MCPUnavailable    = fixed("mcp.unavailable", "the bot is unavailable; try again shortly")
)
