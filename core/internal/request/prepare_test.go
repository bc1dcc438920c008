package request

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/countersign-bot/countersign/internal/expr"
)

const (
	base  = "https://shop.test/v1"
	input = "input: {type: object, properties: {a: {}, b: {}, c: {}}}\n"
)

func mapping(keys string) string {
	return input + "request:\n  api: shop\n  method: POST\n  " + strings.ReplaceAll(keys, "\n", "\n  ")
}

func TestPrepare(t *testing.T) {
	t.Parallel()
	const abc = `{z: "${{ args.a }}", y: "${{ args.b }}", x: "${{ args.c }}"}`
	for _, c := range []struct{ name, keys, args, url, body, contentType string }{
		{name: "a value stays in its segment", keys: "path: /o/${{ args.a }}/é", args: `{"a":"../x?y#z"}`, url: "/o/..%2Fx%3Fy%23z/%C3%A9"},
		{name: "arrays repeat the key", keys: "path: /o\nquery: " + abc, args: `{"a":["x y","&=+"],"b":null}`, url: "/o?z=x%20y&z=%26%3D%2B"},
		{name: "objects get brackets", keys: "path: /o\nquery: " + abc, args: `{"a":{"k":false,"l":[{"m":1}]}}`, url: "/o?z%5Bk%5D=false&z%5Bl%5D%5B0%5D%5Bm%5D=1"},
		{name: "a typed mask is escaped", keys: "path: /o\nquery: " + abc, args: `{"a":"••••"}`, url: "/o?z=" + strings.Repeat("%E2%80%A2", 4)},
		{
			name: "JSON keeps order, digits and null", keys: "path: /o\nbody: " + abc, args: `{"a":9007199254740993,"b":null}`,
			url: "/o", body: `{"z":9007199254740993,"y":null}`, contentType: "application/json",
		},
		{name: "a body of any shape", keys: "path: /o\nbody: ['${{ args.a }}']", args: `{"a":"<b>"}`, url: "/o", body: `["<b>"]`, contentType: "application/json"},
		{name: "an absent body", keys: "path: /o\nbody: ${{ args.a }}", args: `{}`, url: "/o"},
		{name: "a form", keys: "path: /o\nform: " + abc, args: `{"a":"1&b=2","c":1.50}`, url: "/o", body: "z=1%26b%3D2&x=1.50", contentType: "application/x-www-form-urlencoded"},
		{
			name: "a declared type wins", keys: "path: /o\nbody: {a: 1}\nheaders: {content-type: application/merge-patch+json}", args: `{}`,
			url: "/o", body: `{"a":1}`, contentType: "application/merge-patch+json",
		},
		{name: "plain text", keys: "path: /o\nbody: ${{ args.a }}\nheaders: {Content-Type: text/plain}", args: `{"a":"a \"b\""}`, url: "/o", body: `a "b"`, contentType: "text/plain"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := newCall(t, compile(t, base, "", mapping(c.keys)), c.args).Request
			equal(t, "URL", got.URL, base+c.url)
			equal(t, "body", got.Body, c.body)
			declared, _ := findHeader(got.Headers, contentType)
			equal(t, "type", declared, c.contentType)
			equal(t, "headers", len(got.Headers), min(len(c.contentType), 1))
		})
	}
}

func TestPrepareRefusesWhatDoesNotFit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ keys, value, arg, says string }{
		{"path: /o\nheaders: {X-Note: 'by ${{ args.a }}'}", `x\r\nX-Admin: 1`, "a", "one line"},
		{"path: /o\nheaders: {X-Note: '${{ args.a }}'}", `x\u0000`, "a", "one line"},
		{"path: /o/${{ args.a }}", "..", "a", "dots"},
		{"path: /o/${{ args.a }}", strings.Repeat("x", maxURL), "", "8 KiB"},
		{"path: /o\nbody: ['${{ args.a }}']", strings.Repeat("x", maxBody), "", "1 MiB"},
	} {
		_, err := Prepare(compile(t, base, "", mapping(c.keys)).Tools[0], withArgs(t, `{"a":"`+c.value+`"}`))
		if problem, is := errors.AsType[*expr.Error](err); !is || problem.Arg != c.arg || !strings.Contains(problem.Message.String(), c.says) {
			t.Errorf("%s: got %#v", c.keys, err)
		}
	}
}

func TestIdempotencyKeyFollowsTheSeed(t *testing.T) {
	t.Parallel()
	tool := compile(t, base, "", keyedWrite).Tools[0]
	key := func(seed string) uuid.UUID {
		prepared, _ := Prepare(tool, &expr.Env{Seed: seed})
		return uuid.MustParse(prepared.Headers["Idempotency-Key"])
	}
	first := key("one")
	if first != key("one") || first == key("two") || first.Version() != 4 {
		t.Errorf("got %v, %v and %v", first, key("one"), key("two"))
	}
}

func TestMaskStaysReadable(t *testing.T) {
	t.Parallel()
	tool := compile(t, base, "", mapping("path: /o/${{ args.a }}\nquery: {q: '${{ args.a }}'}\nform: {f: '${{ args.a }}'}\nheaders: {X-Pin: '${{ args.a }}'}")).Tools[0]
	shown, err := Prepare(tool, withArgs(t, `{"a":"hunter2"}`).Hiding(withArgs(t, `{"a":"••••"}`)))
	equal(t, "error", err, nil)
	equal(t, "shown", shown.URL+" "+shown.Body+" "+shown.Headers["X-Pin"], base+"/o/••••?q=•••• f=•••• ••••")
}

func TestAnyTextArrivesAsPreparedAndAsText(t *testing.T) {
	t.Parallel()
	api := serve(t, ok)
	c := compile(t, api.URL+"/v1", "", mapping("path: /ü|/x${{ args.a }}/end\nquery: {q: '${{ args.a }}'}\nform: {f: '${{ args.a }}'}"))
	client := newClient(t, c)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringN(1, 20, -1).Draw(t, "text")
		prepared, err := Prepare(c.Tools[0], &expr.Env{Args: map[string]any{"a": text}})
		if err != nil {
			t.Fatal(err)
		}
		if result := client.Send(t.Context(), Call{Tool: c.Tools[0], Request: prepared}); result.Outcome != Done {
			t.Fatalf("%+v", result)
		}
		all := api.requests()
		got := all[len(all)-1]
		form, _ := url.ParseQuery(got.body)
		if api.URL+got.RequestURI != prepared.URL || got.body != prepared.Body {
			t.Fatalf("prepared %+v, received %s with %s", prepared, got.RequestURI, got.body)
		}
		if got.URL.Path != "/v1/ü|/x"+text+"/end" || strings.Count(got.RequestURI, "/") != 4 || got.URL.Query().Get("q") != text || form.Get("f") != text {
			t.Fatalf("received %s with %s", got.RequestURI, got.body)
		}
	})
}
