package request

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func TestA2xxThatLooksLikeARefusalDrawsAWarning(t *testing.T) {
	t.Parallel()
	const warning = "Warning: the API's answer looks like a refusal, although its status says success"
	for _, c := range [][3]string{
		{"", `{"ok":false,"error":"channel_closed"}`, warning + ": channel_closed"},
		{"", `{"success":false,"trace":"x"}`, warning + "."},
		{"response: {show: [id]}", `{"data":null,"errors":[{"message":"Forbidden"}]}`, warning + ": Forbidden"},
		{"response: {error: '${{ body.why }}'}", `{"ok":false,"why":"late","error":"e1"}`, warning + ": late"},
		{"response: {failed_when: '${{ body.code > 0 }}'}", `{"ok":false,"code":0}`, ""},
		{"", `{"ok":true,"errors":[],"error":null,"active":false,"job":{"ok":false}}`, ""},
		{"", `{"ok":[],"success":{},"errors":3}`, ""},
		{"", `[{"ok":false}]`, ""},
		{"response: {format: empty}", `{"ok":false,"error":"locked"}`, warning + ": locked"},
		{"response: {format: text}", `{"errors":["locked"]}`, warning + ": locked"},
		{"response: {format: empty}", `ok`, ""},
	} {
		api := serve(t, page(c[1]))
		result := api.send(t, retryAll, keyedWrite+c[0])
		equal(t, c[1], result.Warning.String(), c[2])
		equal(t, "usable", result.Usable(), true)
		equal(t, "requests", len(api.requests()), 1)
	}
}

func TestTheMessageOfARefusal(t *testing.T) {
	t.Parallel()
	const errors = "response: {error: '${{ body.errors }}'}"
	for _, c := range [][3]string{
		{"", `{"title":"Conflict","detail":"In use","trace":"x"}`, ": In use"},
		{"", `{"errors":["One",{"message":"Two","at":"x"},{"detail":"Three"},{"code":"x"},4]}`, ": One; Two; Three"},
		{"", `{"detail":"Invalid","errors":{"size":["too big","odd"],"name":"taken"}}`, ": Invalid; name: taken; size: too big, odd"},
		{"", `{"errors":[{"code":"x"}],"message":"x","error":"x"}`, "."},
		{"", `{"detail":"Not ` + secret + `\n\u202e"}`, ": Not [redacted] ⟨U+202E⟩"},
		{"", `{"detail":"` + strings.Repeat("x", 999) + `"}`, ": " + strings.Repeat("x", maxMessage-1) + "…"},
		{"response: {private: [detail]}", `{"errors":[{"detail":"4111"}]}`, ": ••••"},
		{"response: {error: '${{ body.message }}'}", `{"detail":"x"}`, "."},
		{errors, `{"errors":[{"message":"One"},{"message":"Two"}]}`, ": One; Two"},
		{errors, `{"errors":[{"code":7}]}`, `: [{"code":7}]`},
		{errors, `{"errors":[]}`, "."},
		{errors, `{"errors":"[E1] Busy"}`, ": [E1] Busy"},
	} {
		result := serve(t, reply(409, c[1])).send(t, "auth: {type: bearer, token_env: KEY}", write+c[0])
		equal(t, c[1], result.Problem.String(), "The API refused the request (HTTP 409 Conflict)"+c[2])
	}
}

func TestCharsets(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"; charset=ISO-8859-1", "\"K\xf6ln\"", "Köln"},
		{`;charset="windows-1256"`, "\"\xe3\xd5\xd1\"", "مصر"},
		{"; charset=Shift_JIS", "\"\x95\x5c\"", "表"},
		{"; charset=utf-16", "\xfe\xff\x00\"\x00\xf6\x00\"", "ö"},
		{"; charset=ISO-8859-1", "\uFEFF\"Köln\"", "Köln"},
		{"; charset=utf8mb4", `"Köln"`, "Köln"},
		{"", "\"\uFFFD\"", "\uFFFD"},
		{"", `"\ud83d\uDE00 \\ud83d"`, `😀 \ud83d`},

		{"; charset=IBM850", "\"K\x94ln\"", "Köln"},

		{"", "\"K\xf6ln\"", "K" + notText + "ln"},
		{"; charset=utf-8", "\"K\xf6ln\"", "K" + notText + "ln"},
		{"; charset=us-ascii", "\"K\xf6ln\"", "K" + notText + "ln"},
		{"; charset=unheard-of", "\"K\xf6ln\"", "K" + notText + "ln"},
		{"; charset=EUC-KR", "\"\xff!\"", notText + "!"},
		{"", `"\ud83d!"`, notText + "!"},
		{"", `"\uDE00\ud83d\ud83d\uDE00"`, notText + notText + "😀"},
	} {
		result := serve(t, reply(200, c[1], "Content-Type", "application/json"+c[0])).send(t, "", read)
		equal(t, c[0]+c[1], jsonvalue.Text(result.Body), c[2])
		wantProblem(t, result, "")
	}
	judged := serve(t, reply(200, "{\"ok\":false,\"detail\":\"K\xf6ln\"}")).send(t, "", write+"response: {failed_when: '${{ !body.ok }}'}")
	equal(t, "a refusal with an invalid byte", judged.Outcome, Refused)
	const latin = "text/plain; charset=latin1"
	text := serve(t, reply(200, "K\xf6ln", "Content-Type", latin, "X-City", "K\xf6ln")).send(t, "", read+"response: {format: text}")
	equal(t, "text and header", jsonvalue.Text(text.Body)+text.Headers["x-city"], "KölnKöln")
	wantProblem(t, serve(t, reply(400, "{\"detail\":\"K\xf6ln\"}", "Content-Type", latin)).send(t, "", write), ": Köln")
	wantProblem(t, serve(t, reply(400, "{\"detail\":\"K\xf6ln\"}")).send(t, "", write), ": K"+notText+"ln")
}

func TestARefusalAfterAGoodPage(t *testing.T) {
	t.Parallel()
	for _, paginate := range []string{"paginate: {type: page}", "paginate: {type: offset}"} {
		for _, c := range []struct {
			second  http.HandlerFunc
			warning string
		}{{reply(404, ""), ""}, {reply(416, ""), ""}, {reply(400, ""), "refused page 2"}, {page(`{"ok":false}`), "looks like a refusal"}} {
			result := serve(t, page("[1]"), c.second).send(t, "", read+paginate)
			wantProblem(t, result, "")
			equal(t, "body", jsonvalue.Text(result.Body), "[1]")
			equal(t, "whole", result.Warning.IsZero(), c.warning == "")
			equal(t, result.Warning.String(), strings.Contains(result.Warning.String(), c.warning), true)
		}
		wantProblem(t, serve(t, reply(404, "")).send(t, "", read+paginate), "404")
	}
	wantProblem(t, serve(t, linked("[1]", "<?p=2>; rel=next"), reply(404, "")).send(t, "", read+"paginate: {type: link}"), "Page 2 could not be read")
}

func TestHeadersOfAnAPI(t *testing.T) {
	t.Parallel()
	api := serve(t, func(w http.ResponseWriter, r *http.Request) { page(jsonvalue.Text([]any{r.Header.Get("X-App")}))(w, r) })
	c := compile(t, api.URL, "headers: {X-App: {env: KEY}, X-Version: 3, X-Region: eu, Content-Type: application/vnd.shop+json}",
		"request: {api: shop, method: PATCH, path: /o, headers: {x-region: us}, body: {n: 1}, content_type: application/merge-patch+json}")
	call := newCall(t, c, "{}")
	result := newClient(t, c).Send(t.Context(), call)
	equal(t, "stored and shown", string(jsonvalue.Encode(call.Request.Headers)), `{"Content-Type":"application/merge-patch+json","X-Version":"3","x-region":"us"}`)
	equal(t, "echo", jsonvalue.Text(result.Body), `["[redacted]"]`)
	for name, want := range map[string]string{"X-App": secret, "X-Version": "3", "X-Region": "us", "Content-Type": "application/merge-patch+json"} {
		equal(t, name, api.requests()[0].Header.Get(name), want)
	}
}

func TestAcceptIsSentButNotStored(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"", write, "application/json"},
		{"", write + "response: {format: text}", ""},
		{"", "request: {api: shop, method: GET, path: /o, headers: {accept: application/hal+json}}", "application/hal+json"},
		{"headers: {Accept: '*/*'}", write, "*/*"},
	} {
		api := serve(t, ok)
		api.send(t, c[0], c[1])
		equal(t, c[1], strings.Join(api.requests()[0].Header.Values("Accept"), ","), c[2])
	}
	stored := Prepared{"POST", "http://127.0.0.1:1/orders", map[string]string{"Content-Type": "application/json"}, `{"n":1}`}
	equal(t, "an open card's request", newCall(t, compile(t, "http://127.0.0.1:1", "", write), "{}").Request.Equal(stored), true)
}

func TestARequestsOwnTimeout(t *testing.T) {
	t.Parallel()
	c := compile(t, serve(t, hang).URL, "timeout: 1h", "request: {api: shop, method: POST, path: /o, timeout: 1s}")
	equal(t, "budget", Budget(c.Tools[0]).String(), "1s")
	wantProblem(t, newClient(t, c).Send(t.Context(), newCall(t, c, "{}")), "in time")
}

func TestASecretHeaderIsRedactedWithoutItsScheme(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, []byte("Token a1b2c3d4e5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	result := serve(t, reply(403, `{"detail":"a1b2c3d4e5 has expired"}`)).send(t, "headers: {Authorization: {file: "+file+"}}", write)
	wantProblem(t, result, ": [redacted] has expired")
}

func TestALinkWithASpaceIsFollowed(t *testing.T) {
	t.Parallel()
	api := serve(t, page(`{"items":[1],"next":"?q=a b%2Fc"}`), page(`{"items":[2]}`))
	wantProblem(t, api.send(t, "", read+"paginate: {type: url, url: '${{ body.next }}'}"), "")
	equal(t, "query", api.requests()[len(api.requests())-1].URL.RawQuery, "q=a%20b%2Fc")
}
