// Package present turns an API's answer, or a message that needs no tool, into words.
package present

// SKELETON: the signatures are agreed; the bodies are to be written.

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// Projection is all that may be shown of an answer.
type Projection struct {
	// Data is the body without its private fields. Where `show` is declared, it is the projected items.
	Data any
	// Text is a readable list, record or table within the tool's bounds, never a JSON dump. It is empty for an empty body.
	Text string
	// Table means that Text needs a fixed-width font.
	Table bool
	// Cut tells the person what was left out, or is empty.
	Cut string
}

// Project applies the tool's projection to env.Body. more says that the API has further pages.
// It never fails: a projection that cannot be evaluated says so in Cut, and shows nothing that `show` would hide.
func Project(tool *catalog.Tool, env *expr.Env, more bool) Projection { panic("skeleton") }

// Conversation is what a model may know when it words an answer.
type Conversation struct {
	Assistant catalog.Assistant
	// History is redacted, oldest first, and does not hold Message.
	History []model.Message
	// Message may be empty, after a form.
	Message string
	Now     time.Time
}

// Explain words a result, in Markdown. The model is offered no tool.
func Explain(ctx context.Context, m model.Model, c Conversation, tool *catalog.Tool, result Projection) (string, error) {
	panic("skeleton")
}

// Reply answers a message that needs no tool, in Markdown. pending describes what waits, or is empty.
func Reply(ctx context.Context, m model.Model, c Conversation, allowed []*catalog.Tool, pending string) (string, error) {
	panic("skeleton")
}

// Help lists, in bounded plain text, what a person may ask for.
func Help(assistant catalog.Assistant, allowed []*catalog.Tool) string { panic("skeleton") }
