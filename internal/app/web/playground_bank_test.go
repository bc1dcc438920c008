package web_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
)

// playBank opens a playground over an API that goes wrong in each way.
func playBank(t *testing.T) (*tab, *markupShop) {
	inParallel(t)
	writes := &markupShop{}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("weak")) {
			w.WriteHeader(http.StatusUnprocessableEntity)
			_, _ = io.WriteString(w, `{"spelled":"W-E-A-K"}`)
			return
		}
		switch r.URL.Path {
		case "/queue":
			w.WriteHeader(http.StatusAccepted)
		case "/refuse":
			w.WriteHeader(http.StatusUnprocessableEntity)
			_, _ = io.WriteString(w, `{"detail":"Only 40 EUR is left.","code":"over_limit","access_token":"tok-0123456789"}`)
		case "/stall":
			<-r.Context().Done()
		case "/drop":
			panic(http.ErrAbortHandler)
		case "/balance":
			_, _ = io.WriteString(w, `{"fine":true}`)
		default:
			writes.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(api.Close)
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	source, err := os.ReadFile("testdata/bank.yaml")
	must(t, err)
	variables := map[string]string{"API": api.URL, "CLOSED": closed.URL}
	compiled, err := config.Parse("bank.yaml", source, config.Options{LookupEnv: func(name string) (string, bool) {
		return variables[name], variables[name] != ""
	}})
	must(t, err)
	return play(t, playground.Options{Catalog: compiled, Live: true}), writes
}

// approve starts a tool that its requester may approve, and does.
func (b *tab) approve(line string) {
	b.t.Helper()
	b.say("/bot run " + line)
	b.press(".card button", "Approve")
}
