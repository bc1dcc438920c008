package apicall

import (
	"context"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// carried are the tokens that came with a call. They travel in its context, which is never
// stored, and so reach the steps that the call sets going and nothing that is done later.
type carried struct {
	owner  string
	tokens map[string]string
}

type carriedKey struct{}

// Carry gives a context the caller's own tokens, by API, in place of any that it had.
func (c *Client) Carry(ctx context.Context, given map[string]string) (context.Context, error) {
	if len(given) == 0 && !Carries(ctx) {
		return ctx, nil
	}
	tokens := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		var err error
		switch api := c.Catalog.APIs[name]; {
		case c.Caller.Agent != "":
			err = refusal.New(refusal.Forbidden, messages.AgentCarriesNoToken)
		case api == nil:
			err = refusal.New(refusal.InvalidInput, messages.NoSuchAPI) // The name may be a token in the wrong place.
		case !api.Auth.Personal():
			err = refusal.New(refusal.InvalidInput, messages.NoPersonalTokens(name))
		default:
			tokens[name], err = tidy(given[name])
		}
		if err != nil {
			return ctx, err
		}
	}
	return context.WithValue(ctx, carriedKey{}, carried{c.Caller.Identity(), tokens}), nil
}

// Carries reports whether a call came with tokens.
func Carries(ctx context.Context) bool {
	held, _ := ctx.Value(carriedKey{}).(carried)
	return len(held.tokens) > 0
}

// carriedFor is empty unless the call is the owner's, and came with a token for the API.
func carriedFor(ctx context.Context, owner state.Party, api *catalog.API) string {
	if held, _ := ctx.Value(carriedKey{}).(carried); held.owner == owner.Identity() && api.Auth.Personal() {
		return held.tokens[api.Name]
	}
	return ""
}
