package request

import (
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func page(body string) http.HandlerFunc { return reply(200, body) }

func linked(body, link string) http.HandlerFunc { return reply(200, body, "Link", link) }

func TestPagination(t *testing.T) {
	t.Parallel()
	elsewhere := serve(t, page("[9]"))
	const byURL = "paginate: {type: url, url: '${{ body.next }}'}"
	type pages = []http.HandlerFunc
	for _, c := range []struct {
		name, api, tool string
		pages           pages
		queries, body   string
		more            bool
	}{
		{
			name: "link", tool: "paginate: {type: link}", queries: " p=2,3 p=4", body: "[1,2,3]",
			pages: pages{linked("[1]", `</x>; title="a, rel=next"; rel="prev", </orders?p=2,3>; rel="last next"`), linked("[2]", `<?p=4>;REL=Next`), linked("[3]", `</x>; rel=first`)},
		},
		{name: "a link that the tool does not follow", pages: pages{linked("[1]", "<?p=2>; rel=next")}, body: "[1]", more: true},
		{name: "a link in a circle", tool: "paginate: {type: link}", pages: pages{linked("[1]", "<?p=2>; rel=next"), linked("[2]", "</orders>; rel=next")}, queries: " p=2", body: "[1,2]"},
		{name: "a link to another origin", tool: "paginate: {type: link}", pages: pages{linked("[1]", "<"+elsewhere.URL+">; rel=next")}, body: "[1]", more: true},
		{
			name: "a link that holds the key", api: "auth: {type: query, name: key, token_env: KEY}", tool: "paginate: {type: link}",
			pages:   pages{linked("[1]", "<?key="+escape(secret)+"&p=2>; rel=next"), page("[2]")},
			queries: "key=" + escape(secret) + " p=2&key=" + escape(secret), body: "[1,2]",
		},
		{
			name: "url", tool: byURL, queries: " p=a%2Cb p=3", body: `{"data":[1,2,3],"next":null}`,
			pages: pages{page(`{"data":[1],"next":"/orders?p=a%2Cb"}`), page(`{"data":[2],"next":"?p=3"}`), page(`{"data":[3],"next":null}`)},
		},
		{name: "no url", tool: byURL, pages: pages{page(`{"data":[1]}`)}, body: `{"data":[1]}`},
		{name: "a url already read", tool: byURL, pages: pages{page(`{"data":[1],"next":"orders"}`)}, body: `{"data":[1],"next":"orders"}`},
		{name: "a url at another origin", tool: byURL, pages: pages{page(`{"next":"` + elsewhere.URL + `"}`)}, body: `{"next":"` + elsewhere.URL + `"}`, more: true},
		{
			name: "cursor, past an empty page", tool: "paginate: {type: cursor, param: after, cursor: '${{ body.next }}'}",
			pages:   pages{page(`{"data":[1],"next":"a&b"}`), page(`{"data":[],"next":9007199254740993}`), page(`{"data":[2]}`)},
			queries: " after=a%26b after=9007199254740993", body: `{"data":[1,2]}`,
		},
		{name: "a cursor that stays", tool: "paginate: {type: cursor, cursor: '${{ body.next }}'}", pages: pages{page(`{"data":[1],"next":"a"}`), page(`{"data":[2],"next":"a"}`)}, queries: " cursor=a", body: `{"data":[1,2],"next":"a"}`},
		{name: "page", tool: "paginate: {type: page}", pages: pages{page("[1]"), page("[2]"), page("[]")}, queries: "page=1 page=2 page=3", body: "[1,2]"},
		{name: "no results", tool: "paginate: {type: page}", pages: pages{page("[]")}, queries: "page=1", body: "[]"},
		{name: "a repeated page", tool: "paginate: {type: page, start: 0}", pages: pages{page("[1]")}, queries: "page=0 page=1", body: "[1]"},
		{name: "max_pages", tool: "paginate: {type: page, max_pages: 2}", pages: pages{page("[1]"), page("[2]"), page("[3]")}, queries: "page=1 page=2", body: "[1,2]", more: true},
		{
			name: "offset, with the declared list among others", tool: "paginate: {type: offset}\nresponse: {items: '${{ body.r.found }}'}",
			pages:   pages{page(`{"data":[0],"r":{"found":[1,2]}}`), page(`{"data":[0],"r":{"found":[3]}}`), page(`{"data":[0],"r":{"found":null}}`)},
			queries: "offset=0 offset=2 offset=3", body: `{"data":[0],"r":{"found":[1,2,3]}}`,
		},
		{
			name: "an empty first page beside another list", tool: "paginate: {type: link}\nresponse: {items: '${{ body.found }}'}",
			pages:   pages{linked(`{"data":[0],"found":[]}`, "<?p=2>; rel=next"), linked(`{"found":[1]}`, "<?p=3>; rel=next"), page(`{"found":[2]}`)},
			queries: " p=2 p=3", body: `{"found":[1,2]}`,
		},
		{
			name: "items that filter", tool: "paginate: {type: offset}\nresponse: {items: '${{ filter(body.orders, # > 2) }}'}",
			pages:   pages{page(`{"errors":[],"orders":[1,2]}`), page(`{"errors":[],"orders":[3]}`), page(`{"errors":[],"orders":[]}`)},
			queries: "offset=0 offset=2 offset=3", body: `{"errors":[],"orders":[1,2,3]}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			api := serve(t, c.pages...)
			result := api.send(t, c.api, read+c.tool)
			var queries []string
			for _, got := range api.requests() {
				queries = append(queries, got.URL.RawQuery)
			}
			wantProblem(t, result, "")
			equal(t, "queries", strings.Join(queries, " "), c.queries)
			equal(t, "body", jsonvalue.Text(result.Body), c.body)
			equal(t, "more", result.More, c.more)
			equal(t, "requests elsewhere", len(elsewhere.requests()), 0)
		})
	}
}

func TestFailedPageFailsTheRead(t *testing.T) {
	t.Parallel()
	for _, second := range []http.HandlerFunc{reply(500, ""), reply(403, ""), page("[2")} {
		result := serve(t, page("[1]"), second).send(t, oneAttempt, read+"paginate: {type: page}")
		if result.Outcome == Done || result.Body != nil {
			t.Errorf("got %+v", result)
		}
		wantProblem(t, result, "Page 2 could not be read.")
	}
}

func TestPagesAreBoundedInSize(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("x", 3<<20)
	api := serve(t, func(w http.ResponseWriter, r *http.Request) { page(`["`+r.URL.RawQuery+filler+`"]`)(w, r) })
	result := api.send(t, "max_response: 4MiB\ntimeout: 1m", read+"paginate: {type: page}")
	equal(t, "more", result.More, true)
	equal(t, "requests", len(api.requests()), 3)
}

func TestReadingAnAnswerCanUseTheArguments(t *testing.T) {
	t.Parallel()
	api := serve(t, reply(200, `{"tags": [1, 2, 3], "rows": [{"kind": "a"}], "next": "n"}`), reply(200, `{"rows": [{"kind": "b"}]}`))
	c := compile(t, api.URL, "", read+`input: {properties: {kind: {type: string}}}
paginate: {type: cursor, cursor: '${{ body?.next == nil ? "" : args.kind + body.next }}'}
response:
  items: ${{ filter(body.rows, .kind == args.kind) }}
  failed_when: ${{ args.kind == "z" }}
  error: No ${{ args.kind }} here`)
	result := newClient(t, c).Send(t.Context(), newCall(t, c, `{"kind": "b"}`))
	equal(t, "body", jsonvalue.Text(result.Body), `{"rows":[{"kind":"a"},{"kind":"b"}]}`)
	equal(t, "cursor", api.requests()[1].URL.RawQuery, "cursor=bn")

	call := newCall(t, c, `{"kind": "z"}`)
	call.Public = withArgs(t, `{"kind": "masked"}`)
	wantProblem(t, newClient(t, c).Send(t.Context(), call), "No masked here")
}

func TestWrittenMapsInAFormBecomeBracketedKeys(t *testing.T) {
	t.Parallel()
	c := compile(t, "http://127.0.0.1:1", "", "request: {api: shop, method: POST, path: /x, form: {meta: {a: 1}, lines: [{n: 2}]}}")
	equal(t, "form", newCall(t, c, "{}").Request.Body, "meta%5Ba%5D=1&lines%5B0%5D%5Bn%5D=2")
}
