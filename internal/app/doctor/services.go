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
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/publicnet"
	"github.com/countersign-bot/countersign/providers"
)

const (
	connectTimeout = 10 * time.Second
	notTried       = "It was not tried, because a variable that it needs is not set."
)

func checkModels(ctx context.Context, compiled *config.Catalog) []Finding {
	models, err := providers.FromCatalog(compiled)
	if err != nil {
		return []Finding{{Subject: "models", Problem: err.Error(), Advice: "docs/models.md lists each provider's settings."}}
	}
	var findings []Finding
	declared := app.Declared(compiled)
	if declared.RoutingModel != nil {
		findings = append(findings, checkModel(ctx, "routing", declared.RoutingModel, models.Routing))
	}
	if declared.PresentationModel != nil {
		findings = append(findings, checkModel(ctx, "presentation", declared.PresentationModel, models.Presentation))
	}
	if findings == nil {
		return []Finding{{Subject: "none is configured, so routing is lexical and forms collect the values"}}
	}
	return findings
}

func checkModel(ctx context.Context, purpose string, settings *catalog.Model, m model.Model) Finding {
	finding := Finding{Subject: purpose + ": " + settings.Provider + " " + settings.Model}
	if !app.Usable(settings) {
		finding.Problem, finding.Warning = notTried, true
		return finding
	}
	if _, err := m.Generate(ctx, model.Request{Messages: []model.Message{{Role: model.User, Text: "Reply with the word OK."}}}); err != nil {
		finding.Problem, finding.Advice = err.Error(), modelAdvice(err)
	}
	return finding
}

func modelAdvice(err error) string {
	if failed, ok := errors.AsType[*model.Error](err); ok {
		switch failed.Kind {
		case model.Unauthorized:
			return "Check the key in the variable that api_key_env names."
		case model.QuotaExhausted:
			return "Add credit to the provider's account."
		case model.BadRequest:
			return "Check the model's name, and that this key may use it."
		case model.Truncated:
			return "Raise max_tokens."
		}
	}
	return "Check base_url and that the provider is up, then try again."
}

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
