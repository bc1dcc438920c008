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
	about              string
	forAgents          bool
}

type call func(context.Context, *core.Engine, body) (answer, error)

func takes(required, optional string, call call, about string) route {
	return route{required: strings.Fields(required), optional: strings.Fields(optional), call: call, about: about}
}

func post(required, optional string, call call, about string) map[string]route {
	return map[string]route{http.MethodPost: takes(required, optional, call, about)}
}

func agentsPost(required, optional string, call call, about string) map[string]route {
	open := takes(required, optional, call, about)
	open.forAgents = true
	return map[string]route{http.MethodPost: open}
}

// routes are by path, and then by method.
var routes = map[string]map[string]route{
	"/v1/chat":    post("user session text", "", chat, "Handle a message"),
	"/v1/invoke":  agentsPost("user session tool", "args typed picks", invoke, "Start a tool"),
	"/v1/answer":  agentsPost("user session", "args typed", answerForm, "Give the missing values, in args or typed"),
	"/v1/select":  agentsPost("user session selection", "option options", selectOption, "Pick from a menu"),
	"/v1/search":  agentsPost("user session selection", "query", search, "Narrow a menu"),
	"/v1/back":    post("user session", "", back, "Offer the last menu again"),
	"/v1/more":    post("user session", "list", more, "Show the next page of a list"),
	"/v1/export":  post("user session", "list", export, "Give all of a list as a CSV file"),
	"/v1/clear":   post("user session", "", clearSession, "Forget a session's history, picks and unfinished requests"),
	"/v1/cancel":  agentsPost("user", "confirmation", cancel, "Drop a session's operation, or withdraw a confirmation"),
	"/v1/confirm": post("user confirmation", "destructive override", confirm, "Vote for a confirmation"),
	"/v1/reject":  post("user confirmation", "reason", reject, "Reject a confirmation"),
	"/v1/edit":    post("user confirmation args", "", edit, "Replace a confirmation with one that has other arguments"),
	"/v1/settle":  post("user confirmation outcome", "step undo", settle, "Say how an unknown outcome ended"),
	"/v1/retry":   post("user confirmation", "", retry, "Make a new confirmation for a failed or unknown write"),
	"/v1/undo":    post("user confirmation", "", undo, "Undo a write, or end a timed grant now"),
	"/v1/reveal":  post("user confirmation", "", reveal, "Show what a confirmation masks"),
	"/v1/tools":   post("user", "query", tools, "List what the user may start"),
	"/v1/inbox":   post("user", "cursor", inbox, "List the user's open confirmations"),
	"/v1/events":  post("user session", "", events, "List the messages of the hooks that post in a session"),
	"/v1/offer":   post("user session offer", "", offer, "Press an event's button"),
	"/v1/credentials": {
		http.MethodPut:    takes("user api", "token", connect, "Store the user's own token, or get a link to sign in"),
		http.MethodDelete: takes("user api", "token", disconnect, "Delete the user's own token"),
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
	return answered(e.Invoke(ctx, core.InvokeRequest{Caller: b.caller(), Tool: b.text("tool"), Args: b.object("args"), Typed: b.typed(), Picks: picked}))
}

func answerForm(ctx context.Context, e *core.Engine, b body) (answer, error) {
	if b.object("args") == nil && b.object("typed") == nil {
		return *invalid(messages.HTTPFieldMissing(`"args"`)), nil
	}
	return answered(e.Answer(ctx, core.AnswerRequest{Caller: b.caller(), Args: b.object("args"), Typed: b.typed()}))
}

func selectOption(ctx context.Context, e *core.Engine, b body) (answer, error) {
	options, _ := asTexts(b.given["options"])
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

func more(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.More(ctx, core.PromptRequest{Caller: b.caller(), ID: b.text("list")}))
}

func export(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Export(ctx, core.PromptRequest{Caller: b.caller(), ID: b.text("list")}))
}

func clearSession(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Clear(ctx, b.caller()))
}

func cancel(ctx context.Context, e *core.Engine, b body) (answer, error) {
	if b.text("session") == "" && b.text("confirmation") == "" {
		return *invalid(messages.HTTPCancelWhat), nil
	}
	// The refusal of a withdrawal would show the card.
	if id := b.text("confirmation"); id != "" && b.agent != "" {
		if own, err := e.Await(ctx, core.AwaitRequest{Caller: b.caller(), Confirmation: id}); own.Confirmation == nil {
			return answered(own, err)
		}
	}
	return answered(e.Cancel(ctx, core.CancelRequest{Caller: b.caller(), Confirmation: b.text("confirmation")}))
}

func confirm(ctx context.Context, e *core.Engine, b body) (answer, error) {
	destructive, _ := b.given["destructive"].(bool)
	if reason, overrides := b.given["override"].(string); overrides {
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
	if step, given := asPosition(b.given["step"]); given {
		request.Step = &step
	}
	if undo, given := b.given["undo"].(bool); given {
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
	if b.text("token") == "" && !e.SignsIn(b.text("api")) {
		return *invalid(messages.HTTPFieldMissing(`"token"`)), nil
	}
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

func events(ctx context.Context, e *core.Engine, b body) (answer, error) {
	found, err := e.Events(ctx, b.caller())
	return answer{Result: core.Result{Status: core.StatusCompleted}, Events: found}, err
}

func offer(ctx context.Context, e *core.Engine, b body) (answer, error) {
	return answered(e.Offer(ctx, core.OfferRequest{Caller: b.caller(), Offer: b.text("offer")}))
}
