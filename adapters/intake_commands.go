package adapters

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/adapters/internal/assign"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

func (in *intake) planCommand(ctx context.Context, j job, text string) (plan, error) {
	word, rest := firstWord(text)
	argument, more := firstWord(rest)
	switch {
	case word == "run" && (more == "" || assign.Starts(more)): // "run the nightly backup" is a message.
		return in.planRun(ctx, j, argument, more)
	case word == "cancel" && rest == "":
		return queued(j.calling(callCancel, ""))
	case word == "connect":
		return in.planConnect(ctx, j, argument, more != "")
	case word == "disconnect" && more == "":
		return in.planDisconnect(j, argument)
	case word == "ask":
		text = rest
	}
	return in.planMessage(ctx, j, text)
}

func (in *intake) planRun(ctx context.Context, j job, tool, values string) (plan, error) {
	if tool == "" {
		return queued(j.calling(callHelp, ""))
	}
	result, err := in.engine.StartForm(ctx, core.InvokeRequest{Caller: j.Event.caller(in.name), Tool: tool})
	if err != nil || result.Form == nil {
		return refusal(j, result, err)
	}
	switch j = j.calling(callInvoke, tool).about(result.Language); {
	case values != "":
		return planRunWith(j, result.Form, values)
	case len(result.Form.Fields) == 0:
		return queued(j)
	}
	return in.openForm(ctx, j, *result.Form, messages.ButtonContinue)
}

// planRunWith starts nothing unless it can place all the values. It never repeats them, since one may be secret.
func planRunWith(j job, form *core.Form, values string) (plan, error) {
	j.Typed = assign.Read(form, values)
	switch sensitive, given := assign.Sensitive(form, j.Typed); {
	case given:
		return immediate(j.saying(messages.ChatRunSensitive(sensitive.Title)))
	case j.Typed != nil:
		return queued(j)
	case len(form.Fields) == 0:
		return immediate(j.saying(messages.ChatRunNoFields(j.Target)))
	}
	var names []string
	for _, field := range form.Fields {
		names = append(names, field.Name)
	}
	return immediate(j.saying(messages.ChatRunFields(j.Target, commaList(names))))
}

// planConnect never repeats the words that it was given, since one may be a token.
func (in *intake) planConnect(ctx context.Context, j job, word string, withToken bool) (plan, error) {
	apis := in.engine.PersonalAPIs()
	if len(apis) == 0 {
		return queued(j.saying(messages.ChatNoPersonalAPIs))
	}
	api := chosenAPI(apis, word)
	words := messages.ChatGiveToken
	switch signsIn := in.engine.SignsIn(api); {
	case signsIn && !withToken:
		return queued(j.calling(callConnect, api))
	case signsIn:
		words = messages.SignInNeeded(api)
	case api == "" && !withToken && slices.ContainsFunc(apis, in.engine.SignsIn):
		return queued(j.saying(messages.SignInWhich(commaList(apis))))
	case j.Event.Kind == EventCommand && !withToken:
		next, err := in.openForm(ctx, j.calling(callConnect, api), in.layout.to(j).connectForm(api, apis), messages.ButtonConnect)
		return next, cmp.Or(err, in.notes.saveOffer(ctx, j.Event, api))
	}
	id, err := in.notes.saveConnectDraft(ctx, in.layout.to(j), j.Event, api, apis)
	if withToken {
		words = messages.Sentences(messages.ChatTokenInMessage, words)
	}
	return plan{job: j.saying(words).withFormButton(messages.ButtonConnect, id, 0)}, err
}

func (in *intake) planDisconnect(j job, word string) (plan, error) {
	apis := in.engine.PersonalAPIs()
	switch api := chosenAPI(apis, word); {
	case len(apis) == 0:
		return queued(j.saying(messages.ChatNoPersonalAPIs))
	case api == "":
		return queued(j.saying(messages.ChatDisconnectWhich(commaList(apis))))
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

func (in *intake) planSuggestions(ctx context.Context, event Event) (plan, error) {
	var options []core.Option
	switch word, typed := firstWord(strings.TrimSpace(event.Text)); word {
	case "run":
		if strings.Contains(typed, "=") { // Picking a suggestion would take the values away.
			break
		}
		tools, err := in.engine.Tools(ctx, event.caller(in.name), typed)
		if err != nil {
			return plan{}, err
		}
		for _, tool := range tools {
			options = append(options, core.Option{ID: tool.Name, Label: tool.Name + ": " + tool.Description})
		}
	case "connect", "disconnect":
		for _, api := range in.engine.PersonalAPIs() {
			if strings.Contains(strings.ToLower(api), strings.ToLower(typed)) {
				options = append(options, core.Option{ID: api, Label: api})
			}
		}
	}
	return plan{ack: Ack{Suggestions: in.layout.to(newJob(event)).options(options)}}, nil
}
