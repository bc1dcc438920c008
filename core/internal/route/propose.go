package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
)

const (
	// Up to smallCatalog tools are all offered, so retrieval cannot lose the right one.
	smallCatalog = 20
	maxRecent    = 4
)

// turn is what one message puts before the model.
type turn struct {
	Input
	// usable is every tool that the caller may start, and candidates are those on offer.
	usable, candidates []*catalog.Tool
}

func (r *Router) decideByModel(ctx context.Context, input Input, shortlist []Candidate, confidence float64) (Decision, error) {
	t := turn{Input: input}
	for _, tool := range r.tools {
		if t.allows(tool) {
			t.usable = append(t.usable, tool)
		}
	}
	if t.Pending != nil && t.Pending.Tool != nil && !t.allows(t.Pending.Tool) {
		t.Pending = nil
	}
	offers := r.pendingOffers(t.Pending)
	room := smallCatalog
	if limit := t.Model.Capabilities().MaxTools; limit > 0 {
		room = max(1, min(room, limit-len(offers)))
	}
	t.candidates = t.usable
	if len(t.usable) > room {
		var recalled []*catalog.Tool
		if confidence < firmConfidence {
			var err error
			if recalled, err = r.recall(ctx, t); err != nil {
				return Decision{}, fmt.Errorf("recalling tools: %w", err)
			}
		}
		t.candidates = t.narrow(toolsOf(shortlist), recalled, room)
	}
	tools := make([]model.Tool, 0, len(t.candidates)+len(offers))
	for _, tool := range t.candidates {
		tools = append(tools, r.offer(tool))
	}
	return t.propose(ctx, r.instructions(t), append(tools, offers...))
}

func (t turn) allows(tool *catalog.Tool) bool { return t.Allowed == nil || t.Allowed(tool) }

// narrow takes from each source in turn, so that none crowds out another.
func (t turn) narrow(shortlist, recalled []*catalog.Tool, room int) []*catalog.Tool {
	var current []*catalog.Tool
	if t.Pending != nil && t.Pending.Tool != nil {
		current = append(current, t.Pending.Tool)
	}
	current = append(current, t.Recent[:min(len(t.Recent), maxRecent)]...)
	current = slices.DeleteFunc(current, func(tool *catalog.Tool) bool { return !slices.Contains(t.usable, tool) })
	return interleave(room, shortlist, recalled, current)
}

// interleave returns up to limit different tools: the first of each list, then the second of each, and so on.
func interleave(limit int, lists ...[]*catalog.Tool) []*catalog.Tool {
	var tools []*catalog.Tool
	for rank := range limit {
		for _, list := range lists {
			if rank < len(list) && len(tools) < limit && !slices.Contains(tools, list[rank]) {
				tools = append(tools, list[rank])
			}
		}
	}
	return tools
}

func toolsOf(candidates []Candidate) []*catalog.Tool {
	tools := make([]*catalog.Tool, len(candidates))
	for i, candidate := range candidates {
		tools[i] = candidate.Tool
	}
	return tools
}

// propose asks the model, and once more if its reply does not pass.
func (t turn) propose(ctx context.Context, system string, tools []model.Tool) (Decision, error) {
	decision, flaw, err := t.attempt(ctx, system, tools)
	if err == nil && flaw != nil {
		decision, flaw, err = t.attempt(ctx, system+flaw.instructions(), tools)
	}
	switch {
	case err != nil:
		return Decision{}, fmt.Errorf("choosing a tool: %w", err)
	case flaw != nil && !flaw.usable:
		return Decision{}, fmt.Errorf("choosing a tool: %w", &model.Error{Kind: model.Malformed, Detail: flaw.reason})
	}
	return decision, nil
}

func (t turn) attempt(ctx context.Context, system string, tools []model.Tool) (Decision, *flaw, error) {
	request := model.Request{System: system, Messages: conversation(t.History, t.Message)}
	capabilities := t.Model.Capabilities()
	inText := !capabilities.Tools && len(tools) > 0
	if inText {
		askForJSON(&request, tools, capabilities.StructuredOutput)
	} else if len(tools) > 0 {
		request.Tools = tools
	}
	response, err := t.Model.Generate(ctx, request)
	if err != nil {
		return Decision{}, nil, err
	}
	if len(response.Calls) == 0 {
		var unread *flaw
		if response, unread = readText(response.Text, tools, inText); unread != nil {
			return Decision{}, unread, nil
		}
	}
	decision, found := t.check(response)
	return decision, found, nil
}

func conversation(history []model.Message, message string) []model.Message {
	return append(slices.Clip(history), model.Message{Role: model.User, Text: message})
}
