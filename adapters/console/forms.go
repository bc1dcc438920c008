package console

import (
	"context"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/assign"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

func (c *console) run(ctx context.Context, rest string) error {
	if rest == "" {
		return c.listTools(ctx)
	}
	tool, values, _ := strings.Cut(rest, " ")
	request := core.InvokeRequest{Caller: c.caller, Tool: tool}
	if values != "" {
		form, err := c.engine.StartForm(ctx, request)
		if err != nil || form.Form == nil {
			return c.show(ctx)(form, err)
		}
		if request.Typed, err = c.fill(ctx, form.Form, values); request.Typed == nil {
			return err
		}
	}
	return c.show(ctx)(c.engine.Invoke(ctx, request))
}

func (c *console) listTools(ctx context.Context) error {
	tools, err := c.engine.Tools(ctx, c.caller, "")
	if err != nil {
		return err
	}
	for _, tool := range tools {
		c.out.listed(tool.Name, tool.Title)
	}
	return c.advise(messages.ConsoleHowToRun)
}

func (c *console) edit(ctx context.Context, values string) error {
	form, err := c.engine.EditForm(ctx, c.naming(c.card.ID))
	if err != nil || form.Form == nil {
		return c.show(ctx)(form, err)
	}
	typed, err := c.fill(ctx, form.Form, values)
	if typed == nil {
		return err
	}
	return c.show(ctx)(c.engine.Edit(ctx, core.EditRequest{Caller: c.caller, Confirmation: c.card.ID, Typed: typed}))
}

// fill reads "field=value ...", or asks for a field that is named alone. It returns nil after saying what is wrong.
func (c *console) fill(ctx context.Context, form *core.Form, line string) (map[string]string, error) {
	line = strings.TrimSpace(line)
	if field, ok := assign.Field(form, line); ok {
		value, err := c.in.read(ctx, field.Title+": ", field.Sensitive)
		if err != nil {
			return nil, err
		}
		return map[string]string{field.Name: value}, nil
	}
	typed := assign.Read(form, line)
	if field, given := assign.Sensitive(form, typed); given {
		return nil, c.advise(messages.ConsoleSensitive(field.Title))
	}
	if typed == nil {
		for _, field := range form.Fields {
			c.out.indented(plain, "  "+field.Name+"=", field.Value)
		}
		return nil, c.advise(messages.ConsoleBadField)
	}
	return typed, nil
}

func (c *console) connect(ctx context.Context, name string) error {
	api, ok := c.personalAPI(name)
	if !ok {
		return nil
	}
	request := core.CredentialRequest{Caller: c.caller, API: api}
	if !c.engine.SignsIn(api) {
		var err error
		if request.Token, err = c.askHidden(ctx, messages.ConsoleAskToken(api)); err != nil {
			return err
		}
	}
	return c.show(ctx)(c.engine.Connect(ctx, request))
}

func (c *console) disconnect(ctx context.Context, name string) error {
	api, ok := c.personalAPI(name)
	if !ok {
		return nil
	}
	return c.show(ctx)(c.engine.Disconnect(ctx, core.CredentialRequest{Caller: c.caller, API: api}))
}

// personalAPI returns the API that is named, or the only one. Otherwise it says which there are.
func (c *console) personalAPI(name string) (string, bool) {
	switch apis := c.engine.PersonalAPIs(); {
	case len(apis) == 0:
		_ = c.advise(messages.ChatNoPersonalAPIs)
	case len(apis) == 1 && name == "":
		return apis[0], true
	case slices.Contains(apis, name):
		return name, true
	default:
		_ = c.advise(messages.ConsoleBadAPI(messages.Join(", ", messages.Texts(apis)...)))
	}
	return "", false
}
