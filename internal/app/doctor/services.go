package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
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
	"github.com/countersign-bot/countersign/internal/publicnet"
)

const (
	connectTimeout = 10 * time.Second
	notTried       = "It was not tried, because a variable that it needs is not set."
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
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: new(net.Dialer).DialContext, TLSClientConfig: &tls.Config{RootCAs: api.RootCAs}}
	if publicOnly {
		publicnet.Confine(transport)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	reached, err := connect(ctx, transport, api.BaseURL)
	if err == nil && api.Auth.TokenURL != "" && !app.Unset(api.Auth.TokenURL) {
		_, err = connect(ctx, transport, api.Auth.TokenURL)
	}
	if err == nil {
		return Finding{Subject: api.Name + ": " + reached + " takes connections (its credential was not tried)"}
	}
	advice := "Check its address, that it is up, and that this machine may reach it."
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		advice = "Check the host's name. For a private certificate authority, see docs/apis.md."
	}
	return Finding{Subject: api.Name + ": " + api.BaseURL, Problem: err.Error(), Advice: advice}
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
	settings := transport.TLSClientConfig.Clone()
	settings.ServerName = target.Hostname()
	return reached, tls.Client(conn, settings).HandshakeContext(ctx)
}
