//go:build linux

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/certtest"
)

const silenceOverTLS = `version: 1
apis:
  alerts: {base_url: "https://%s/api/v2", ca_file: %q, %s}
tools:
  silence:
    description: Silence an alert.
    request:
      api: alerts
      method: POST
      path: /silences
      body:
        matchers: [{name: alertname, value: DiskFull, isRegex: false}]
        startsAt: "2020-01-01T00:00:00Z"
        endsAt: "2200-01-01T00:00:00Z"
        createdBy: bot
        comment: Over mutual TLS
`

func TestAlertmanagerThatRequiresAClientCertificate(t *testing.T) {
	t.Parallel()
	binary, h := program(t, "ALERTMANAGER_BIN", "prometheus-alertmanager", "alertmanager"), newHome(t)
	authority, address := certtest.New(t), freeAddress(t)
	own, issuer := must(os.ReadFile(authority.Issue(time.Hour)))(t), must(os.ReadFile(authority.File))(t)
	web := fmt.Sprintf("tls_server_config: {cert_file: %q, key_file: %[1]q, client_ca_file: %q, client_auth_type: RequireAndVerifyClientCert}",
		h.write("server.pem", string(own)), h.write("ca.pem", string(issuer)))
	server := h.command(binary, "--config.file="+h.write("alertmanager.yml", "route: {receiver: none}\nreceivers: [{name: none}]\n"),
		"--web.config.file="+h.write("web.yml", web), "--storage.path="+h.dir, "--web.listen-address="+address, "--cluster.listen-address=")
	check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})

	settings := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{must(tls.X509KeyPair(own, own))(t)}}
	settings.RootCAs.AppendCertsFromPEM(issuer)
	observer := &http.Client{Transport: &http.Transport{TLSClientConfig: settings, DisableKeepAlives: true}}
	var silences []json.RawMessage
	listed := func() bool {
		response, err := observer.Do(must(http.NewRequestWithContext(patient(t), http.MethodGet, "https://"+address+"/api/v2/silences", nil))(t))
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return json.NewDecoder(response.Body).Decode(&silences) == nil
	}
	check(t, eventually(patient(t), 50*time.Millisecond, listed))

	presenting := func(from *certtest.Authority) string {
		return fmt.Sprintf("client_cert_file: %q, client_key_file: %[1]q", from.Issue(time.Hour))
	}
	for _, c := range []struct {
		keys, says string
		status     core.Status
		silences   int
	}{
		{"", "requires a client certificate", core.StatusFailed, 0},
		{presenting(certtest.New(t)), "refused the bot's client certificate", core.StatusFailed, 0},
		{presenting(authority), "Done", core.StatusCompleted, 1},
	} {
		b := startBot(t, h.write("bot.yaml", fmt.Sprintf(silenceOverTLS, address, authority.File, c.keys)), database(t))
		card := b.expect(core.StatusNeedsConfirmation, "invoke", call{User: "kim", Session: "s", Tool: "silence"}).Confirmation
		result := b.expect(c.status, "confirm", call{User: "kim", Confirmation: card.ID})
		if !listed() || len(silences) != c.silences || !strings.Contains(result.Text, c.says) {
			t.Errorf("Alertmanager has %d silences after: %s", len(silences), result.Text)
		}
		b.stop()
	}
}
