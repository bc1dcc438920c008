// Package slack connects an [adapters.Hub] to one Slack workspace, over Socket
// Mode or signed HTTP. manifest.yaml, beside this file, describes the app to install.
//
// It acknowledges an event only once the hub has stored it, and no text that it posts
// can ping anyone or unfurl a link.
package slack

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/cache"
)

// Options are an app's credentials. AppToken or SigningSecret must be set.
type Options struct {
	// BotToken is the value of SLACK_BOT_TOKEN. It is required.
	BotToken string
	// AppToken is the value of SLACK_APP_TOKEN. With it, events come by Socket Mode.
	AppToken string
	// SigningSecret is the value of SLACK_SIGNING_SECRET. With it, [Adapter.ServeHTTP] takes events.
	SigningSecret string
	// APIURL is the value of SLACK_API_URL. Default: https://slack.com/api/.
	APIURL string
}

// Adapter is Slack as an [adapters.Platform]. It logs through the hub.
type Adapter struct {
	options Options
	http    *http.Client
	api     *slack.Client
	groups  *directory
	people  cache.Map[string, *slack.User]
	locales cache.Map[string, string]
	dms     cache.Map[string, string]
	rosters cache.Map[string, []string]
	health  health
	// silence is how long a connection may bring nothing, not even a ping, before it is replaced.
	silence time.Duration
	// intake is set while Listen runs.
	intake atomic.Pointer[intake]
}

var (
	_ adapters.Platform     = (*Adapter)(nil)
	_ adapters.Resolver     = (*Adapter)(nil)
	_ adapters.HomePlatform = (*Adapter)(nil)
	_ adapters.Uploader     = (*Adapter)(nil)
	_ adapters.Diagnoser    = (*Adapter)(nil)
	_ http.Handler          = (*Adapter)(nil)
)

// callTimeout bounds each request, because the client library sets no bound of its own.
const callTimeout = 10 * time.Second

// New checks the options. It makes no request.
func New(options Options) (*Adapter, error) {
	options = Options{
		BotToken:      strings.TrimSpace(options.BotToken),
		AppToken:      strings.TrimSpace(options.AppToken),
		SigningSecret: strings.TrimSpace(options.SigningSecret),
		APIURL:        strings.TrimSuffix(cmp.Or(strings.TrimSpace(options.APIURL), slack.APIURL), "/") + "/",
	}
	if err := options.check(); err != nil {
		return nil, err
	}
	a := &Adapter{
		options: options,
		silence: usualSilence,
		http: &http.Client{
			Timeout:   callTimeout,
			Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute},
			// A redirect would carry the token, which is in the body, to another host.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	a.api = slack.New(options.BotToken,
		slack.OptionAppLevelToken(options.AppToken), slack.OptionAPIURL(options.APIURL), slack.OptionHTTPClient(withoutEchoes{a.http}))
	a.groups = &directory{adapter: a}
	return a, nil
}

func (o Options) check() error {
	address, err := url.Parse(o.APIURL)
	switch {
	case o.BotToken == "":
		return errors.New("SLACK_BOT_TOKEN is not set: copy the Bot User OAuth Token from the app's OAuth & Permissions page")
	case o.AppToken == "" && o.SigningSecret == "":
		return errors.New("SLACK_BOT_TOKEN needs SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP) beside it")
	case strings.HasPrefix(o.BotToken, "xapp-") || strings.HasPrefix(o.AppToken, "xoxb-"):
		return errors.New("SLACK_BOT_TOKEN takes the token that starts with xoxb-, and SLACK_APP_TOKEN the one that starts with xapp-")
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http":
		return errors.New("SLACK_API_URL must be an address such as " + slack.APIURL)
	}
	return nil
}

// Traits gives Slack's sizes, and its user groups as the directory.
func (a *Adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name: "slack", Command: "/countersign", Directory: a.groups, Limits: limits,
		Hears: adapters.HearsThreads, ChosenNames: true, DoubleClick: 500 * time.Millisecond,
	}
}

// Listen takes events until ctx ends. It returns an error if Slack refuses a
// token at the start, or the app-level token later.
func (a *Adapter) Listen(ctx context.Context, inlet *adapters.Inlet) error {
	return a.listen(ctx, inlet)
}

// inlet is what the adapter uses of an [adapters.Inlet].
type inlet interface {
	Receive(ctx context.Context, event adapters.Event, ack func(adapters.Ack) error) error
	SetHealth(err error)
	Logger() *slog.Logger
}

func (a *Adapter) listen(ctx context.Context, inlet inlet) error {
	defer a.http.CloseIdleConnections()
	a.health.reportTo(inlet.SetHealth)
	defer a.health.reportTo(nil)
	self, err := a.awaitIdentity(ctx)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	in := &intake{adapter: a, inlet: inlet, self: self}
	a.intake.Store(in)
	defer a.intake.Store(nil)

	watching, stop := context.WithCancel(ctx)
	defer stop()
	go a.watchToken(watching)
	if a.options.AppToken != "" {
		return unlessStopped(ctx, in.runSocket(ctx))
	}
	a.health.setLink(nil)
	<-ctx.Done()
	return nil
}

func unlessStopped(ctx context.Context, err error) error {
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}
