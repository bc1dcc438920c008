package request

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/testkit/certtest"
)

// guarded starts a server that requires a certificate from the authority.
func guarded(t *testing.T, authority *certtest.Authority, version uint16, handlers ...http.HandlerFunc) *server {
	s := unstarted(t, handlers...)
	s.Config.ErrorLog, s.EnableHTTP2 = log.New(io.Discard, "", 0), true
	s.TLS = authority.Server(time.Hour)
	s.TLS.MaxVersion, s.TLS.NextProtos = version, []string{"h2", "http/1.1"}
	s.StartTLS()
	return s
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	authority := certtest.New(t)
	trust := "ca_file: " + authority.File + "\n"
	presenting := func(file string) string { return trust + "client_cert_file: " + file + "\nclient_key_file: " + file }
	// A large body is still being written when the server hangs up.
	large := "input: {properties: {text: {type: string}}}\nrequest: {api: shop, method: POST, path: /orders, body: '${{ args.text }}'}"
	args := `{"text":"` + strings.Repeat("x", 900_000) + `"}`
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		for name, c := range map[string]struct{ api, problem string }{
			"accepted":          {presenting(authority.Issue(time.Hour)), ""},
			"none":              {trust, "requires a client certificate"},
			"another issuer":    {presenting(certtest.New(t).Issue(time.Hour)), "refused the bot's client certificate"},
			"expired":           {presenting(authority.Issue(-time.Minute)), "refused the bot's client certificate"},
			"unknown authority": {"", "set the API's ca_file"},
		} {
			t.Run(tls.VersionName(version)+", "+name, func(t *testing.T) {
				t.Parallel()
				api, outcome, sent := guarded(t, authority, version, ok), NotSent, 0
				for _, tool := range []string{read, write, large} {
					compiled := compile(t, api.URL, c.api, tool)
					call := newCall(t, compiled, args)
					for range 3 {
						result := newClient(t, compiled).Send(t.Context(), call)
						if c.problem == "" {
							outcome, sent = Done, sent+1
						}
						equal(t, "outcome of "+call.Request.Method, result.Outcome, outcome)
						equal(t, "attempts", len(result.Attempts), 1)
						equal(t, "unhealthy", result.Unhealthy, false)
						wantProblem(t, result, c.problem)
					}
				}
				equal(t, "requests", len(api.requests()), sent)
			})
		}
	}
}

func TestAWriteThatPassedTheHandshakeStaysUnknown(t *testing.T) {
	t.Parallel()
	authority := certtest.New(t)
	file := authority.Issue(time.Hour)
	api := guarded(t, authority, tls.VersionTLS13, hangUp)
	result := api.send(t, "ca_file: "+authority.File+"\nclient_cert_file: "+file+"\nclient_key_file: "+file, write)
	equal(t, "outcome", result.Outcome, Unknown)
	equal(t, "requests", len(api.requests()), 1)
}

func TestOtherFailedHandshakesSayWhatToMend(t *testing.T) {
	t.Parallel()
	authority := certtest.New(t)
	expired := unstarted(t, ok)
	expired.TLS = authority.Server(-time.Minute)
	expired.StartTLS()
	current := guarded(t, authority, tls.VersionTLS13, ok)
	for address, problem := range map[string]string{
		expired.URL: "has expired",
		strings.Replace(current.URL, "127.0.0.1", "localhost", 1): "for another host",
		strings.Replace(serve(t, ok).URL, "http:", "https:", 1):   "does not answer with TLS",
	} {
		c := compile(t, address, "ca_file: "+authority.File, write)
		result := newClient(t, c).Send(t.Context(), newCall(t, c, "{}"))
		equal(t, "outcome", result.Outcome, NotSent)
		wantProblem(t, result, problem)
	}
}

func TestTheTokenEndpointGetsTheClientCertificate(t *testing.T) {
	t.Parallel()
	authority := certtest.New(t)
	issuer, api, file := guarded(t, authority, tls.VersionTLS13, token("issued", 3600)), serve(t, ok), authority.Issue(time.Hour)
	settings := oauth(issuer) + "ca_file: " + authority.File
	wantProblem(t, api.send(t, settings, write), "could not sign in to the API. The API requires a client certificate")
	wantProblem(t, api.send(t, settings+"\nclient_cert_file: "+file+"\nclient_key_file: "+file, write), "")
}
