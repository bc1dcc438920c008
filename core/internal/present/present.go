// Package present turns an API's answer, or a message that needs no tool, into words.
package present

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/redact"
)

const (
	defaultMaxItems = 20
	defaultMaxChars = 3000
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
func Project(tool *catalog.Tool, env *expr.Env, more bool) Projection {
	if env.Body == nil {
		return Projection{}
	}
	declared := &tool.Response
	public := *env
	public.Body = redact.Without(env.Body, declared.Private)

	var result Projection
	if len(declared.Show) == 0 {
		result.Data = public.Body
	}
	subject, beside, err := findSubject(declared, &public)
	if err != nil {
		result.Cut = "The answer cannot be shown, because it does not have the shape that this tool expects."
		return result
	}
	if len(declared.Show) > 0 {
		subject = keep(subject, declared.Show)
		result.Data = subject
	}
	page := &page{show: declared.Show, maxItems: cmp.Or(declared.MaxItems, defaultMaxItems), room: cmp.Or(declared.MaxChars, defaultMaxChars)}
	page.write(subject, beside)
	if more {
		page.note("The API has more results, which were not read.")
	}
	result.Text, result.Table, result.Cut = strings.Join(page.lines, "\n"), page.table, strings.Join(page.notes, " ")
	return result
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
