package messages

// Why a hook refused a request.
var (
	HTTPBadSignature   = fixed("http.bad_signature", "The signature is missing or wrong, or its timestamp is not within five minutes of now.")
	HTTPEventNotStored = fixed("http.event_not_stored", "The bot cannot store this event right now. Send it again shortly.")
)

// Why the HTTP API refused an agent, a wait or typed values. A {field} comes with its quotation marks.
var (
	HTTPNotForAgents      = fixed("http.not_for_agents", "An agent's token can only invoke, answer, select, search, cancel and read its own confirmations.")
	HTTPFieldNotForAgents = with1[string]("http.field_not_for_agents", "An agent cannot give {field}: its token says who it is.")
	HTTPFieldNotTyped     = with1[string]("http.field_not_typed", "The field {field} must be an object whose values are strings.")
	HTTPBadWait           = fixed("http.bad_wait", "The wait must be a duration, as in 30s.")
	NotTheAgentsOwn       = fixed("http.not_the_agents_own", "An agent can only use the confirmations that it asked for.")
)
