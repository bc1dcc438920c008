package adapters

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
)

const (
	apiField   = "api"
	tokenField = "token"
	noTokens   = "No API here takes a personal token."
)

func (b *bridge) planCommand(ctx context.Context, j job, text string) (plan, error) {
	word, rest := firstWord(text)
	argument, more := firstWord(rest)
	switch {
	case word == "run" && more == "":
		return b.planRun(ctx, j, argument)
	case word == "cancel" && rest == "":
		return queued(j.calling(callCancel, ""))
	case word == "connect":
		return b.planConnect(ctx, j, argument, more != "")
	case word == "disconnect" && more == "":
		return b.planDisconnect(j, argument)
	case word == "ask":
		text = rest
	}
	return b.planMessage(ctx, j, text)
}

func (b *bridge) planRun(ctx context.Context, j job, tool string) (plan, error) {
	if tool == "" {
		return queued(j.calling(callHelp, ""))
	}
	result, err := b.engine.StartForm(ctx, core.InvokeRequest{Caller: b.caller(j.Event), Tool: tool})
	if err != nil || result.Form == nil {
		return refusal(j, result, err)
	}
	if j = j.calling(callInvoke, tool); len(result.Form.Fields) == 0 {
		return queued(j)
	}
	return b.openForm(ctx, j, *result.Form, "Continue")
}

// planConnect never repeats the words that it was given, since one may be a token.
func (b *bridge) planConnect(ctx context.Context, j job, word string, withToken bool) (plan, error) {
	apis := b.engine.PersonalAPIs()
	if len(apis) == 0 {
		return queued(j.saying(noTokens))
	}
	api := chosenAPI(apis, word)
	if j.Event.Kind == EventCommand && !withToken {
		next, err := b.openForm(ctx, j.calling(callConnect, api), connectForm(api, apis), "Connect")
		return next, cmp.Or(err, b.noteOffer(ctx, j.Event, api))
	}
	id, err := b.connectDraft(ctx, j.Event, api)
	text := "Give your token in this private form."
	if withToken {
		text = "I never take a token from a message. If you sent one, delete the message and revoke that token. " + text
	}
	return plan{job: j.saying(text).withFormButton("Connect", id, 0)}, err
}

// connectDraft stores the form behind a Connect button. It is the same form each time that an event is handled.
func (b *bridge) connectDraft(ctx context.Context, event Event, api string) (string, error) {
	id := digest("connect", event.ID)
	if err := b.noteOffer(ctx, event, api); err != nil {
		return "", err
	}
	return id, b.saveDraft(ctx, id, draft{
		Job: newJob(event).calling(callConnect, api), Form: connectForm(api, b.engine.PersonalAPIs()), Submit: "Connect",
	})
}

func connectForm(api string, apis []string) core.Form {
	form := core.Form{Title: "Connect " + api}
	if api == "" {
		form.Fields = []core.Field{{Name: apiField, Title: "API", Kind: core.FieldEnum, Required: true, Choices: apis, Wants: strings.Join(apis, " or ")}}
	}
	form.Fields = append(form.Fields, core.Field{
		Name: tokenField, Title: "Token", Kind: core.FieldText, Required: true, Sensitive: true,
		Description: "Your own token. It is stored encrypted and never shown.",
	})
	return form
}

func (b *bridge) planDisconnect(j job, word string) (plan, error) {
	apis := b.engine.PersonalAPIs()
	switch api := chosenAPI(apis, word); {
	case len(apis) == 0:
		return queued(j.saying(noTokens))
	case api == "":
		return queued(j.saying("Say which to disconnect: " + strings.Join(apis, ", ") + "."))
	default:
		return queued(j.calling(callDisconnect, api))
	}
}

// chosenAPI is the one that word names or, with no word, the only one. Otherwise it is empty.
func chosenAPI(apis []string, word string) string {
	if word == "" && len(apis) == 1 {
		return apis[0]
	}
	if at := slices.IndexFunc(apis, func(api string) bool { return strings.EqualFold(api, word) }); at >= 0 {
		return apis[at]
	}
	return ""
}

func (b *bridge) planSuggestions(ctx context.Context, event Event) (plan, error) {
	var options []core.Option
	switch word, typed := firstWord(strings.TrimSpace(event.Text)); word {
	case "run":
		tools, err := b.engine.Tools(ctx, b.caller(event), typed)
		if err != nil {
			return plan{}, err
		}
		for _, tool := range tools {
			options = append(options, core.Option{ID: tool.Name, Label: tool.Name + ": " + tool.Description})
		}
	case "connect", "disconnect":
		for _, api := range b.engine.PersonalAPIs() {
			if strings.Contains(strings.ToLower(api), strings.ToLower(typed)) {
				options = append(options, core.Option{ID: api, Label: api})
			}
		}
	}
	return plan{ack: Ack{Suggestions: b.layout.options(options)}}, nil
}

// commandHelp follows the engine's help, which knows nothing of slash commands.
func (b *bridge) commandHelp() core.Part {
	var lines []string
	for _, command := range Commands() {
		if command.Argument == apiField && len(b.engine.PersonalAPIs()) == 0 {
			continue
		}
		usage := strings.TrimSpace(b.traits.Command + " " + command.Name + " " + strings.ToUpper(command.Argument))
		lines = append(lines, usage+": "+command.Description)
	}
	return core.Part{Kind: core.PartText, Text: strings.Join(lines, "\n")}
}
