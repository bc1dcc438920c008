package core_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
)

const looksRefused = "looks like a refusal"

// archive is a bot whose API answers every call with a refusal and status 200.
func archive(t *testing.T, response string) *fixture {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"ok":%t,"error":"room_locked"}`, r.URL.Path == "/fine")
	}))
	t.Cleanup(api.Close)
	compiled, err := config.Parse("bot.yaml", fmt.Appendf(nil, `version: 1
apis:
  rooms: {base_url: %q}
tools:
  look: {description: Look., request: {api: rooms, method: GET, path: /room}, response: %s}
  close: {description: Close., request: {api: rooms, method: POST, path: /room}, response: %[2]s}
  sweep: {description: Sweep., request: {api: rooms, method: POST, path: /fine}}
  tidy: {description: Tidy., steps: [{id: a, tool: sweep}, {id: b, tool: close}, {id: c, tool: sweep}]}
`, api.URL, response), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return newFixture(t, func(f *fixture) { f.options.Catalog = compiled })
}

func TestARefusalWithStatus200IsNeverJustDone(t *testing.T) {
	t.Parallel()
	for response, public := range map[string]bool{"{}": true, "{show: [id]}": true, "{show: [id], visibility: private}": false} {
		dana := archive(t, response).user("dana")
		dana.invoke("look", `{}`).is(core.StatusCompleted).says(looksRefused).says("room_locked")

		write := dana.approve(dana.invoke("close", `{}`).card()).is(core.StatusCompleted).says(looksRefused).says("room_locked").Confirmation
		plan := dana.approve(dana.invoke("tidy", `{}`).card()).is(core.StatusCompleted).says(looksRefused + ", at these steps: 2.").Confirmation
		for _, note := range []string{dana.now(write).Note, dana.now(plan).Steps[1].Note} {
			if !strings.Contains(note, looksRefused) || strings.Contains(note, "room_locked") != public {
				t.Errorf("with %s, the card says: %s", response, note)
			}
		}
	}
}

// shopBehind puts a handler before the shop, and pages its orders by number.
func shopBehind(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, shop http.Handler), edits ...string) person {
	return newFixture(t, func(f *fixture) {
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, f.api) }))
		t.Cleanup(api.Close)
		const read = "description: List a customer's orders."
		editing(append(edits, "${{ env.API }}", api.URL, read, read+"\n    paginate: {type: page}")...)(f)
	}).user("dana")
}

const refundKeyboard = `{"email":"kim@example.com","amount":5,"reason":"Keyboard"}`

func TestNothingIsPickedUnaskedFromAListThatA400Ended(t *testing.T) {
	t.Parallel()
	endedBy := func(status int) answer {
		return shopBehind(t, func(w http.ResponseWriter, r *http.Request, shop http.Handler) {
			if r.URL.Query().Get("page") == "2" {
				w.WriteHeader(status)
				return
			}
			shop.ServeHTTP(w, r)
		}, matching("item.product == args.reason")...).invoke("refund_order", refundKeyboard)
	}
	endedBy(http.StatusNotFound).says("Keyboard").card()
	endedBy(http.StatusBadRequest).says(mayBeMore).menu()
}

func TestALookupsBadBytesReachNoCard(t *testing.T) {
	t.Parallel()
	declaring := func(contentType string) answer {
		return shopBehind(t, func(w http.ResponseWriter, r *http.Request, shop http.Handler) {
			answer := httptest.NewRecorder()
			shop.ServeHTTP(answer, r)
			maps.Copy(w.Header(), answer.Header())
			w.Header().Set("Content-Type", contentType)
			_, _ = w.Write(bytes.ReplaceAll(answer.Body.Bytes(), []byte("Keyboard"), []byte("Keyboard fran\xe7ais")))
		}, matching("item.product startsWith args.reason")...).invoke("refund_order", refundKeyboard)
	}
	declaring("application/json; charset=ISO-8859-1").says("Keyboard français").card()
	declaring("application/json").fails(core.CodeAPIError).says("not valid text")
}
