package audit

import (
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// builtInPlatforms are where a user id is looked for, since a store finds only whole identities.
var builtInPlatforms = []string{"slack", "discord", "http", "mcp"}

// Identities returns the actors that a typed person may be. An identity is itself and the
// accounts linked to it under people. Any other text is a user id on each built-in platform,
// and a name under people in any case. known is false if the text is only taken for an id.
func Identities(people map[string][]catalog.Ref, person string) (all []string, known bool) {
	isIdentity := strings.Contains(person, ":user:")
	var refs []catalog.Ref
	ids := []string{person}
	for name, accounts := range people {
		if slices.Contains(accounts, catalog.Ref(person)) || !isIdentity && strings.EqualFold(name, person) {
			refs, ids = append(refs, accounts...), append(ids, name, strings.ToLower(name))
		}
	}
	known = isIdentity || len(refs) > 0
	if isIdentity {
		refs = append(refs, catalog.Ref(person))
	} else {
		for _, platform := range builtInPlatforms {
			for _, id := range ids {
				refs = append(refs, catalog.UserRef(platform, id))
			}
		}
	}
	for _, ref := range refs {
		all = append(all, string(ref))
	}
	slices.Sort(all)
	return slices.Compact(all), known
}
