package core

import (
	"encoding/json"
	"time"
)

// Status is how a call ended.
type Status string

// The ways a call can end.
const (
	StatusCompleted         Status = "completed"
	StatusReplied           Status = "replied"
	StatusNeedsInput        Status = "needs_input"
	StatusNeedsSelection    Status = "needs_selection"
	StatusNeedsConfirmation Status = "needs_confirmation"
	// StatusScheduled is a write that is approved, and waits for its time.
	StatusScheduled Status = "scheduled"
	// StatusExecuting is a plan that is still under way. Read its confirmation to see it end.
	StatusExecuting Status = "executing"
	StatusRejected  Status = "rejected"
	StatusCancelled Status = "cancelled"
	StatusFailed    Status = "failed"
	StatusUnknown   Status = "unknown"
)

// Result is the answer to a call. What does not apply is left empty.
type Result struct {
	Status Status `json:"status"`
	// Text is for the person: all of Parts, as plain text.
	Text  string `json:"text,omitempty"`
	Parts []Part `json:"parts,omitempty"`
	// Language is that of the bot's sentences, such as "de". It is empty for English.
	Language string `json:"language,omitempty"`
	// Tool names the one that was run, or that the form, menu or card is for.
	Tool string `json:"tool,omitempty"`
	// Private means that only the caller may see this result.
	Private bool `json:"private,omitempty"`
	// Data is the API's result, redacted.
	Data json.RawMessage `json:"data,omitempty"`
	// List is set beside a read's records, for [Engine.More] and [Engine.Export].
	List *List `json:"list,omitempty"`
	File *File `json:"file,omitempty"`
	// Usage is set if the call used a model.
	Usage *Usage `json:"usage,omitempty"`
	// Missing are the fields that must still be answered. Form holds them too.
	Missing []Field `json:"missing,omitempty"`
	Form    *Form   `json:"form,omitempty"`
	// Selection is a menu. Beside a completed read, it is an offer that may be ignored.
	Selection    *Selection    `json:"selection,omitempty"`
	Confirmation *Confirmation `json:"confirmation,omitempty"`
	// Event is set on a hook's message, which answers no call.
	Event *Event `json:"event,omitempty"`
	// AskAgain means that the tool is destructive and nothing was recorded: ask
	// once more, then confirm with Destructive set.
	AskAgain bool `json:"ask_again,omitempty"`
	// Connect names an API for which the person must give their own token.
	Connect string `json:"connect,omitempty"`
	// ConnectURL is where the person signs in to that API, if it has a sign-in. It works once, for ten minutes.
	// Show it to nobody else.
	ConnectURL string `json:"connect_url,omitempty"`
	// Error is set when Status is [StatusFailed].
	Error *Failure `json:"error,omitempty"`
}

// List is a session's latest list of records.
type List struct {
	ID string `json:"id"`
	// More means that it has a next page.
	More bool `json:"more,omitempty"`
}

// File is a download, of at most 4 MiB.
type File struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Content   []byte `json:"content"`
}

// Usage is the tokens that a call's models read and wrote.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// PartKind says how to show a [Part]. Show an unknown kind as plain text.
type PartKind string

// The kinds of part.
const (
	// PartText is plain text: nothing in it is markup.
	PartText PartKind = "text"
	// PartMarkdown is a model's words, in CommonMark.
	PartMarkdown PartKind = "markdown"
	// PartTable is plain text whose columns line up in a fixed-width font.
	PartTable PartKind = "table"
	// PartEcho repeats the result's card or menu, for where those cannot be shown.
	PartEcho PartKind = "echo"
	// PartLink is an address of the bot's own, for the person to open.
	PartLink PartKind = "link"
)

// Part is one paragraph of a result.
type Part struct {
	Kind PartKind `json:"kind"`
	Text string   `json:"text"`
}

// Code classifies a [Failure].
type Code string

// The reasons for a failure. Later releases may add more.
const (
	CodeInvalidInput Code = "invalid_input"
	CodeForbidden    Code = "forbidden"
	CodeNotFound     Code = "not_found"
	CodeStale        Code = "stale"
	CodeRateLimited  Code = "rate_limited"
	CodeModelError   Code = "model_error"
	CodeAPIError     Code = "api_error"
	CodeUnavailable  Code = "unavailable"
	// CodeNotConnected means that the person's own token is missing or was refused.
	CodeNotConnected Code = "not_connected"
	// CodeTooLarge means that the input is past a stated limit.
	CodeTooLarge Code = "too_large"
)

// Failure is a refusal, in words for the person.
type Failure struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Fields maps each field at fault to its own sentence.
	Fields map[string]string `json:"fields,omitempty"`
	// Denied means that a `deny` rule refused it, with Message.
	Denied bool `json:"denied,omitempty"`
	// RetryAfter is how many seconds a rate limit still lasts, where that is known.
	RetryAfter int `json:"retry_after,omitempty"`
}

// Form is the set of values that a tool takes from a person.
type Form struct {
	// ID is what [AnswerRequest] names. A form for starting or editing has none.
	ID     string  `json:"id,omitempty"`
	Tool   string  `json:"tool"`
	Title  string  `json:"title"`
	Fields []Field `json:"fields"`
}

// FieldKind is the sort of control that suits a [Field]. Every kind can be
// answered as text, so show an unknown one as a text box.
type FieldKind string

// The kinds of field.
const (
	FieldText     FieldKind = "text"
	FieldNumber   FieldKind = "number"
	FieldInteger  FieldKind = "integer"
	FieldBoolean  FieldKind = "boolean"
	FieldEnum     FieldKind = "enum"
	FieldDate     FieldKind = "date"
	FieldDateTime FieldKind = "date-time"
	// FieldList is typed one item a line, or with commas.
	FieldList FieldKind = "list"
	FieldJSON FieldKind = "json"
)

// Field is one value of a form.
type Field struct {
	Name        string          `json:"name"`
	Title       string          `json:"title"`
	Schema      json.RawMessage `json:"schema"`
	Description string          `json:"description,omitempty"`
	Kind        FieldKind       `json:"kind"`
	Required    bool            `json:"required,omitempty"`
	// Wants says what it takes, as in "a number above 0".
	Wants string `json:"wants,omitempty"`
	// Choices are an enum's values, or those of a list's items.
	Choices   []string `json:"choices,omitempty"`
	MaxLength int      `json:"max_length,omitempty"`
	// Sensitive values are only taken in a form, and never shown back.
	Sensitive bool `json:"sensitive,omitempty"`
	// Value is the current or default value, as it would be typed.
	Value string `json:"value,omitempty"`
}

// Selection is a menu.
type Selection struct {
	ID string `json:"id"`
	// Title says what is being picked.
	Title string `json:"title"`
	// Options holds up to 1,000, so a platform may have to show them in pages.
	Options []Option `json:"options"`
	// Query is the search that narrowed it.
	Query string `json:"query,omitempty"`
	// Partial means that the list was cut short: there may be more options, which a search may find.
	Partial bool `json:"partial,omitempty"`
	// CanGoBack means that [Engine.Back] would offer an earlier pick again.
	CanGoBack bool      `json:"can_go_back,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
	// Many is how many options [Engine.SelectMany] may pick. It is zero for a menu that takes one.
	Many int `json:"many,omitempty"`
	// All is the id that picks every option. It is empty if there are too many, or the list was cut short.
	All string `json:"all,omitempty"`
}

// Option is one entry of a menu. Its ID is opaque and at most 16 ASCII characters.
type Option struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// Tool describes something that a caller may start.
type Tool struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// Effect is "read", "write", "destructive" or "gate".
	Effect string `json:"effect"`
	// Input is the schema that a model sees: no sensitive or lookup-owned field.
	Input json.RawMessage `json:"input"`
}
