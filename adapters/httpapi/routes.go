package httpapi

import (
	"context"
	"net/http"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/inboxcursor"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/picks"
	"github.com/countersign-bot/countersign/internal/visible"
)

// route is one engine call, and the fields of its body beside those taken everywhere.
type route struct {
	required, optional []string
	call               call
}

type call func(context.Context, *core.Engine, body) (answer, error)

func takes(required, optional string, call call) route {
	return route{strings.Fields(required), strings.Fields(optional), call}
}

func post(required, optional string, call call) map[string]route {
	return map[string]route{http.MethodPost: takes(required, optional, call)}
}

// routes are by path, and then by method.
var routes = map[string]map[string]route{
	"/v1/chat":    post("user session text", "", chat),
	"/v1/invoke":  post("user session tool", "args picks", invoke),
	"/v1/answer":  post("user session args", "", answerForm),
	"/v1/select":  post("user session selection", "option options", selectOption),
	"/v1/search":  post("user session selection", "query", search),
	"/v1/back":    post("user session", "", back),
	"/v1/cancel":  post("user", "confirmation", cancel),
	"/v1/confirm": post("user confirmation", "destructive override", confirm),
	"/v1/reject":  post("user confirmation", "reason", reject),
	"/v1/edit":    post("user confirmation args", "", edit),
	"/v1/settle":  post("user confirmation outcome", "step undo", settle),
	"/v1/retry":   post("user confirmation", "", retry),
	"/v1/undo":    post("user confirmation", "", undo),
	"/v1/reveal":  post("user confirmation", "", reveal),
	"/v1/tools":   post("user", "query", tools),
	"/v1/inbox":   post("user", "cursor", inbox),
	"/v1/credentials": {
		http.MethodPut:    takes("user api token", "", connect),
		http.MethodDelete: takes("user api", "token", disconnect),
	},
}

func chat(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Chat(ctx, core.ChatRequest{Caller: b.caller(), Text: b.text("text")}))
}

func invoke(ctx context.Context, e *core.Engine, b body) (answer, error) {
	picked, unfit, ok := picks.Read(b.object("picks"))
	if !ok {
		return *invalid(messages.PickIDUnfit(visible.Cut(unfit, maxNamedChars))), nil
	}
	return answered(e.Invoke(ctx, core.InvokeRequest{Caller: b.caller(), Tool: b.text("tool"), Args: b.object("args"), Picks: picked}))
}

func answerForm(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Answer(ctx, core.AnswerRequest{Caller: b.caller(), Args: b.object("args")}))
}

func selectOption(ctx context.Context, e *core.Engine, b body) (answer, error) {
	options, _ := asTexts(b["options"])
	if one := b.text("option"); (one == "") == (len(options) == 0) {
		return *invalid(messages.HTTPSelectWhat), nil
	} else if one != "" {
		options = []string{one}
	}
	return answered(e.SelectMany(ctx, core.SelectManyRequest{Caller: b.caller(), Selection: b.text("selection"), Options: options}))
}

func search(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Search(ctx, core.SearchRequest{Caller: b.caller(), Selection: b.text("selection"), Query: b.text("query")}))
}

func back(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Back(ctx, core.PromptRequest{Caller: b.caller()}))
}

func cancel(ctx context.Context, e *core.Engine, b body) (answer, error) {
	if b.text("session") == "" && b.text("confirmation") == "" {
		return *invalid(messages.HTTPCancelWhat), nil
	}
	return answered(e.Cancel(ctx, core.CancelRequest{Caller: b.caller(), Confirmation: b.text("confirmation")}))
}

func confirm(ctx context.Context, e *core.Engine, b body) (answer, error) {
	destructive, _ := b["destructive"].(bool)
	if reason, overrides := b["override"].(string); overrides {
		return answered(e.Override(ctx, core.OverrideRequest{Caller: b.caller(), Confirmation: b.text("confirmation"), Reason: reason, Destructive: destructive}))
	}
	return answered(e.Confirm(ctx, core.ConfirmRequest{Caller: b.caller(), Confirmation: b.text("confirmation"), Destructive: destructive}))
}

func reject(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Reject(ctx, core.RejectRequest{Caller: b.caller(), Confirmation: b.text("confirmation"), Reason: b.text("reason")}))
}

func edit(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Edit(ctx, core.EditRequest{Caller: b.caller(), Confirmation: b.text("confirmation"), Args: b.object("args")}))
}

func settle(ctx context.Context, e *core.Engine, b body) (answer, error) {
	request := core.SettleRequest{Caller: b.caller(), Confirmation: b.text("confirmation"), Outcome: core.State(b.text("outcome"))}
	if step, given := asPosition(b["step"]); given {
		request.Step = &step
	}
	if undo, given := b["undo"].(bool); given {
		request.Undo = &undo
	}
	return answered(e.Settle(ctx, request))
}

func undo(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Undo(ctx, core.ConfirmationRequest{Caller: b.caller(), Confirmation: b.text("confirmation")}))
}

func retry(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Retry(ctx, core.ConfirmationRequest{Caller: b.caller(), Confirmation: b.text("confirmation")}))
}

func reveal(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Reveal(ctx, core.ConfirmationRequest{Caller: b.caller(), Confirmation: b.text("confirmation")}))
}

func connect(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Connect(ctx, core.CredentialRequest{Caller: b.caller(), API: b.text("api"), Token: b.text("token")}))
}

func disconnect(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Disconnect(ctx, core.CredentialRequest{Caller: b.caller(), API: b.text("api")}))
}

func tools(ctx context.Context, e *core.Engine, b body) (answer, error) {
	found, err := e.Tools(ctx, b.caller(), b.text("query"))
	return answer{Result: core.Result{Status: core.StatusCompleted}, Tools: append([]core.Tool{}, found...)}, err
}

func inbox(ctx context.Context, e *core.Engine, b body) (answer, error) {
	if _, ok := inboxcursor.Parse(b.text("cursor")); !ok {
		return *invalid(messages.HTTPBadCursor), nil
	}
	found, err := e.InboxPage(ctx, core.InboxRequest{Caller: b.caller(), Cursor: b.text("cursor")})
	page := answer{Result: core.Result{Status: core.StatusCompleted}, Inbox: &found, More: found.Cursor != ""}
	if page.More {
		page.Text = messages.HTTPInboxGoesOn.String()
	}
	return page, err
}
