package conversation

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// A question's form is filled up with optional fields to this size, which is one page on every platform.
const shortForm = 5

// Prompt shows what a task is waiting for, without changing it.
func (c *Conversation) Prompt(ctx context.Context, id string) (reply.Reply, error) {
	c.Session.ReadOnly = true
	k := c.Session.Task(id)
	if k == nil {
		return reply.Reply{}, promptOver()
	}
	if k.Menu != nil {
		return reply.OfMenu(k), nil
	}
	tool, err := c.startable(ctx, k)
	if err != nil {
		return reply.Reply{}, err
	}
	return question(k, tool), nil
}

// WholeForm asks for every field of a tool, starting from the given arguments.
func WholeForm(tool *catalog.Tool, args map[string]any) reply.Reply {
	form := &reply.Form{Tool: tool}
	args = tool.Asked.WithDefaults(args)
	for _, declared := range tool.Asked.Fields() {
		field := reply.Field{Field: declared, Sensitive: slices.Contains(tool.Sensitive, declared.Name)}
		if value, given := args[field.Name]; given && field.Sensitive {
			field.Required = false // Left blank, it keeps the value that is not shown.
		} else if given {
			field.Value = tool.Asked.AsTyped(field.Name, value)
		}
		form.Fields = append(form.Fields, field)
	}
	return reply.Reply{Status: reply.NeedsInput, Form: form}
}

// CheckForm refuses the values that will not do for a tool. Blank ones pass.
func CheckForm(t *turn.Turn, name string, args map[string]any, typed map[string]string) error {
	tool := t.Catalog.ToolByName[name]
	if tool == nil {
		return refusal.New(refusal.NotFound, messages.ToolRemoved)
	}
	given, err := readValues(t, tool, args, typed)
	if err == nil && len(given.problems) > 0 {
		return refusal.Values(given.problems)
	}
	return err
}

// ask saves a task until the person gives the fields. With problems, it is a refusal that asks too.
func (c *Conversation) ask(k *session.Task, tool *catalog.Tool, ask flow.Ask) (reply.Reply, error) {
	var missing []string
	for _, name := range ask.Fields {
		if _, own := tool.Asked.Field(name); own && !slices.Contains(missing, name) {
			missing = append(missing, name)
		}
	}
	c.Session.SaveTask(k, c.asker.Party, missing, nil, c.Random)
	asking := question(k, tool)
	if len(ask.Problems) > 0 {
		refused := refusal.Values(ask.Problems)
		c.said(refused.Message.String())
		return reply.Reply{}, reply.Beside(refused, asking)
	}
	c.said(asking.Parts[0].Message.String())
	return asking, nil
}

func question(k *session.Task, tool *catalog.Tool) reply.Reply {
	asking := WholeForm(tool, k.Shown())
	form := asking.Form
	form.ID, asking.Connect = k.Prompt, k.Connect
	var titles []messages.Message
	for _, name := range k.Missing {
		if i := slices.IndexFunc(form.Fields, func(f reply.Field) bool { return f.Name == name }); i >= 0 {
			asking.Missing, titles = append(asking.Missing, form.Fields[i]), append(titles, messages.Text(form.Fields[i].Title))
		}
	}
	if len(asking.Missing) == 0 {
		return asking.After(messages.ToolWaits(tool.Title))
	}
	fields := slices.Clone(asking.Missing)
	for _, field := range form.Fields {
		if _, given := k.Args[field.Name]; !given && len(fields) < shortForm && !slices.Contains(k.Missing, field.Name) {
			fields = append(fields, field)
		}
	}
	form.Fields = fields
	return asking.After(messages.Sentences(messages.ToolNeeds(tool.Title, messages.And(titles...)), howToAnswer(asking.Missing)))
}

// howToAnswer is about the first field, which is the one that a typed message answers.
func howToAnswer(missing []reply.Field) messages.Message {
	field, wants := missing[0], missing[0].Wants
	if field.AnyText {
		wants = messages.ItHere
	}
	switch alone := len(missing) == 1; {
	case field.Sensitive:
		return messages.SensitiveUseForm(field.Title)
	case alone && field.Required:
		return messages.TypeIt(wants)
	case alone:
		return messages.TypeItOrSkip(wants)
	case field.Required:
		return messages.TypeField(field.Title, wants)
	}
	return messages.TypeFieldOrSkip(field.Title, wants)
}
