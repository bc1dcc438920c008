package conversation

import (
	"context"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
)

const maxRanked = 25

// Help says what someone may do.
func Help(ctx context.Context, t *turn.Turn, who access.Member) reply.Reply {
	return reply.Say(reply.Replied, present.Help(t.Catalog.Assistant, t.Access.OfferedTools(ctx, who)))
}

// FindTools lists what the caller may start whose name or title holds the query, and then the nearest in meaning.
func FindTools(ctx context.Context, t *turn.Turn, query string) []*catalog.Tool {
	query = strings.ToLower(strings.TrimSpace(query))
	tools := slices.DeleteFunc(t.Access.OfferedTools(ctx, t.Caller), func(tool *catalog.Tool) bool {
		return !strings.Contains(tool.Name, query) && !strings.Contains(strings.ToLower(tool.Title), query)
	})
	if query == "" {
		return tools
	}
	for _, near := range t.Router.Rank(query, t.Access.Offers(ctx, t.Caller), maxRanked) {
		if !slices.Contains(tools, near.Tool) {
			tools = append(tools, near.Tool)
		}
	}
	return tools
}
