package mcp

import (
	"context"
	"encoding/json"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/alias"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/picks"
)

// The adapter's own tools have a hyphen, which no configured tool's name can.
const (
	statusTool   = "countersign-status"
	selectTool   = "countersign-select"
	withdrawTool = "countersign-withdraw"
)

const (
	// maxWait stays below the minute after which clients commonly give up on a call.
	maxWait   = 50 * time.Second
	pollEvery = 250 * time.Millisecond
)

const picksDescription = "Optional. The ids of the records to act on, where a read has given them to you. Without them you get options to pick from."

var (
	statusDefinition = &sdk.Tool{
		Name: statusTool, Title: "Outcome of a write", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
		Description: "Tells how a write that you asked for stands, and its result once it is done. It can wait for people to decide.",
		InputSchema: json.RawMessage(`{"type":"object","required":["confirmation"],"properties":{
			"confirmation":{"type":"string","description":"The id that the write's call returned."},
			"wait_seconds":{"type":"number","description":"How long to wait for an outcome, up to 50."}}}`),
	}
	selectDefinition = &sdk.Tool{
		Name: selectTool, Title: "Pick an option", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false)},
		Description: "Continues a call that answered with options, by naming one of them, or several where the selection has many, or by searching among them.",
		InputSchema: json.RawMessage(`{"type":"object","required":["selection"],"properties":{
			"selection":{"type":"string","description":"The id of the selection."},
			"option":{"type":"string","description":"The id or the label of one of its options."},
			"options":{"type":"array","items":{"type":"string"},"description":"Instead of one option: several, or only the id in the selection's all."},
			"search":{"type":"string","description":"Instead of an option: words that narrow the list."}}}`),
	}
	withdrawDefinition = &sdk.Tool{
		Name: withdrawTool, Title: "Withdraw a write", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false)},
		Description: "Withdraws a write that you asked for and that is still waiting for approval or for its time, or stops a plan between its steps.",
		InputSchema: json.RawMessage(`{"type":"object","required":["confirmation"],"properties":{"confirmation":{"type":"string"}}}`),
	}
)

// ownArgs are the arguments of the adapter's own tools.
type ownArgs struct {
	Confirmation string   `json:"confirmation"`
	WaitSeconds  float64  `json:"wait_seconds"`
	Selection    string   `json:"selection"`
	Option       string   `json:"option"`
	Options      []string `json:"options"`
	Search       string   `json:"search"`
}

func decodes(raw json.RawMessage, into any) bool { return json.Unmarshal(raw, into) == nil }

func failure(code core.Code, words messages.Message) core.Result {
	message := words.String()
	return core.Result{Status: core.StatusFailed, Text: message, Error: &core.Failure{Code: code, Message: message}}
}

func (a *agent) invoke(ctx context.Context, raw json.RawMessage) (core.Result, error) {
	var args jsonvalue.Object
	if len(raw) > 0 && !decodes(raw, &args) {
		return failure(core.CodeInvalidInput, messages.MCPBadArguments), nil
	}
	given, isObject := args[picksArgument].(map[string]any)
	picked, _, ok := picks.Read(given)
	if !ok || !isObject && args[picksArgument] != nil {
		return failure(core.CodeInvalidInput, messages.MCPBadPicks(picksArgument)), nil
	}
	delete(args, picksArgument)
	tool, _ := ctx.Value(toolKey{}).(*catalog.Tool)
	return a.engine.Invoke(ctx, core.InvokeRequest{Caller: a.caller, Tool: tool.Name, Args: alias.Restore(tool.Offered.ForModel(), args), Picks: picked})
}

func (a *agent) choose(ctx context.Context, raw json.RawMessage) (core.Result, error) {
	var args ownArgs
	if !decodes(raw, &args) || args.Selection == "" || args.Option != "" && len(args.Options) > 0 {
		return failure(core.CodeInvalidInput, messages.MCPBadSelect), nil
	}
	if args.Option != "" {
		args.Options = []string{args.Option}
	} else if len(args.Options) == 0 {
		return a.engine.Search(ctx, core.SearchRequest{Caller: a.caller, Selection: args.Selection, Query: args.Search})
	}
	menu, err := a.engine.Prompt(ctx, core.PromptRequest{Caller: a.caller, ID: args.Selection})
	if err != nil || menu.Selection == nil {
		return menu, err
	}
	byLabel := map[string][]string{}
	for _, option := range menu.Selection.Options {
		byLabel[option.Label] = append(byLabel[option.Label], option.ID)
	}
	for i, option := range args.Options {
		if named := byLabel[option]; len(named) == 1 {
			args.Options[i] = named[0]
		}
	}
	return a.engine.SelectMany(ctx, core.SelectManyRequest{Caller: a.caller, Selection: args.Selection, Options: args.Options})
}

func (a *agent) withdraw(ctx context.Context, raw json.RawMessage) (core.Result, error) {
	var args ownArgs
	if !decodes(raw, &args) || args.Confirmation == "" {
		return failure(core.CodeInvalidInput, messages.MCPBadWithdraw), nil
	}
	latest, _, err := a.latest(ctx, args.Confirmation)
	if err != nil || latest.Confirmation == nil {
		return latest, err
	}
	return a.engine.Cancel(ctx, core.CancelRequest{Caller: a.caller, Confirmation: latest.Confirmation.ID})
}

func (a *agent) status(ctx context.Context, raw json.RawMessage) (core.Result, error) {
	var args ownArgs
	if !decodes(raw, &args) {
		return failure(core.CodeInvalidInput, messages.MCPBadStatus), nil
	}
	clock := backend.Of(a.engine).Clock
	patience := clock.After(time.Duration(min(args.WaitSeconds, maxWait.Seconds()) * float64(time.Second)))
	for {
		latest, result, err := a.latest(ctx, args.Confirmation)
		if err != nil || latest.Confirmation == nil || !underWay(latest.Confirmation.State) {
			return result, err
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-patience:
			return result, nil
		case <-clock.After(pollEvery):
		}
	}
}

func underWay(state core.State) bool {
	return state == core.StatePending || state == core.StateExecuting || state == core.StateAccepted
}

// latest follows one of the agent's own confirmations through edits, rechecks and further tries.
// The outcome is the latest's, except that an unknown one stands until a further try succeeds.
func (a *agent) latest(ctx context.Context, id string) (latest, outcome core.Result, err error) {
	for {
		latest, err = a.engine.Confirmation(ctx, core.ConfirmationRequest{Caller: a.caller, Confirmation: id})
		card := latest.Confirmation
		if err != nil || card != nil && card.Agent != a.caller.User {
			latest = failure(core.CodeNotFound, messages.MCPNoConfirmation)
			return latest, latest, err
		}
		done := card != nil && card.State == core.StateSucceeded
		if done || outcome.Status != core.StatusUnknown {
			outcome = latest
		}
		if done || card == nil || card.Successor == "" {
			return latest, outcome, nil
		}
		id = card.Successor
	}
}
