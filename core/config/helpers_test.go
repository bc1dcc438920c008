package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// environment takes names and values in turn.
func environment(pairs ...string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1], true
			}
		}
		return "", false
	}
}

var testOptions = Options{LookupEnv: environment("URL", "http://127.0.0.1:8080", "TOKEN", "s3cret-token", "OTHER", "other-token")}

func mustParse(t testing.TB, text string, options Options) *catalog.Catalog {
	t.Helper()
	c, err := Parse("bot.yaml", []byte(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return c.compiled()
}

func problemsOf(t testing.TB, err error) []Problem {
	t.Helper()
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("error = %v, want an *Error", err)
	}
	return failure.Problems
}

// wantProblems takes a text with ‸ before each place where a problem must be
// reported, and a part of each message. No other problem may be reported.
func wantProblems(t *testing.T, marked string, options Options, messages ...string) {
	t.Helper()
	var want []Problem
	for i, line := range strings.Split(marked, "\n") {
		column := 1
		for _, r := range line {
			if r != '‸' {
				column++
				continue
			}
			want = append(want, Problem{"bot.yaml", i + 1, column, messages[len(want)]})
		}
	}
	_, err := Parse("bot.yaml", []byte(strings.ReplaceAll(marked, "‸", "")), options)
	got := problemsOf(t, err)
	if len(got) != len(messages) {
		t.Fatalf("got:\n%v\nwant: %v", err, want)
	}
	for i, w := range want {
		if g := got[i]; g.File != w.File || g.Line != w.Line || g.Column != w.Column || !strings.Contains(g.Message, w.Message) {
			t.Errorf("got  %v\nwant %v", g, w)
		}
	}
}

// writeFiles takes names and contents in turn, and returns their folder.
func writeFiles(t *testing.T, pairs ...string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "bots [live]")
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(folder, pairs[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(pairs[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func jsonOf(t *testing.T, template *expr.Template, env *expr.Env) string {
	t.Helper()
	encoded, _, err := template.JSON(env)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// base ends inside `tools`, so that a test can add its own.
const base = `version: 1
people:
  dana: [slack:user:U1, discord:user:1]
roles:
  pair: [http:user:a, http:user:b]
  linked: [slack:user:U1, discord:user:1]
  crowd: [slack:group:S1]
apis:
  shop:
    base_url: ${{ env.URL }}
    auth: {type: header, name: X-Shop-Key, token_env: TOKEN}
  keyed:
    base_url: ${{ env.URL }}
    auth: {type: query, name: key, token_env: TOKEN}
lookups:
  order:
    tool: list
    args: {email: a@example.com}
    choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.name }}"}
x-get: &get {api: shop, method: GET, path: /x}
x-post: &post {api: shop, method: POST, path: /x}
x-input: &input {type: object, properties: {id: {type: integer}, amount: {type: number}}}
tools:
  list:
    input: {type: object, properties: {email: {type: string}, size: {type: integer, default: 5}}, required: [email, size]}
    request: *get
  ping:
    request: *get
  write:
    request: *post
`
