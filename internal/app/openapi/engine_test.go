package openapi_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/openapi"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/store/memory"
)

var caller = core.Caller{Platform: "http", User: "kim", Channel: "general"}

// bot runs an imported document against a server that records what arrives.
type bot struct {
	*core.Engine
	t       *testing.T
	mu      sync.Mutex
	seen    []string
	headers http.Header
}

// start answers each address from answers, and any other with nothing. An answer may start with "422 ".
func start(t *testing.T, path string, options openapi.Options, answers map[string]string) *bot {
	t.Helper()
	b := &bot{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.seen, b.headers = append(b.seen, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.RequestURI, body))), r.Header
		answer, refused := strings.CutPrefix(answers[r.RequestURI], "422 ")
		if refused {
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
		fmt.Fprint(w, answer)
	}))
	t.Cleanup(server.Close)
	options.BaseURL = server.URL
	compiled, err := config.Parse("bot.yaml", importFile(t, path, options).YAML, config.Options{
		LookupEnv: func(name string) (string, bool) { return "value-of-" + name, true },
	})
	if err != nil {
		t.Fatal(err)
	}
	b.Engine, err = core.New(t.Context(), core.Options{Catalog: compiled, Store: memory.New(memory.Options{}), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *bot) must(result core.Result, err error) core.Result {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func (b *bot) invoke(tool, args string) core.Result {
	b.t.Helper()
	var decoded map[string]any
	if err := jsonvalue.Unmarshal([]byte(args), &decoded); err != nil {
		b.t.Fatal(err)
	}
	return b.must(b.Invoke(b.t.Context(), core.InvokeRequest{Caller: caller, Tool: tool, Args: decoded}))
}

func (b *bot) approve(result core.Result) core.Result {
	b.t.Helper()
	if result.Status != core.StatusNeedsConfirmation {
		b.t.Fatalf("a write is %s without approval: %s", result.Status, result.Text)
	}
	return b.must(b.Confirm(b.t.Context(), core.ConfirmRequest{Caller: caller, Confirmation: result.Confirmation.ID, Destructive: true}))
}

func (b *bot) wantSeen(want ...string) http.Header {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Equal(b.seen, want) {
		b.t.Errorf("the API got\n%s\nwant\n%s", strings.Join(b.seen, "\n"), strings.Join(want, "\n"))
	}
	return b.headers
}

const habits, zooKey = "testdata/habits.yaml", "?key=value-of-ZOO_TOKEN"

const odd, swagger, split = "testdata/odd.yaml", "testdata/swagger.json", "testdata/split/api.yaml"

func TestImportedToolsSendWhatTheDocumentDescribes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, document, tool, args, want, header string }{
		{"only a valid default", odd, "search_urls", `{}`, "GET /v1/search?%24top=5", "X-Odd-Key: value-of-ODD_TOKEN"},
		{"array styles", odd, "search_urls", `{"ids":[1,9007199254740993],"tag":["a","b"],"pipes":["c","d"],"expand":["e"]}`,
			"GET /v1/search?ids=1%2C9007199254740993&tag=a&tag=b&pipes=c%7Cd&expand%5B%5D=e&%24top=5", ""},
		{"object styles", odd, "search_urls", `{"filter":{"k":"v"},"w":2,"rgb":{"b":3,"r":1},"where":{"a":1}}`,
			"GET /v1/search?filter%5Bk%5D=v&w=2&rgb=b%2C3%2Cr%2C1&where=%7B%22a%22%3A1%7D&%24top=5", ""},
		{"odd names", odd, "search_urls", `{"created_after":"x","top":1,"in":"1","not":["y"],"nil":"z","X_Trace":"t"}`,
			"GET /v1/search?created%3E=x&%24top=1&in=1&not=y&nil=z", "X-Trace: t"},
		{"text like an expression", odd, "search_urls", `{"in":"${{ x }}"}`, "GET /v1/search?%24top=5&in=%24%7B%7B%20x%20%7D%7D", ""},
		{"a name in query and body", odd, "create_thing", `{"name":"q","body_name":"b","serial":18446744073709551615123}`,
			`POST /v1/things?name=q {"name":"b","serial":18446744073709551615123}`, ""},
		{"a patch has no defaults", odd, "update_thing", `{"thing_id":7,"code":"AZ"}`,
			`PATCH /v1/things/7 {"code":"AZ"}`, "Content-Type: application/merge-patch+json"},
		{"null and recursion", odd, "update_thing", `{"thing_id":7,"state":null,"parent":{"parent":{"parent":{}}}}`,
			`PATCH /v1/things/7 {"state":null,"parent":{"parent":{"parent":{}}}}`, ""},
		{"an array as the body", odd, "update_thing_2", `{"thing_id":7,"body":["a"]}`, `PUT /v1/things/7 ["a"]`, ""},
		{"a delete has no defaults", odd, "delete_things_by_thing_id", `{"thing_id":7}`, "DELETE /v1/things/7", ""},
		{"an overridden parameter", odd, "delete_things_by_thing_id", `{"thing_id":7,"force":false}`, "DELETE /v1/things/7?force=false", ""},
		{"head", odd, "head_things_by_thing_id", `{"thing_id":7}`, "HEAD /v1/things/7", ""},
		{"a form", odd, "post_3_d_secure", `{"to":["a","b"],"card":{"n":1},"extra":{"x":true}}`,
			"POST /v1/pay to=a&to=b&card%5Bn%5D=1&extra=%7B%22x%22%3Atrue%7D", "Content-Type: application/x-www-form-urlencoded"},
		{"one of two shapes", odd, "either", `{"kind":"b"}`, `POST /v1/either {"kind":"b"}`, ""},
		{"plain text", odd, "put_my_notes_by_undeclared_txt", `{"undeclared":"a/b","body":"hi"}`,
			"PUT /v1/my%20notes/a%2Fb.txt?v=2 hi", "Content-Type: text/plain"},
		{"Swagger arrays", swagger, "list_issues", `{"repo":"r","labels":["a","b"],"state":["open","shut"]}`,
			"GET /api/v1/repos/r/issues?labels=a%2Cb&state=open&state=shut&page=1", "Authorization: token value-of-FORGE_TOKEN"},
		{"a Swagger body", swagger, "create_issue", `{"repo":"r","weight":9007199254740993}`, `POST /api/v1/repos/r/issues {"weight":9007199254740993}`, ""},
		{"a Swagger form", swagger, "login", `{"user":"u","scopes":["a","b"]}`, "POST /api/v1/login user=u&scopes=a%20b", ""},
		{"a mapped subtype", habits, "admit", `{"kind":"bird","span":2}`, "POST /animals" + zooKey + ` {"kind":"bird","span":2}`, "X-App-Key: value-of-ZOO_APP_KEY"},
		{"a subtype's subtype", habits, "admit", `{"kind":"shark","teeth":9}`, "POST /animals" + zooKey + ` {"kind":"shark","teeth":9}`, ""},
		{"a nested subtype", habits, "fill", `{"tenant":{"kind":"fish","fins":1}}`, "POST /pens" + zooKey + ` {"tenant":{"fins":1,"kind":"fish"}}`, ""},
		{"a merge patch for an object", habits, "rename", `{"name":"n"}`, "PATCH /animals" + zooKey + ` {"name":"n"}`, "Content-Type: application/merge-patch+json"},
		{"a JSON Patch for a list", habits, "alter", `{"body":[1]}`, "PATCH /fish" + zooKey + " [1]", "Content-Type: application/json-patch+json"},
		{"several files", split, "add_pet", `{"kind":null}`, `POST /pets {"kind":null}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			b := start(t, c.document, openapi.Options{}, nil)
			result := b.invoke(c.tool, c.args)
			if !strings.HasPrefix(c.want, "GET") {
				b.wantSeen()
				result = b.approve(result)
			}
			if result.Status != core.StatusCompleted {
				t.Fatalf("%s: %s", result.Status, result.Text)
			}
			headers := b.wantSeen(c.want)
			if name, value, _ := strings.Cut(c.header, ": "); headers.Get(name) != value {
				t.Errorf("%s is %q, want %q", name, headers.Get(name), value)
			}
		})
	}
}

func TestImportedSchemasRefuseWhatTheDocumentRefuses(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{odd, "create_thing", `{"body_name":"n","id":1}`},
		{odd, "create_thing", `{"body_name":"n","price":0}`},
		{odd, "create_thing", `{"body_name":"n","code":"az"}`},
		{odd, "create_thing", `{"body_name":"n","serial":18446744073709551615124}`},
		{odd, "create_thing", `{"body_name":"n","parent":{"state":"ajar"}}`},
		{odd, "create_thing", `{}`},
		{odd, "either", `{"kind":"c"}`},
		{swagger, "create_issue", `{"repo":"r","weight":9007199254740992}`},
		{swagger, "list_issues", `{"repo":"r","state":["ajar"]}`},
		{split, "add_pet", `{"kind":3}`},
		{habits, "admit_fish", `{"kind":"fish","fins":1,"span":2}`},
		{habits, "fill", `{"tenant":{"kind":"fish","fins":"two"}}`},
	} {
		result := start(t, c[0], openapi.Options{}, nil).invoke(c[1], c[2])
		if result.Status != core.StatusNeedsInput && (result.Error == nil || result.Error.Code != core.CodeInvalidInput) {
			t.Errorf("%s %s is %s: %s", c[1], c[2], result.Status, result.Text)
		}
	}
}

func TestAnImportedListFollowsItsCursor(t *testing.T) {
	t.Parallel()
	b := start(t, odd, openapi.Options{}, map[string]string{
		"/v1/things":          `{"things":[{"id":1,"name":"first"}],"meta":{"next_cursor":"c"}}`,
		"/v1/things?cursor=c": `{"things":[{"id":2,"name":"second"}],"meta":{}}`,
	})
	wantAll(t, b.invoke("list_things", `{}`).Text, "first", "second")
	b.wantSeen("GET /v1/things", "GET /v1/things?cursor=c")
}

func TestAProposedLookupWorksOnceUncommented(t *testing.T) {
	t.Parallel()
	var uncommented strings.Builder
	for line := range strings.Lines(string(importFile(t, swagger, local).YAML)) {
		if !strings.HasPrefix(line, "    # To pick") {
			uncommented.WriteString(strings.Replace(line, "    # ", "    ", 1))
		}
	}
	if inForce := importFile(t, swagger, openapi.Options{BaseURL: local.BaseURL, Lookups: true}); string(inForce.YAML) != uncommented.String() {
		t.Errorf("uncommented:\n%s\nin force:\n%s", &uncommented, inForce.YAML)
	}

	b := start(t, swagger, openapi.Options{Lookups: true}, map[string]string{
		"/api/v1/repos/r/issues?page=1": `[{"number":1,"title":"Crash"}]`,
		"/api/v1/repos/r/issues?page=2": `[{"number":2,"title":"Typo"}]`,
	})
	asked := b.invoke("delete_issue", `{"name":"r"}`)
	if asked.Selection == nil || len(asked.Selection.Options) != 2 || asked.Selection.Options[1].Label != "Typo (2)" {
		t.Fatalf("no menu of both pages: %+v", asked)
	}
	b.approve(b.must(b.Select(t.Context(), core.SelectRequest{Caller: caller, Selection: asked.Selection.ID, Option: asked.Selection.Options[1].ID})))
	b.mu.Lock()
	defer b.mu.Unlock()
	if last := b.seen[len(b.seen)-1]; last != "DELETE /api/v1/repos/r/issues/2" {
		t.Errorf("the last request is %s", last)
	}
}

func TestAnImportedListFollowsALinkInItsBody(t *testing.T) {
	t.Parallel()
	b := start(t, habits, openapi.Options{}, map[string]string{
		"/animals" + zooKey:          `{"results":[{"name":"first"}],"links":{"next":"?p=2"}}`,
		"/animals?p=2&" + zooKey[1:]: `{"results":[{"name":"second"}]}`,
	})
	wantAll(t, b.invoke("list", `{}`).Text, "first", "second")
}

func TestAnImportedWriteSaysWhyItWasRefused(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{
		`{"ok":false,"error":"full"}`:                                 "request: full",
		`422 {"errors":[{"message":"Too wild"}]}`:                     "Entity): Too wild",
		`422 {"message":"Invalid","errors":[{"message":"Too wild"}]}`: "Entity): Invalid; Too wild",
		`422 {}`: "Entity).",
	} {
		b := start(t, habits, openapi.Options{}, map[string]string{"/animals" + zooKey: answer})
		result := b.approve(b.invoke("admit", `{"kind":"cat"}`))
		if wantAll(t, result.Text, want); result.Status != core.StatusFailed {
			t.Errorf("after %s it is %s", answer, result.Status)
		}
	}
}
