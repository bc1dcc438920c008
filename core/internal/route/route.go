// Package route finds the one tool, or none, that a message asks for. It trusts nothing that a
// model says: a decision names only a tool that was allowed, with values that passed its schema.
package route

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/internal/catalog"
)

const (
	shortlistSize = 12
	menuSize      = 5
	// Below minConfidence, lexical routing says that nothing matches.
	minConfidence = 0.185
	// Below firmConfidence, a model is asked which tools the shortlist may have missed.
	firmConfidence = 0.5
	// A tool is close to the best when it has closeShare of its score.
	closeShare = 0.75
	// With valueShare of it, a read can still win by the message's values.
	valueShare = 0.5
)

// Router holds a catalog's index. It is safe for concurrent use.
type Router struct {
	assistant catalog.Assistant
	// tools are the routable ones, in the order of the index's documents.
	tools []*catalog.Tool
	index *retrieve.Index
	// offers maps a *catalog.Tool to its model.Tool, made when first needed.
	offers sync.Map
}

// New indexes the catalog's routable tools.
func New(c *catalog.Catalog) *Router {
	r := &Router{assistant: c.Assistant}
	var documents []retrieve.Document
	for _, tool := range c.Tools {
		if !tool.Routable {
			continue
		}
		document := retrieve.Document{
			Names:       []string{tool.Name, tool.Title},
			Description: tool.Description,
			Hints:       tool.Hints,
			Keywords:    tool.Keywords,
		}
		if tool.Offered != nil {
			document.Detail = tool.Offered.SearchText()
		}
		r.tools, documents = append(r.tools, tool), append(documents, document)
	}
	r.index = retrieve.New(documents)
	return r
}

// Candidate is a ranked tool.
type Candidate struct {
	Tool  *catalog.Tool
	Score float64
}

// Rank returns up to limit tools, best first. A nil allowed admits all.
// A tool that shares nothing with the message is left out.
func (r *Router) Rank(message string, allowed func(*catalog.Tool) bool, limit int) []Candidate {
	ranking, _ := r.search(message, allowed, limit)
	return ranking
}

func (r *Router) search(message string, allowed func(*catalog.Tool) bool, limit int) (ranking []Candidate, confidence float64) {
	var admit func(int) bool
	if allowed != nil {
		admit = func(document int) bool { return allowed(r.tools[document]) }
	}
	result := r.index.Search(message, admit, limit)
	ranking = make([]Candidate, len(result.Matches))
	for i, match := range result.Matches {
		ranking[i] = Candidate{r.tools[match.Document], match.Score}
	}
	return ranking, result.Confidence
}

// Route decides. An error wraps the model's own, and never means "no tool".
// In a large catalog it may call the model from several goroutines at once.
func (r *Router) Route(ctx context.Context, input Input) (Decision, error) {
	shortlist, confidence := r.search(input.Message, input.Allowed, shortlistSize)
	if input.Model == nil {
		return r.decideLexically(input, shortlist, confidence), nil
	}
	decision, err := r.decideByModel(ctx, input, shortlist, confidence)
	decision.Shortlist = shortlist
	return decision, err
}

func (r *Router) decideLexically(input Input, shortlist []Candidate, confidence float64) Decision {
	if confidence < minConfidence {
		return Decision{Kind: NoTool, Shortlist: shortlist}
	}
	leaders := leadersOf(shortlist, input.Message, input.Now.In(cmp.Or(input.Zone, r.assistant.Timezone, time.UTC)))
	alone := len(leaders) == 1 // What is left beside a forbidden write is offered, and never started.
	if leaders = slices.DeleteFunc(leaders, func(f *finder) bool {
		return f.tool.Effect != catalog.Read && r.index.Forbids(input.Message, slices.Index(r.tools, f.tool))
	}); len(leaders) == 0 {
		return Decision{Kind: NoTool, Shortlist: shortlist}
	}
	decision := Decision{Kind: Ambiguous, Shortlist: shortlist}
	if at := slices.IndexFunc(shortlist, func(c Candidate) bool { return c.Tool == leaders[0].tool }); at > 0 {
		decision.Shortlist = slices.Concat(shortlist[at:at+1], shortlist[:at], shortlist[at+1:])
	}
	if alone {
		decision.Kind, decision.Tool = Call, leaders[0].tool
		decision.Args, decision.Problems = leaders[0].result()
		return decision
	}
	for _, leader := range leaders {
		decision.Close = append(decision.Close, leader.tool)
	}
	return decision
}

// leadersOf lists the tools that are close to the best, with the values that each finds. A read gives way
// to one that has a field for a value which it cannot place. Values never choose a write, nor rule one out.
func leadersOf(shortlist []Candidate, message string, now time.Time) []*finder {
	read, best := sync.OnceValue(func() wording { return readWording(message) }), shortlist[0]
	var near, further []*finder
	for _, c := range shortlist[:min(len(shortlist), menuSize)] {
		switch {
		case c.Score >= closeShare*best.Score:
			near = append(near, find(c.Tool, message, read, now))
		case c.Score >= valueShare*best.Score && c.Tool.Effect == catalog.Read && best.Tool.Effect == catalog.Read:
			further = append(further, find(c.Tool, message, read, now))
		}
	}
	beats := func(a, b *finder) bool {
		return a.tool.Effect == catalog.Read && b.tool.Effect == catalog.Read && a.firm > 0 && b.placed == 0
	}
	all := slices.Clone(near)
	for _, f := range further {
		if !slices.ContainsFunc(near, func(rival *finder) bool { return rival.tool.Effect == catalog.Read && !beats(f, rival) }) {
			all = append(all, f)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(f *finder) bool {
		return slices.ContainsFunc(all, func(rival *finder) bool { return beats(rival, f) })
	})
}
