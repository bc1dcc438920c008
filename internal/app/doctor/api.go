package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/handshake"
	"github.com/countersign-bot/countersign/internal/publicnet"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/visible"
	"golang.org/x/oauth2"
)

const (
	connectTimeout  = 10 * time.Second
	verdictWait     = time.Second
	maxRefusalChars = 300
	notTried        = "It was not tried, because a variable that it needs is not set."
)

func checkAPIs(ctx context.Context, compiled *config.Catalog) []Finding {
	declared := app.Declared(compiled)
	findings := make([]Finding, len(declared.APIs))
	var running sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(declared.APIs)) {
		running.Go(func() { findings[i] = checkAPI(ctx, declared.APIs[name], declared.PublicOnly) })
	}
	running.Wait()
	return findings
}

func checkAPI(ctx context.Context, api *catalog.API, publicOnly bool) Finding {
	if app.Unset(api.BaseURL) {
		return Finding{Subject: api.Name, Problem: notTried, Warning: true}
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: new(net.Dialer).DialContext, TLSClientConfig: api.TLS()}
	if publicOnly {
		publicnet.Confine(transport)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	defer transport.CloseIdleConnections()
	reached, err := connect(ctx, transport, api.BaseURL)
	if err != nil {
		return unreachable(api, api.BaseURL, err)
	}
	credential := "its credential was not tried"
	switch auth := api.Auth; {
	case auth.TokenURL == "" || app.Unset(auth.TokenURL):
	case auth.Personal() || api.Incomplete:
		_, err = connect(ctx, transport, auth.TokenURL)
	default:
		client := &http.Client{Transport: handshake.Watch(transport), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		_, err = auth.ClientCredentials().Token(context.WithValue(ctx, oauth2.HTTPClient, client))
		credential = "its token endpoint gave a token"
	}
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		// The rest of the answer could hold a token.
		problem := fmt.Sprintf("The token endpoint answered HTTP %d %s %s", refusal.Response.StatusCode, refusal.ErrorCode, refusal.ErrorDescription)
		return Finding{
			Subject: api.Name + ": " + api.Auth.TokenURL, Problem: visible.Line(redact.Text(problem, []string{api.Auth.Secret}), maxRefusalChars),
			Advice: "Check token_url, client_id, the client secret and scopes, and whether the provider wants params, such as audience.",
		}
	}
	if err != nil {
		return unreachable(api, api.Auth.TokenURL, err)
	}
	return Finding{Subject: api.Name + ": " + reached + " takes connections (" + credential + ")"}
}

func unreachable(api *catalog.API, address string, err error) Finding {
	advice := cmp.Or(handshake.Fault(err, api.ClientCertificate != nil).String(), "Check its address, that it is up, and that this machine may reach it.")
	return Finding{Subject: api.Name + ": " + redact.Text(address, api.PathSecrets), Problem: err.Error(), Advice: advice}
}

// connect goes as far as the TLS handshake, since any request might have an effect. It returns the host that it reached.
func connect(ctx context.Context, transport *http.Transport, address string) (string, error) {
	target, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	reached := target.Host
	if transport.Proxy != nil {
		if proxy, _ := transport.Proxy(&http.Request{URL: target}); proxy != nil {
			target, reached = proxy, "its proxy "+proxy.Host
		}
	}
	conn, err := transport.DialContext(ctx, "tcp", net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), target.Scheme)))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	if target.Scheme != "https" {
		return reached, nil
	}
	return reached, shakeHands(ctx, conn, transport.TLSClientConfig.Clone(), target.Hostname())
}

func shakeHands(ctx context.Context, conn net.Conn, settings *tls.Config, host string) error {
	asked, own := false, settings.GetClientCertificate
	settings.ServerName, settings.ClientSessionCache = host, nil
	settings.GetClientCertificate = func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		if asked = true; own == nil {
			return &tls.Certificate{}, nil
		}
		return own(request)
	}
	secure := tls.Client(conn, settings)
	if err := secure.HandshakeContext(ctx); err != nil || !asked {
		return err
	}
	// In TLS 1.3 a server refuses a certificate after the client's handshake has ended, and accepts one in silence.
	if err := secure.SetReadDeadline(time.Now().Add(verdictWait)); err != nil {
		return err
	}
	if _, err := secure.Read(make([]byte, 1)); handshake.Refused(err) {
		return err
	}
	return nil
}
