package core

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

const maxRanked = 25

// Help says what the caller may do.
func (e *Engine) Help(ctx context.Context, caller Caller) (Result, error) {
	return e.run(ctx, "help", caller, state.Query{}, func(ctx context.Context, t *turn) (Result, error) {
		if err := t.admit(ctx, t.requester, false); err != nil {
			return Result{}, err
		}
		return t.help(ctx), nil
	})
}

func (t *turn) help(ctx context.Context) Result {
	return reply(StatusReplied, plain("%s", present.Help(t.catalog.Assistant, t.offeredTools(ctx))))
}

// Tools lists what the caller may start where they are, in the configuration's
// order. With a query it lists those whose name or title holds it, and then the
// nearest in meaning. It changes nothing and calls no model or API.
func (e *Engine) Tools(ctx context.Context, caller Caller, query string) ([]Tool, error) {
	tools := []Tool{}
	_, err := e.look(ctx, "tools", caller, state.Query{}, func(ctx context.Context, t *turn) (Result, error) {
		if err := t.admit(ctx, t.requester, false); err != nil {
			return Result{}, err
		}
		for _, tool := range t.matchingTools(ctx, strings.ToLower(strings.TrimSpace(query))) {
			tools = append(tools, Tool{tool.Name, tool.Title, tool.Description, string(tool.Effect), tool.Offered.ForModel()})
		}
		return Result{Status: StatusCompleted}, nil
	})
	return tools, err
}

func (t *turn) matchingTools(ctx context.Context, query string) []*catalog.Tool {
	tools := slices.DeleteFunc(t.offeredTools(ctx), func(tool *catalog.Tool) bool {
		return !strings.Contains(tool.Name, query) && !strings.Contains(strings.ToLower(tool.Title), query)
	})
	if query == "" {
		return tools
	}
	for _, near := range t.router.Rank(query, t.offers(ctx), maxRanked) {
		if !slices.Contains(tools, near.Tool) {
			tools = append(tools, near.Tool)
		}
	}
	return tools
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
	c := e.newCall("propose", Caller{})
	c.unlimited = true
	decision, err := c.router.Route(ctx, route.Input{Message: text, Model: c.metered(c.models.Routing, "routing"), Now: time.Now()})
	proposal := Proposal{Ranking: candidates(decision.Shortlist), Args: decision.Args, Usage: c.tracer.trace.Usage}
	if decision.Tool != nil && err == nil {
		proposal.Tool = decision.Tool.Name
	}
	for _, tool := range decision.Close {
		proposal.Close = append(proposal.Close, tool.Name)
	}
	return proposal, err
}
