package present

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func toolWith(t *testing.T, response string) *catalog.Tool {
	t.Helper()
	compiled, err := config.Parse("bot.yaml", []byte(`version: 1
apis:
  shop: {base_url: "https://shop.test"}
tools:
  list_orders:
    description: List orders.
    request: {api: shop, method: GET, path: /secret-path}
    response: {`+response+"}\n"), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return catalog.Unseal((*catalog.Sealed)(compiled)).Tools[0]
}

func project(t *testing.T, response, body string, more bool) Projection {
	t.Helper()
	var env expr.Env
	if err := jsonvalue.Unmarshal([]byte(body), &env.Body); err != nil {
		t.Fatal(err)
	}
	return Project(toolWith(t, response), &env, more, nil)
}

func TestProject(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("long ", 14) + "title"
	for _, c := range []struct {
		name, response, body string
		more                 bool
		text, cut, data      string
		table                bool
	}{
		{name: "an empty body", body: `null`, data: "null"},
		{name: "an empty list", body: `{"orders":[],"total":0}`, text: "No results."},
		{name: "a list that is null", response: `items: "${{ body.orders }}"`, body: `{"orders":null}`, text: "No results."},
		{name: "text", body: `"one\r\ntwo"`, text: "one\ntwo"},
		{name: "plain values", body: `{"tags":["a","b"]}`, text: "1. a\n2. b"},
		{
			name: "a table, without links and noise", table: true,
			body: `{"next_page":2,"balance":7.50,"orders":[{"status":"paid","id":9007199254740993,"product":"茶","self":"https://a.test/1","node_id":"x","note":""},{"id":2,"product":"Mug","gift":true}]}`,
			text: "ID                Product  Status  Gift\n9007199254740993  茶       paid\n2                 Mug              yes\nBalance: 7.50",
		},
		{name: "too wide for a table", body: `[{"id":1,"title":"` + long + `","user":{"id":5,"login":"dana"}}]`, text: "1. " + long + " · ID: 1 · User: dana"},
		{name: "right to left", body: `[{"id":1,"name":"كوب"}]`, text: "1. كوب · ID: 1"},
		{
			name: "a record that holds lists", body: `{"data":{"id":7,"items":[{"sku":1},{"sku":2}],"labels":[{"name":"a"},{"name":"b"}],"shipTo":{"city":"Oslo"},"html_url":"/7"}}`,
			text: "ID: 7\nItems: 2 items\nLabels: a, b\nShip to city: Oslo",
		},
		{name: "no errors are not no results", body: `{"ok":true,"errors":[]}`, text: "Ok: yes"},
		{name: "a value cannot forge a field", body: `{"id":1,"note":"x\nStatus: pa\u202eid"}`, text: "ID: 1\nNote: x\n  Status: pa⟨U+202E⟩id"},
		{name: "only a link", body: `{"url":"https://a.test"}`, cut: "The answer has no field to show."},
		{
			name: "show", response: "show: [user.login, link, tags.name]", table: true,
			body: `{"total":1,"found":[{"id":1,"link":"https://a.test","user":{"login":"dana","mail":"d@a.test"},"tags":[{"name":"a","id":1}]}]}`,
			text: "User login  Link            Tags name\ndana        https://a.test  a", data: `[{"link":"https://a.test","tags":[{"name":"a"}],"user":{"login":"dana"}}]`,
		},
		{name: "show on a record", response: "show: [id, meta]", body: `{"id":1,"meta":{"a":[1,2]},"lines":[{"id":5}]}`, text: "ID: 1\nMeta: a: (1, 2)", data: `{"id":1,"meta":{"a":[1,2]}}`},
		{name: "show hides a bare value", response: "show: [id]", body: `"text"`, data: "null"},
		{name: "private at any depth", response: "private: [card]", body: `{"id":1,"pay":{"Card":"4111"}}`, text: "ID: 1", data: `{"id":1,"pay":{}}`},
		{
			name: "private goes before items and show", response: `private: [card], show: [n, card], items: "${{ map(body, ({n: .id, card: #?.card ?? nil})) }}"`,
			body: `[{"id":1,"card":"4111"}]`, text: "1. 1", data: `[{"card":null,"n":1}]`,
		},
		{
			name: "items that fail show nothing", response: `items: "${{ body.orders }}", show: [id]`, body: `{"other":1}`, data: "null",
			cut: "The answer cannot be shown, because it does not have the shape that this tool expects.",
		},
		{name: "max_items and more", response: "max_items: 2", body: `[1,2,3]`, more: true, text: "1. 1\n2. 2", cut: "Showing 2 of 3 results. The API has more results, which were not read."},
		{name: "max_chars", response: "max_chars: 9", body: `[1,2,3]`, text: "1. 1\n2. 2", cut: "Showing 2 of 3 results."},
		{name: "max_chars on text", response: "max_chars: 4", body: `"abcdef"`, text: "abc…", cut: "Long text is shortened."},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := project(t, c.response, c.body, c.more)
			if got.Text != c.text || got.Cut.String() != c.cut || got.Table != c.table {
				t.Errorf("got table=%v, cut %q:\n%s\nwant table=%v, cut %q:\n%s", got.Table, got.Cut, got.Text, c.table, c.cut, c.text)
			}
			data, _ := jsonvalue.Marshal(got.Data)
			var want any
			_ = jsonvalue.Unmarshal([]byte(cmp.Or(c.data, c.body)), &want)
			if encoded, _ := jsonvalue.Marshal(want); string(data) != string(encoded) {
				t.Errorf("data: got %s, want %s", data, encoded)
			}
		})
	}
}

func randomValue(random *rand.Rand, depth int) any {
	texts := []string{"", "id", "name", "data", "card", "a.b", "_", "\u202e", "茶\n", "https://a.test", strings.Repeat("x", 400)}
	switch kind := random.IntN(3 + min(depth, 1)*4); kind {
	case 0:
		return texts[random.IntN(len(texts))]
	case 1:
		return json.Number(fmt.Sprint(random.Int()))
	case 2:
		return nil
	case 3, 4:
		list := make([]any, random.IntN(6))
		for i := range list {
			list[i] = randomValue(random, depth-1)
		}
		return list
	}
	object := map[string]any{}
	for range random.IntN(6) {
		object[texts[random.IntN(len(texts))]] = randomValue(random, depth-1)
	}
	object["card"] = "private!"
	return object
}

func TestAnyBodyIsShownWithinBoundsAndWithoutPrivateFields(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for _, response := range []string{"private: [card]", "private: [card], show: [id, data.name, data, card]"} {
		tool := toolWith(t, response)
		for range 500 {
			tool.Response.MaxChars = 1 + random.IntN(300)
			env := &expr.Env{Body: randomValue(random, 3)}
			got := Project(tool, env, false, nil)
			if utf8.RuneCountInString(got.Text) > tool.Response.MaxChars || strings.ContainsAny(got.Text, "{\u202e") ||
				strings.Contains(got.Text+jsonvalue.Text(got.Data), "private!") || Project(tool, env, false, nil).Text != got.Text {
				t.Fatalf("within %d, %s gave\n%s", tool.Response.MaxChars, jsonvalue.Text(env.Body), got.Text)
			}
		}
	}
}
