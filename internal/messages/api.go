package messages

// Why a request cannot be made.
var (
	AddressTooLong   = fixed("request.address_too_long", "The request's address would be longer than the limit of 8 KiB.")
	BodyTooLarge     = fixed("request.body_too_large", "The request's body would be larger than the limit of 1 MiB.")
	ArgumentOf       = with1[string]("request.argument", "The value of {name}")
	HeaderNamed      = with1[string]("request.header", "The {name} header")
	HeaderNotOneLine = with1[Message]("request.header_not_one_line", "{subject} must be one line, without control characters.")
	HeaderTooLong    = with1[Message]("request.header_too_long", "{subject} must be shorter than 8 KiB.")
)

// Why a request was not sent.
var (
	CircuitOpen        = with1[string]("api.paused", "The {api} API keeps failing, so calls to it are paused and nothing was sent. Try again shortly.")
	APIRemoved         = fixed("api.removed", "The API is no longer configured.")
	StoppedUnsent      = fixed("api.stopped", "The request was stopped before it was sent.")
	AddressInvalid     = fixed("api.address_invalid", "The request's address is not valid.")
	AddressForeign     = fixed("api.address_foreign", "The request's address is not one of this API's.")
	AddressPrivate     = fixed("api.address_private", "The API's address is not public, which this bot does not allow.")
	SignInFailed       = fixed("api.sign_in_failed", "The bot could not sign in to the API.")
	CredentialUnusable = fixed("api.credential_unusable", "The API's credential is missing or is not one line of text.")
	APIUnreachable     = fixed("api.unreachable", "The API could not be reached.")
	APIUntrusted       = fixed("api.untrusted", "The API's certificate is not trusted.")
)

// What to mend after a failed TLS handshake.
var (
	MendHostName             = fixed("api.mend_host_name", "It is for another host, so check the address in the configuration.")
	MendExpiry               = fixed("api.mend_expiry", "It has expired or is not yet valid, so have it renewed, or check the bot's clock.")
	MendAuthority            = fixed("api.mend_authority", "If a private certificate authority issued it, set the API's ca_file.")
	APIWithoutTLS            = fixed("api.without_tls", "The API does not answer with TLS. Check the scheme and the port of its address.")
	ClientCertificateWanted  = fixed("api.client_certificate_wanted", "The API requires a client certificate. Set its client_cert_file and client_key_file.")
	ClientCertificateRefused = fixed("api.client_certificate_refused", "The API refused the bot's client certificate. Check that the one in client_cert_file has not expired, and that the API trusts its issuer.")
	HandshakeRefused         = fixed("api.handshake_refused", "The API refused the TLS handshake. Check whether it requires a client certificate (client_cert_file), and that it offers TLS 1.2 or later.")
)

// What went wrong with an answer. The first five are completed by APISilent or APISaid.
var (
	APIRefused       = fixed("api.refused", "The API refused the request")
	APIRefusedWith   = with1[string]("api.refused_with", "The API refused the request ({status})")
	APIFailedWith    = with1[string]("api.failed_with", "The API failed ({status})")
	APIRedirected    = with1[string]("api.redirected", "The API answered with a redirect, which is not followed ({status})")
	LooksRefused     = fixed("api.looks_refused", "Warning: the API's answer looks like a refusal, although its status says success")
	APISilent        = with1[Message]("api.without_words", "{what}.")
	APISaid          = with2[Message, string]("api.with_words", "{what}: {words}")
	APITimedOut      = fixed("api.timed_out", "The API did not answer in time.")
	APIHungUp        = fixed("api.hung_up", "The connection ended before the API answered.")
	AnswerUnclear    = fixed("api.answer_unclear", "The API's answer does not say whether the request worked.")
	AnswerMisshapen  = fixed("api.answer_misshapen", "The API's answer does not have the expected shape.")
	AnswerTooLarge   = with1[Message]("api.answer_too_large", "The API's answer is larger than the limit of {size}.")
	AnswerCutOff     = fixed("api.answer_cut_off", "The API's answer was cut off.")
	AnswerNotJSON    = fixed("api.answer_not_json", "The API's answer is not valid JSON.")
	StepsLookRefused = with1[string]("api.steps_look_refused", "Warning: an answer of the API looks like a refusal, at these steps: {numbers}.")
	AnswerNotText    = fixed("api.answer_not_text", "The API's answer is not valid text in its declared character set, or in UTF-8 if it declares none.")
	PageRefused      = with1[int]("api.page_refused", "The API refused page {number}. That may be the end of the list, or there may be more.")
	PageUnreadable   = with1[int]("api.page_unreadable", "Page {number} could not be read.")
	SizeInBytes      = with1[int]("api.bytes", "{count} byte", "{count} bytes")
)

// A result, and what was left out of it.
var (
	AnswerEmpty       = fixed("result.empty", "The API's answer is empty.")
	NoResults         = fixed("result.none", "No results.")
	NoFieldToShow     = fixed("result.no_field", "The answer has no field to show.")
	ResultsNotShown   = with1[int]("result.no_field_in_list", "The answer has {count} result, with no field to show.", "The answer has {count} results, with no field to show.")
	ShowingFields     = with2[int, int]("result.showing_fields", "Showing {shown} of {count} field.", "Showing {shown} of {count} fields.")
	ShowingResults    = with2[int, int]("result.showing_results", "Showing {shown} of {count} result.", "Showing {shown} of {count} results.")
	LongTextShortened = fixed("result.shortened", "Long text is shortened.")
	MorePagesUnread   = fixed("result.more_pages", "The API has more results, which were not read.")
	AnswerNotShowable = fixed("result.misshapen", "The answer cannot be shown, because it does not have the shape that this tool expects.")
	ResultItems       = with1[int]("result.items", "{count} item", "{count} items")
	ResultYes         = fixed("result.yes", "yes")
	ResultNo          = fixed("result.no", "no")
	ResultValue       = fixed("result.value", "Value")
)

// Lookups. A noun is a lookup's name from the configuration, such as "order".
var (
	LookupFailed     = with1[string]("lookup.failed", "I could not look up the {noun}.")
	ListUnreadable   = with1[string]("lookup.list_unreadable", "I could not read the list for the {noun}.")
	RecordUnusable   = with1[string]("lookup.unusable", "I could not use the {noun}.")
	LookupValueUnfit = fixed("lookup.value_unfit", "A lookup gave a value that does not fit.")
	NotWorkedOut     = fixed("lookup.not_worked_out", "A value could not be worked out.")
	RecordGone       = with1[string]("lookup.gone", "The {noun} is no longer listed.")
	NamedRecordGone  = with2[string, string]("lookup.named_gone", "The {noun} is no longer listed: {label}.")
	NoOptions        = with1[string]("lookup.no_options", "There is no {noun} to pick from.")
	NoMatch          = with1[string]("lookup.no_match", "No {noun} matches what you gave.")
	MayBeFurtherDown = fixed("lookup.further_down", "The list is longer than I may read, so it could be further down.")
	NotAList         = fixed("lookup.not_a_list", "The API's answer is not a list where one was expected.")
	RepeatedID       = fixed("lookup.repeated_id", "Two of its records have the same id, so a pick would be ambiguous.")
	RecordWithoutID  = fixed("lookup.no_id", "One of its records has no id.")
	NoName           = fixed("lookup.no_name", "(no name)")
)
