package httpapi_test

import (
	"strings"
	"testing"
)

const oneAtATime = `
  one_by_one:
    description: Page through Ada's orders.
    request: {api: shop, method: GET, path: /orders, query: {email: ada@example.com}}
    response: {items: "${{ body.orders }}", max_items: 1}
`

func TestAListIsPagedExportedAndCleared(t *testing.T) {
	t.Parallel()
	h := newHost(t, oneAtATime)
	first := h.call("POST /v1/invoke", sam+`"tool":"one_by_one"}`, 200, `"more":true`)
	list := `"list":"` + first.List.ID + `"}`
	if second := h.call("POST /v1/more", sam+list, 200, "1002"); strings.Contains(second.Text, "1001") {
		t.Errorf("the second page is %s", second.Text)
	}
	h.call("POST /v1/export", `{"session":"s","user":"eve",`+list, 403, "forbidden")
	if file := h.call("POST /v1/export", `{"session":"s","user":"sam"}`, 200, "one_by_one.csv").File; !strings.Contains(string(file.Content), "1001") || !strings.Contains(string(file.Content), "1002") {
		t.Errorf("the file holds %s", file.Content)
	}
	h.call("POST /v1/clear", `{"session":"s","user":"sam"}`, 200, "completed")
	h.call("POST /v1/more", sam+list, 409, "stale")
}

func TestOnlyTheHostChoosesTheLanguageAndPresentationOrGoesOnWithAList(t *testing.T) {
	t.Parallel()
	h := newHost(t, agents)
	h.call("POST /v1/chat", sam+`"text":"help","locale":"de-DE","present":"raw"}`, 200, `"language":"de"`)
	h.call("POST /v1/chat", sam+`"text":"help","present":"sung"}`, 400, "explained")
	ci := h.asAgent("ci")
	for _, field := range []string{"locale", "present"} {
		ci.call("POST /v1/invoke", `{"session":"s","tool":"release","`+field+`":"raw"}`, 400, field)
	}
	for _, route := range []string{"more", "export", "clear"} {
		ci.call("POST /v1/"+route, `{"session":"s"}`, 403, "forbidden")
	}
}
