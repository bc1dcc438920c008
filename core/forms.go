package core

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/schema"
	"github.com/countersign-bot/countersign/internal/state"
)

// A question's form is filled up with optional fields to this size, which is one page on every platform.
const shortForm = 5

// Prompt returns a form or a menu again. It changes nothing and calls no model or API.
func (e *Engine) Prompt(ctx context.Context, r PromptRequest) (Result, error) {
	return e.look(ctx, "prompt", r.Caller, sessionQuery(r.Caller, r.ID), func(ctx context.Context, t *turn) (Result, error) {
		if err := t.enter(ctx, r.ID); err != nil {
			return Result{}, err
		}
		t.session.borrowed = true
		return t.prompt(ctx, t.session.task(r.ID))
	})
}

// StartForm returns every field of a tool in Result.Form, for a later [Engine.Invoke].
// It changes nothing and calls no model or API.
func (e *Engine) StartForm(ctx context.Context, r InvokeRequest) (Result, error) {
	return e.look(ctx, "start_form", r.Caller, state.Query{}, func(ctx context.Context, t *turn) (Result, error) {
		if err := t.admit(ctx, t.requester, false); err != nil {
			return Result{}, err
		}
		tool, err := t.startable(ctx, r.Tool)
		if err != nil {
			return Result{}, err
		}
		return Result{Status: StatusNeedsInput, Form: wholeForm(tool, nil)}, nil
	})
}

// CheckForm reads typed values for a tool, and fails with a sentence in Error.Fields
// for each that will not do. Blank ones pass. It changes nothing and calls no model or API.
func (e *Engine) CheckForm(ctx context.Context, r InvokeRequest) (Result, error) {
	return e.look(ctx, "check_form", r.Caller, state.Query{}, func(_ context.Context, t *turn) (Result, error) {
		tool := t.catalog.ToolByName[r.Tool]
		if tool == nil {
			return Result{}, refuse(CodeNotFound, "That tool is no longer configured.")
		}
		given, err := t.readValues(tool, r.Args, r.Typed)
		if err == nil && len(given.problems) > 0 {
			err = refuseValues(given.problems)
		}
		return Result{Status: StatusCompleted}, err
	})
}

// prompt shows what a task is waiting for, without changing it.
func (t *turn) prompt(ctx context.Context, k *task) (Result, error) {
	if k == nil {
		return Result{}, stalePrompt()
	}
	if k.Menu != nil {
		return menuResult(k), nil
	}
	tool, err := t.startable(ctx, k.Tool)
	if err != nil {
		return Result{}, err
	}
	return question(k, tool), nil
}

// ask parks a task until the person gives the fields. With problems, it is a refusal that asks too.
func (t *turn) ask(k *task, tool *catalog.Tool, ask flow.Ask) (Result, error) {
	var missing []string
	for _, name := range ask.Fields {
		if _, own := tool.Asked.Field(name); own && !slices.Contains(missing, name) {
			missing = append(missing, name)
		}
	}
	t.park(k, missing, nil)
	result := question(k, tool)
	if len(ask.Problems) > 0 {
		refused := refuseValues(ask.Problems).with(result)
		t.remember(model.Assistant, refused.Message)
		return Result{}, refused
	}
	t.remember(model.Assistant, result.Text)
	return result, nil
}

func question(k *task, tool *catalog.Tool) Result {
	form := wholeForm(tool, k.Args)
	form.ID = k.Prompt
	result := Result{Status: StatusNeedsInput, Form: form, Connect: k.Connect}
	var titles []string
	for _, name := range k.Missing {
		if i := slices.IndexFunc(form.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
			result.Missing, titles = append(result.Missing, form.Fields[i]), append(titles, form.Fields[i].Title)
		}
	}
	if len(result.Missing) == 0 {
		return result.saying(plain("%s is waiting. Change a value, say \"try again\", or say \"cancel\".", tool.Title))
	}
	fields := slices.Clone(result.Missing)
	for _, field := range form.Fields {
		if _, given := k.Args[field.Name]; !given && len(fields) < shortForm && !slices.Contains(k.Missing, field.Name) {
			fields = append(fields, field)
		}
	}
	form.Fields = fields
	return result.saying(plain("%s needs %s. %s", tool.Title, listed(titles, "and"), howToAnswer(result.Missing)))
}

// howToAnswer is about the first field, which is the one that a typed message answers.
func howToAnswer(missing []Field) string {
	field := missing[0]
	if field.Sensitive {
		return field.Title + " is sensitive, so give it in the form and not in a message."
	}
	how := "Type "
	if len(missing) > 1 {
		how = "For " + field.Title + ", type "
	}
	if field.Wants == "" || field.Wants == "text" {
		how += "it here"
	} else {
		how += field.Wants
	}
	if !field.Required {
		return how + ", or say \"skip\"."
	}
	return how + "."
}

func wholeForm(tool *catalog.Tool, args map[string]any) *Form {
	form := &Form{Tool: tool.Name, Title: tool.Title, Fields: []Field{}}
	args = tool.Asked.WithDefaults(args)
	for _, declared := range tool.Asked.Fields() {
		field := fieldOf(declared)
		field.Sensitive = slices.Contains(tool.Sensitive, field.Name)
		if value, given := args[field.Name]; given && field.Sensitive {
			field.Required = false // Left blank, it keeps the value that is not shown.
		} else if given {
			field.Value = tool.Asked.AsTyped(field.Name, value)
		}
		form.Fields = append(form.Fields, field)
	}
	return form
}

func fieldOf(f schema.Field) Field {
	return Field{
		Name: f.Name, Title: f.Title, Schema: f.Schema, Description: f.Description, Kind: FieldKind(f.Kind),
		Required: f.Required, Wants: f.Wants, Choices: f.Choices, MaxLength: f.MaxLength,
	}
}
