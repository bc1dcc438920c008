package core

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/conversation"
	"github.com/countersign-bot/countersign/core/internal/limit"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/state"
)

// Help says what the caller may do.
func (e *Engine) Help(ctx context.Context, caller Caller) (Result, error) {
	return e.run(ctx, callOf("help", caller), state.Query{}, func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		if err := t.Access.MayUseBot(ctx, t.Caller, access.Cached); err != nil {
			return reply.Reply{}, err
		}
		return conversation.Help(ctx, t.Turn, t.Caller), nil
	})
}

// Tools lists what the caller may start where they are, in the configuration's
// order. With a query it lists those whose name or title holds it, and then the
// nearest in meaning. It changes nothing and calls no model or API.
func (e *Engine) Tools(ctx context.Context, caller Caller, query string) ([]Tool, error) {
	tools := []Tool{}
	_, err := e.runWithoutReceipt(ctx, "tools", caller, state.Query{}, func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		if err := t.Access.MayUseBot(ctx, t.Caller, access.Cached); err != nil {
			return reply.Reply{}, err
		}
		for _, tool := range conversation.FindTools(ctx, t.Turn, query) {
			tools = append(tools, Tool{tool.Name, tool.Title, tool.Description, string(tool.WorstEffect()), tool.Offered.ForModel()})
		}
		return reply.Reply{Status: reply.Completed}, nil
	})
	return tools, err
}

// StartForm returns every field of a tool in Result.Form, for a later [Engine.Invoke].
// It changes nothing and calls no model or API.
func (e *Engine) StartForm(ctx context.Context, r InvokeRequest) (Result, error) {
	return e.runWithoutReceipt(ctx, "start_form", r.Caller, state.Query{}, func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		if err := t.Access.MayUseBot(ctx, t.Caller, access.Cached); err != nil {
			return reply.Reply{}, err
		}
		tool, err := t.Access.Startable(ctx, t.Caller, r.Tool)
		if err != nil {
			return reply.Reply{}, err
		}
		return conversation.WholeForm(tool, nil), nil
	})
}

// CheckForm reads typed values for a tool, and fails with a sentence in Error.Fields
// for each that will not do. Blank ones pass. It changes nothing and calls no model or API.
func (e *Engine) CheckForm(ctx context.Context, r InvokeRequest) (Result, error) {
	return e.runWithoutReceipt(ctx, "check_form", r.Caller, state.Query{}, func(_ context.Context, t *card.Manager) (reply.Reply, error) {
		return reply.Reply{Status: reply.Completed}, conversation.CheckForm(t.Turn, r.Tool, r.Args, r.Typed)
	})
}

// Proposal is where a message would be routed.
type Proposal struct {
	// Ranking is retrieval's order, before any refusal.
	Ranking []Candidate
	// Tool is empty if there is no single choice. Close then holds a menu's tools, or nothing for a refusal.
	Tool  string
	Close []string
	Args  map[string]any
	Usage model.Usage
}

// Propose routes a message among all routable tools, with no session and no limits,
// and runs nothing. When the model fails, the Ranking comes beside the error.
func (e *Engine) Propose(ctx context.Context, text string) (Proposal, error) {
	in := e.invoke("propose", Caller{})
	decision, err := in.Router.Route(ctx, route.Input{Message: text, Model: in.Routing(limit.Budget{}), Now: in.Clock.Now()})
	proposal := Proposal{Ranking: candidates(decision.Shortlist), Args: decision.Args, Usage: in.Trace.Usage}
	if decision.Tool != nil && err == nil {
		proposal.Tool = decision.Tool.Name
	}
	for _, tool := range decision.Close {
		proposal.Close = append(proposal.Close, tool.Name)
	}
	return proposal, err
}
