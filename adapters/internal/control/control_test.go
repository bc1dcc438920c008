package control

import (
	"strings"
	"testing"
)

// These ids are in messages that people can still press.
func TestWrittenFormIsStable(t *testing.T) {
	for text, want := range map[string]ID{
		"cs:approve:K3X":   {Verb: Approve, Target: "K3X"},
		"cs:reject:K3X:s":  {Verb: Reject, Target: "K3X", Snapshot: true},
		"cs:turn:a-b_c:12": {Verb: Turn, Target: "a-b_c", Page: 12},
		"cs:full:s":        {Verb: Full, Target: "s"},
	} {
		if got, ok := Parse(text); !ok || got != want || want.String() != text {
			t.Errorf("Parse(%q) = %+v, %v; String() = %q", text, got, ok, want.String())
		}
	}
}

var malformed = []string{
	"", "cs:", "cs:approve", "cs:approve:", "approve:K3X", "cs:approve:K3X\n", "cs:approve:K\x00", "cs:turn:K:-1",
	"cs:turn:K:0", "cs:turn:K:01", "cs:turn:K:99999999999999999999", "cs:approve:é", "cs:approve:" + strings.Repeat("K", 65),
}

func TestMalformedIDsAreRefused(t *testing.T) {
	for _, text := range malformed {
		if id, ok := Parse(text); ok {
			t.Errorf("Parse(%q) = %+v", text, id)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range append(malformed, "cs:approve:K3X", "cs:turn:K3X:12:s") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		id, ok := Parse(text)
		if ok && (id.String() != text || id.Page < 0 || len(text) > 100) || !ok && id != (ID{}) {
			t.Errorf("Parse(%q) = %+v, %v", text, id, ok)
		}
	})
}
