package core

// ChatRequest is a message in a person's own words.
type ChatRequest struct {
	Caller Caller
	Text   string
	// Forwarded is someone else's message that came with it. It can supply values, and is never a command.
	Forwarded string
	// References say what words of Text or Forwarded stand for. A field that takes one of those values gets it in their place.
	References []Reference
}

// Reference is a mention or a link in a message.
type Reference struct {
	// Text is how it reads in the message, as in "@dana".
	Text string `json:"text"`
	// ID is that of a person, a group or a channel, for a field whose pattern takes it.
	ID string `json:"id,omitempty"`
	// Email is for a field of the format email.
	Email string `json:"email,omitempty"`
	// URL is for a field of the format uri.
	URL string `json:"url,omitempty"`
}

// InvokeRequest starts a tool by its name.
type InvokeRequest struct {
	Caller Caller
	Tool   string
	// Args are JSON values. Use json.Number for digits that a float64 would lose.
	Args map[string]any
	// Typed are values as a person typed them into a form. A blank one is left out.
	Typed map[string]string
	// Picks maps a lookup's name to the id of the record to pick or, with `choose.many`, to several. Each must be among its options.
	Picks map[string][]string
}

// AnswerRequest supplies values to the operation in progress.
type AnswerRequest struct {
	Caller Caller
	// Form, if set, is the id of the form being answered. Only the person who was asked may answer it.
	Form string
	// Args and Typed are as in [InvokeRequest].
	Args  map[string]any
	Typed map[string]string
}

// SelectRequest picks from a menu. Only the person who was asked may.
type SelectRequest struct {
	Caller    Caller
	Selection string
	Option    string
}

// SelectManyRequest picks up to [Selection.Many] options of a menu or, with [Selection.All] among them, all.
type SelectManyRequest struct {
	Caller    Caller
	Selection string
	Options   []string
}

// SearchRequest narrows a menu, through the API where the lookup declares how.
type SearchRequest struct {
	Caller    Caller
	Selection string
	// Query is empty to list everything again.
	Query string
}

// PromptRequest names a form or a menu. With no ID it means whatever the
// caller's session is waiting for.
type PromptRequest struct {
	Caller Caller
	ID     string
}

// CancelRequest withdraws a confirmation, stops a plan between its steps, or drops the operation that asked a
// form or a menu. With neither, it drops the session's operation in progress or,
// if there is none, withdraws the session's latest confirmation, if that is still pending.
type CancelRequest struct {
	Caller       Caller
	Confirmation string
	// Prompt is the id of a form or a menu.
	Prompt string
}

// ConfirmRequest is a press of Approve.
type ConfirmRequest struct {
	Caller       Caller
	Confirmation string
	// Destructive must be true to approve a destructive tool.
	Destructive bool
}

// OverrideRequest is a press of Override.
type OverrideRequest struct {
	Caller       Caller
	Confirmation string
	// Reason is required.
	Reason string
	// Destructive must be true for a destructive tool.
	Destructive bool
}

// RejectRequest is a press of Reject.
type RejectRequest struct {
	Caller       Caller
	Confirmation string
	// Reason is optional.
	Reason string
}

// EditRequest changes a pending confirmation's arguments.
type EditRequest struct {
	Caller       Caller
	Confirmation string
	// Args merge into the arguments. Null removes an optional one that does not take null.
	Args map[string]any
	// Typed merge too. A blank one removes an optional argument, and leaves a sensitive one as it is.
	Typed map[string]string
}

// SettleRequest records what a person found out about an unknown outcome.
type SettleRequest struct {
	Caller       Caller
	Confirmation string
	// Outcome is [StateSucceeded] or [StateFailed].
	Outcome State
	// Step is the position, from 0, of a plan's step. It may be nil unless several are unsettled.
	Step *int
	// Undo says whether the write or its undo is meant. With nil it is whichever is unsettled, the write first.
	Undo *bool
}

// ConfirmationRequest names a confirmation, for calls that need nothing more.
type ConfirmationRequest struct {
	Caller       Caller
	Confirmation string
}

// CredentialRequest connects or disconnects a person's own token for an API.
type CredentialRequest struct {
	Caller Caller
	API    string
	// Token is ignored when disconnecting.
	Token string
}
