package conversation

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/schema"
)

// takeAnswer handles a message that plainly answers what the task is waiting for.
func (c *Conversation) takeAnswer(ctx context.Context, k *session.Task, text string) (answer reply.Reply, handled bool, err error) {
	tool := c.toolOf(k)
	var typed map[string]string
	if tool != nil && !k.Optional() {
		typed = namedValues(tool, text)
	}
	if k.Menu != nil && (typed == nil || isLabel(k, text)) {
		if answer, handled, err = c.pickTyped(ctx, k, text); handled {
			return answer, true, err
		}
	}
	switch {
	case tool == nil || typed != nil:
	case len(k.Missing) == 0:
		typed = c.newValue(k, tool, text, false)
	case !c.couldAnswer(k, text) && c.couldAnswer(k, c.withoutPlease(text)):
		typed = map[string]string{k.Missing[0]: c.withoutPlease(text)}
	case c.answers(ctx, tool, k.Missing[0], text):
		typed = map[string]string{k.Missing[0]: text}
	}
	if typed == nil {
		return reply.Reply{}, false, nil
	}
	if err := refuseSensitive(tool, typed); err != nil {
		return reply.Reply{}, true, reply.Beside(err, question(k, tool))
	}
	c.heard(text)
	answer, err = c.supplyTyped(ctx, k, tool, typed)
	return answer, true, err
}

func (c *Conversation) supplyTyped(ctx context.Context, k *session.Task, tool *catalog.Tool, typed map[string]string) (reply.Reply, error) {
	given, err := readValues(c.Turn, tool, nil, c.dereferenceAll(tool, typed))
	if err != nil {
		return reply.Reply{}, err
	}
	return c.supply(ctx, k.Copy(), tool, given)
}

// answers reports whether a message is meant as the value of the field that was asked for.
func (c *Conversation) answers(ctx context.Context, tool *catalog.Tool, name, text string) bool {
	field, _ := tool.Asked.Field(name)
	if slices.Contains(tool.Sensitive, name) {
		return true // It may be the secret, so it must not reach a model.
	}
	text = c.dereference(tool, name, text)
	_, problem := tool.Asked.ReadTyped(name, text, c.LocalNow())
	oneWord := !strings.ContainsFunc(text, unicode.IsSpace)
	if c.modelRoutes() {
		// A model can tell free text from a side question, and find a value in a sentence.
		return problem == nil && !field.FreeText && (oneWord || field.Kind != schema.KindList)
	}
	if oneWord {
		return true
	}
	if problem == nil {
		return !c.namesARead(ctx, text)
	}
	decision, err := c.Router.Route(ctx, route.Input{Message: text, Allowed: c.Access.Offers(ctx, c.asker)})
	return err != nil || decision.Kind != route.Call || decision.Tool == tool
}

// namesARead reports whether a message is, word for word, how a read is asked for. Anything less may well be the text that was wanted.
func (c *Conversation) namesARead(ctx context.Context, text string) bool {
	for _, best := range c.Router.Rank(text, c.Access.Offers(ctx, c.asker), 1) {
		phrases := append([]string{best.Tool.Title, best.Tool.Description}, best.Tool.Hints...)
		return best.Tool.Effect == catalog.Read && slices.ContainsFunc(phrases, func(phrase string) bool { return bareWords(phrase) == bareWords(text) })
	}
	return false
}

// namedValues reads a message whose every line is "field: value", by name or title. Otherwise it is nil.
func namedValues(tool *catalog.Tool, text string) map[string]string {
	typed := map[string]string{}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		cut := strings.IndexAny(line, ":=")
		if cut < 0 {
			return nil
		}
		fields, label := tool.Asked.Fields(), strings.TrimSpace(line[:cut])
		i := slices.IndexFunc(fields, func(f schema.Field) bool {
			return strings.EqualFold(f.Name, label) || strings.EqualFold(f.Title, label)
		})
		if i < 0 {
			return nil
		}
		typed[fields[i].Name] = strings.TrimSpace(line[cut+1:])
	}
	return typed
}
