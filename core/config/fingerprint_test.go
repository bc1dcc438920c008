package config

import (
	"strings"
	"testing"
)

// A change to these values voids every open confirmation on upgrade.
func TestFingerprintGolden(t *testing.T) {
	t.Parallel()
	got := map[string]string{}
	for _, tool := range mustParse(t, readText(t, "testdata/everything.yaml"), testOptions).Tools {
		got[tool.Name] = tool.Fingerprint
	}
	same(t, "fingerprints", got, map[string]string{
		"move_crate":  "v1:ec2d6ef1459ffae7c670370d3bc005d832ab3be23f83b2ea71cd04ffa1f6bfee",
		"list_crates": "v1:1f51c1f70ede3baee9ad3037ecd08ff23686ea135f3846b63abbdec11d770ed7",
		"get_crate":   "v1:48dead47049f6d68cc45c35dd094ad2f6ea41f5f3b3f577937bdb226696cd67c",
	})
}

func checkEdits(t *testing.T, wantChange bool, edits [][2]string) {
	t.Helper()
	text := readText(t, "testdata/everything.yaml")
	before := mustParse(t, text, testOptions).Tools[0].Fingerprint
	for _, edit := range edits {
		if !strings.Contains(text, edit[0]) {
			t.Fatalf("the configuration lacks %q", edit[0])
		}
		after := mustParse(t, strings.ReplaceAll(text, edit[0], edit[1]), testOptions).Tools[0].Fingerprint
		if changed := after != before; changed != wantChange {
			t.Errorf("%q to %q: changed = %v", edit[0], edit[1], changed)
		}
	}
}

func TestFingerprintCoversWhatDecidesTheRequest(t *testing.T) {
	t.Parallel()
	checkEdits(t, true, [][2]string{
		{"move_crate", "shift_crate"},
		{"effect: destructive", "effect: write"},
		{"9007199254740993", "9007199254740992"},
		{"        title: {type: string, description: A note.}\n", ""},
		{"sensitive: [pin]", "sensitive: []"},
		{"method: post", "method: put"},
		{"/moves", "/trips"},
		{"notify: true", "notify: false"},
		{"X-Version: 1.10", "X-Version: 1.1"},
		{"count: ${{ args.count }}", "count: ${{ args.count + 1 }}"},
		{"Idempotency-Key", "Request-Key"},
		{"depot.example.com", "other.example.com"},
		{"mine.example.com", "other.example.com"},
		{"{type: bearer, token_env: TOKEN}", "{type: user}"},
		{"{type: bearer,", "{type: bearer, name: X-Auth,"},
		{"path: /crates}", "path: /boxes}"},
		{"private: [owner]", "private: []"},
		{"site: ${{ args.site }}", "site: north"},
		{"item.name == args.name", "item.name != args.name"},
		{"crate_id: ${{ item.id }}", "crate_id: ${{ item.number }}"},
		{"ttl: 0s", "ttl: 1s"},
		{"[staff, leads]", "[staff]"},
		{"external: true", "external: false"},
		{", http:channel:desk", ""},
		{"summary: Move", "summary: Shift"},
		{"From:", "To:"},
		{"args.count > 5", "args.count > 6"},
		{"  approvers: [leads]\n", "  approvers: [leads, staff]\n"},
		{"quorum: 3", "quorum: 2"},
		{"allow_requester: true", "allow_requester: false"},
		{"C8", "C9"},
	})
}

func TestFingerprintIgnoresTheRest(t *testing.T) {
	t.Parallel()
	checkEdits(t, false, [][2]string{
		{"version: 1\n", "\n\n# A comment.\nversion: 1\n"},
		{"Move a crate", "Shift"},
		{"Send a crate elsewhere.", "Other words."},
		{"[ship it]", "[send it]"},
		{"relocate", "haul"},
		{"title: Site", "title: Place, examples: [north]"},
		{"A note.", "A remark."},
		{"slack:group:S7", "slack:group:S8"},
		{"token_env: TOKEN", "token_env: OTHER"},
		{"timeout: 3s", "timeout: 4s"},
		{"ttl: 2h", "ttl: 3h"},
		{"method: post", `method: "POST"`},
		{"${{ args.count > 5 }}", "${{args.count>5}}"},
		{"[staff, leads]", "[leads, staff]"},
		{"[site, crate_id]", "[crate_id, site]"},
		{"{type: integer, maximum: 9007199254740993}", "{maximum: 9007199254740993, type: integer}"},
		{"If-Match: ${{ headers.state.etag }}\n        X-Version: 1.10", "X-Version: 1.10\n        if-match: ${{ headers.state.etag }}"},
		{"crate: {use: crate}", "crate: {use: crate, ttl: 60s}"},
	})
}
