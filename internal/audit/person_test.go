package audit_test

import (
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/catalog"
)

func TestIdentitiesOfATypedPerson(t *testing.T) {
	t.Parallel()
	people := map[string][]catalog.Ref{"Omar": {"slack:user:U7", "matrix:user:@omar:example.org"}, "fay": {"http:user:fay"}}
	for _, c := range []struct {
		people       map[string][]catalog.Ref
		person, want string
		known        bool
	}{
		{nil, "slack:user:U7", "slack:user:U7", true},
		{people, "slack:user:U7", "matrix:user:@omar:example.org slack:user:U7", true},
		{people, "slack:user:U8", "slack:user:U8", true},
		{people, "U7", "discord:user:U7 http:user:U7 mcp:user:U7 slack:user:U7", false},
		{people, "fay", "discord:user:fay http:user:fay mcp:user:fay slack:user:fay", true},
		{people, "Omar", "discord:user:Omar discord:user:omar http:user:Omar http:user:omar matrix:user:@omar:example.org " +
			"mcp:user:Omar mcp:user:omar slack:user:Omar slack:user:U7 slack:user:omar", true},
		// No identity at all would be a filter that keeps everything.
		{nil, "", "discord:user: http:user: mcp:user: slack:user:", false},
	} {
		if all, known := audit.Identities(c.people, c.person); strings.Join(all, " ") != c.want || known != c.known {
			t.Errorf("%q is %q, known %t; want %q, %t", c.person, all, known, c.want, c.known)
		}
	}
}
