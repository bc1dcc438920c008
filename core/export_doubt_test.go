package core_test

import (
	"net/http"
	"testing"

	"github.com/countersign-bot/countersign/core"
)

func TestTheFileOfAListThatA400EndedSaysSo(t *testing.T) {
	t.Parallel()
	dana := shopBehind(t, func(w http.ResponseWriter, r *http.Request, shop http.Handler) {
		if r.URL.Query().Get("page") == "2" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		shop.ServeHTTP(w, r)
	})
	listed := dana.say("list orders kim@example.com").says("there may be more")
	dana.must(dana.Export(t.Context(), core.PromptRequest{Caller: dana.caller})).is(listed.Status).says("there may be more")
}
