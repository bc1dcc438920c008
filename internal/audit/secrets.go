package audit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/redact"
)

// A shorter part of a path, such as "production", also has its own meaning in a summary or an argument.
const minSecretAnywhere = 12

// WithoutPathSecrets masks what may be secret in the APIs' addresses, wherever a JSON document has it:
// a request, the words about a changed one, or an API's answer. Any other document comes back as it is.
func WithoutPathSecrets(c *catalog.Catalog, document []byte) []byte {
	var pairs [][]string
	for _, api := range c.APIs {
		if !slices.ContainsFunc(api.PathSecrets, func(secret string) bool { return bytes.Contains(document, []byte(secret)) }) {
			continue
		}
		origin := strings.TrimSuffix(api.BaseURL, api.Path())
		pairs = append(pairs, []string{api.BaseURL, origin + api.MaskedPath}, []string{" " + api.Path() + "/", " " + api.MaskedPath + "/"})
		for _, secret := range api.PathSecrets {
			if len(secret) >= minSecretAnywhere {
				pairs = append(pairs, []string{secret, expr.Mask})
			}
		}
	}
	var value any
	if pairs == nil || jsonvalue.Unmarshal(document, &value) != nil {
		return document
	}
	// The first pair that fits is taken, and one API's address may start another's.
	slices.SortFunc(pairs, func(a, b []string) int { return cmp.Or(len(b[0])-len(a[0]), slices.Compare(a, b)) })
	return jsonvalue.Encode(redact.Replaced(value, strings.NewReplacer(slices.Concat(pairs...)...)))
}
