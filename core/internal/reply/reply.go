// Package reply is the engine's answer to a person before it is put into words.
// Package core turns one into its exported Result, and adds nothing of its own but the actions.
package reply

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/hook"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

// Status is how a call ended. The values are those of core.Status.
type Status string

// The ways a call can end.
const (
	Completed         Status = "completed"
	Replied           Status = "replied"
	NeedsInput        Status = "needs_input"
	NeedsSelection    Status = "needs_selection"
	NeedsConfirmation Status = "needs_confirmation"
	Scheduled         Status = "scheduled"
	Executing         Status = "executing"
	Rejected          Status = "rejected"
	Cancelled         Status = "cancelled"
	Failed            Status = "failed"
	Unknown           Status = "unknown"
)

// Reply has the meaning of core.Result, field by field.
type Reply struct {
	Status  Status
	Parts   []Part
	Private bool
	Data    json.RawMessage
	Missing []Field
	Form    *Form
	Menu    *Menu
	Card    *approval.Record
	Event   *hook.Event
	// List is set beside a read's records, while the rest of them can be had.
	List *List
	File *File
	// AskAgain means that a destructive tool needs a second press.
	AskAgain bool
	Connect  string
	Failure  *refusal.Error
}

// List is a result that can be exported.
type List struct {
	// ID names it to Conversation.More and Conversation.Export.
	ID string
	// More means that it has a next page.
	More bool
}

// File is a download.
type File struct {
	Name, MediaType string
	Content         []byte
}

// Part is one paragraph. The kinds are those of core.PartKind.
type Part struct {
	Kind    string
	Message messages.Message
}

// Text is a paragraph in which nothing is markup.
func Text(message messages.Message) Part { return Part{"text", message} }

// Markdown is a model's words.
func Markdown(words string) Part { return Part{"markdown", messages.Text(words)} }

// Link is an address of the bot's own.
func Link(address string) Part { return Part{"link", messages.Text(address)} }

// Echo repeats the reply's card or menu, for where those cannot be shown.
func Echo(message messages.Message) Part { return Part{"echo", message} }

// Projected is an API's answer as it may be shown, and what was left out of it.
func Projected(projection present.Projection) []Part {
	shown := Text(messages.Text(projection.Text))
	if projection.Table {
		shown.Kind = "table"
	}
	return []Part{shown, Text(projection.Cut)}
}

// Form is the values that a tool takes from a person.
type Form struct {
	ID     string
	Tool   *catalog.Tool
	Fields []Field
}

// Field is one value of a form.
type Field struct {
	schema.Field
	Sensitive bool
	// Value is the current or default value, as it would be typed.
	Value string
}

// Menu is a list to pick from.
type Menu struct {
	ID, Title, Query   string
	Options            []Option
	Partial, CanGoBack bool
	Many               int
	All                string
	ExpiresAt          time.Time
}

// Option has the fields of core.Option.
type Option struct{ ID, Label string }

// Say is a reply of plain paragraphs.
func Say(status Status, paragraphs ...messages.Message) Reply {
	r := Reply{Status: status}
	for _, paragraph := range paragraphs {
		r.Parts = append(r.Parts, Text(paragraph))
	}
	return r
}

// After puts a paragraph before the reply's own.
func (r Reply) After(message messages.Message) Reply {
	r.Parts = append([]Part{Text(message)}, r.Parts...)
	return r
}

// Then adds parts after the reply's own.
func (r Reply) Then(parts ...Part) Reply {
	r.Parts = slices.Concat(r.Parts, parts)
	return r
}

// Privately is the reply for its caller's eyes only.
func (r Reply) Privately() Reply {
	r.Private = true
	return r
}

// Words are all of the reply's paragraphs.
func (r Reply) Words() messages.Message {
	lines := make([]messages.Message, len(r.Parts))
	for i, part := range r.Parts {
		lines[i] = part.Message
	}
	return messages.Lines(lines...)
}

// Silent reports whether the reply has no words.
func (r Reply) Silent() bool {
	return !slices.ContainsFunc(r.Parts, func(part Part) bool { return !part.Message.IsZero() })
}

// refusalWith is a refusal that comes with a card or a question.
type refusalWith struct {
	error
	beside Reply
}

func (r *refusalWith) Unwrap() error { return r.error }

// Beside has a refusal carry a reply's card, question or menu. Of the reply's own words, only a menu's are kept.
func Beside(refused error, beside Reply) error { return &refusalWith{refused, beside} }

// OfRefusal is the failed reply for an error that is a refusal.
func OfRefusal(err error) (Reply, bool) {
	refused, ok := refusal.As(err)
	if !ok {
		return Reply{}, false
	}
	var r Reply
	if with, ok := errors.AsType[*refusalWith](err); ok {
		r = with.beside
	}
	r.Status, r.Failure, r.Private = Failed, refused, true
	if r.Connect = cmp.Or(refused.Connect, r.Connect); r.Menu == nil {
		r.Parts = nil
	}
	return r.After(refused.Message), true
}
