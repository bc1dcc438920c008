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
	for name, accounts := range people {
		if slices.Contains(accounts, catalog.Ref(person)) || !isIdentity && strings.EqualFold(name, person) {
			refs = append(refs, accounts...)
		}
	}
	known = isIdentity || len(refs) > 0
	if isIdentity {
		refs = append(refs, catalog.Ref(person))
	} else {
		for _, platform := range builtInPlatforms {
			refs = append(refs, catalog.UserRef(platform, person))
		}
	}
	for _, ref := range refs {
		all = append(all, string(ref))
	}
	slices.Sort(all)
	return slices.Compact(all), known
}
