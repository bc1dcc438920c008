package route

import (
	"time"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Input is a message and all that may be known about it.
type Input struct {
	Message string
	// Allowed says which tools this caller may use. Nil admits all.
	Allowed func(*catalog.Tool) bool
	// Model is nil for lexical routing.
	Model model.Model
	// History is the redacted conversation so far, oldest first.
	History []model.Message
	// Recent are tools used lately, which stay candidates for messages such as "now close it".
	Recent []*catalog.Tool
	// Remembered are records picked lately, such as "repo: demo/site".
	Remembered []string
	// Pending is what the session waits for, or nil.
	Pending *Pending
	Now     time.Time
	// Zone is the person's. Nil is the assistant's.
	Zone *time.Location
}

// Pending is an unfinished request, as a model may know it.
type Pending struct {
	// Tool is nil for a menu of tools.
	Tool *catalog.Tool
	// Args hold no sensitive or lookup-owned value.
	Args map[string]any
	// Missing names the fields being asked for.
	Missing []string
	// Options are the menu on show, in order.
	Options []Option
	// Card means that it waits for approval.
	Card bool
}

// Option is a menu entry and its declared facts.
type Option struct {
	Label string
	Facts map[string]string
}

// Kind is what a message turned out to be.
type Kind int

// The kinds of decision.
const (
	// NoTool may come with Text.
	NoTool Kind = iota
	// Call starts Tool with Args.
	Call
	// Amend answers or corrects the pending request with Args.
	Amend
	// Choose picks Pending.Options[Option].
	Choose
	// Ambiguous is for the person to settle among Close. Only lexical routing gives it.
	Ambiguous
)

// Decision is a checked proposal.
type Decision struct {
	Kind Kind
	Tool *catalog.Tool
	// Args have passed Tool.Offered.CheckSupplied. Sensitive and lookup-owned ones were dropped.
	// With no model, they are what [Values] finds.
	Args map[string]any
	// Problems are sentences about values that were dropped: invalid even after a model's repair, or in doubt.
	Problems []messages.Message
	Option   int
	Close    []*catalog.Tool
	// Text is the model's own reply, in Markdown.
	Text string
	// Skipped holds the title of each further call that the model asked for.
	Skipped   []messages.Message
	Shortlist []Candidate
}
