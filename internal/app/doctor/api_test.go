package doctor

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/testkit/certtest"
)

func TestAPIsAreCheckedAsFarAsAToken(t *testing.T) {
	t.Parallel()
	authority := certtest.New(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Content-Type", "application/json"); r.URL.Path != "/token" {
			t.Errorf("the API got %s", r.URL)
		}
		if r.FormValue("audience") == "" {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `{"error":"access_denied","error_description":"No audience for s3cret-value"}`)
			return
		}
		fmt.Fprint(w, `{"access_token":"issued"}`)
	}))
	server.TLS, server.Config.ErrorLog = authority.Server(time.Hour), log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	certified := fmt.Sprintf("client_cert_file: %q, client_key_file: %[1]q, ", authority.Issue(time.Hour))
	client := certified + "auth: {token_url: '" + server.URL + "/token', client_id: bot, client_secret_env: KEY, type: "
	for name, c := range map[string][2]string{
		"no certificate": {"", "requires a client certificate"},
		"no audience":    {client + "oauth2}", "HTTP 403 access_denied No audience for [redacted]"},
		"a token":        {client + "oauth2, params: {audience: shop}}", "gave a token"},
		"sign-in":        {client + "oauth2_user, authorize_url: '" + server.URL + "'}", "its credential was not tried"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compiled, err := config.Parse("bot.yaml", fmt.Appendf(nil, "version: 1\napis:\n  a: {base_url: %q, ca_file: %q, %s}\ntools:\n  t: {request: {api: a, method: GET, path: /}}",
				server.URL, authority.File, c[0]), config.Options{LookupEnv: func(string) (string, bool) { return "s3cret-value", true }})
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(checkAPIs(t.Context(), compiled)); !strings.Contains(got, c[1]) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestAKeyInAnAddressIsNotPrinted(t *testing.T) {
	t.Parallel()
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	source := "version: 1\napis:\n  chat:\n    base_url: " + closed.URL + "/bot${{ env.KEY }}\ntools:\n  ping: {description: Ping., request: {api: chat, method: GET, path: /ping}}"
	compiled, err := config.Parse("bot.yaml", []byte(source), config.Options{LookupEnv: func(string) (string, bool) { return "a1b2c3d4e5", true }})
	if err != nil {
		t.Fatal(err)
	}
	if found := checkAPIs(t.Context(), compiled)[0]; found.Problem == "" || strings.Contains(fmt.Sprint(found), "a1b2c3d4e5") {
		t.Errorf("%+v", found)
	}
}
