// Package present turns an API's answer, or a message that needs no tool, into words.
// What it gives is bounded, and holds no private field, nor a credential that `show` does not name.
package present

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/redact"
)

const (
	defaultMaxItems = 20
	defaultMaxChars = 3000
)

// Projection is all that may be shown of an answer.
type Projection struct {
	// Data is the body without its private fields and credentials. Where `show` is declared, it is the projected items.
	Data any
	// Text is a readable list, record or table within the tool's bounds, never a JSON dump. It is empty for an empty body.
	Text string
	// Table means that Text needs a fixed-width font.
	Table bool
	// Cut tells the person what was left out, or is empty.
	Cut messages.Message
	// language is that of the few words in Text which are the bot's own.
	language *messages.Language
}

// Project applies the tool's projection to env.Body. more says that the API has further pages.
// It never fails: a projection that cannot be evaluated says so in Cut, and shows nothing that `show` would hide.
func Project(tool *catalog.Tool, env *expr.Env, more bool, in *messages.Language) Projection {
	if env.Body == nil {
		return Projection{}
	}
	declared := &tool.Response
	public := *env
	public.Body = redact.Without(env.Body, declared.Private)

	result := Projection{language: in}
	if len(declared.Show) == 0 {
		public.Body = redact.WithoutCredentials(public.Body, nil)
		result.Data = public.Body
	}
	subject, beside, err := findSubject(declared, &public)
	if err != nil {
		result.Cut = messages.AnswerNotShowable
		return result
	}
	if len(declared.Show) > 0 {
		subject = keep(redact.WithoutCredentials(subject, declared.Show), declared.Show)
		result.Data = subject
	}
	page := &page{language: in, show: declared.Show, maxItems: cmp.Or(declared.MaxItems, defaultMaxItems), room: cmp.Or(declared.MaxChars, defaultMaxChars)}
	page.write(subject, beside)
	if more {
		page.note(messages.MorePagesUnread)
	}
	result.Text, result.Table, result.Cut = strings.Join(page.lines, "\n"), page.table, messages.Sentences(page.notes...)
	return result
}

// Answer projects a call's answer, less the hidden fields and any echo of what its request masks.
func Answer(tool *catalog.Tool, values flow.Values, answer request.Result, hidden []string, in *messages.Language) Projection {
	env := values.Public()
	env.Body = values.WithoutEchoes(redact.Without(answer.Body, slices.Concat(tool.Sensitive, hidden)))
	return Project(tool, &env, answer.More, in)
}
