package messages

// Why a hook refused a request.
var (
	HTTPBadSignature   = fixed("http.bad_signature", "The signature is missing or wrong, or its timestamp is not within five minutes of now.")
	HTTPEventNotStored = fixed("http.event_not_stored", "The bot cannot store this event right now. Send it again shortly.")
)
