package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/httpapi"
	"github.com/countersign-bot/countersign/adapters/mcp"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/app/telemetry"
)

// service is `bot run`: its flags, and what it has started so far.
type service struct {
	httpAddress, pprofAddress string
	maxConns                  int

	source    *app.Source
	platforms app.Platforms
	telemetry *telemetry.Telemetry
	app       *app.App
	hub       *adapters.Hub
	hangups   chan os.Signal
}

func runCommand() *cobra.Command {
	s := &service{hangups: make(chan os.Signal, 1)}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Serve Slack, Discord and HTTP",
		Long:  "Migrates the database, then serves every platform whose tokens are set, and HTTP with --http.\nSIGHUP reloads the configuration. SIGTERM lets the work in hand finish, then exits.",
		Args:  cobra.NoArgs,
	}
	flags := addConfigFlags(cmd)
	cmd.Flags().StringVar(&s.httpAddress, "http", "", "serve the HTTP API, hooks, health and metrics on `ADDR`, as in 127.0.0.1:8080")
	cmd.Flags().StringVar(&s.pprofAddress, "pprof", "", "serve Go's profiler on a loopback `ADDR`")
	cmd.Flags().IntVar(&s.maxConns, "db-connections", 0, "the most connections to the database (default 16)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := s.checkFlags(); err != nil {
			return err
		}
		if s.source, err = flags.source(); err != nil {
			return err
		}
		signal.Notify(s.hangups, syscall.SIGHUP)
		return untilStopped(cmd.Context(), s.run(cmd.Context()))
	}
	return cmd
}

// routes are all that --http serves.
func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", app.Alive)
	mux.Handle("GET /readyz", s.app.Ready(s.hub))
	mux.Handle("GET /metrics", s.telemetry.Metrics())
	api := s.telemetry.JoinTrace(httpapi.Handler(s.app.Engine, httpapi.Options{Token: app.Getenv("BOT_HTTP_TOKEN")}))
	mux.Handle("/v1", api)
	mux.Handle("/v1/", api)
	mux.Handle("/hooks/", s.telemetry.CountHooks(s.app.Engine, api))
	mux.Handle("/mcp", mcp.Handler(s.app.Engine, mcp.Options{}))
	mux.Handle("/oauth/", s.app.Engine.SignInHandler())
	s.mountOperatorView(mux)
	if s.platforms.SlackHTTP != nil {
		mux.Handle("/slack/", s.platforms.SlackHTTP)
	}
	return mux
}

func (s *service) checkFlags() error {
	if _, _, err := net.SplitHostPort(s.httpAddress); s.httpAddress != "" && err != nil {
		return usagef("--http takes a host and a port, as in 127.0.0.1:8080, or :8080 for every interface")
	}
	if s.pprofAddress != "" && !app.IsLoopback(s.pprofAddress) {
		return usagef("--pprof takes a loopback address, as in 127.0.0.1:6060, because the profiler asks for no token")
	}
	return nil
}

// prepare finds what is wrong before a database is started.
func (s *service) prepare(ctx context.Context) (*config.Catalog, error) {
	compiled, err := loadAdvising(s.source)
	if err != nil {
		return nil, err
	}
	app.LogWarnings(ctx, compiled)
	if err := app.CheckPublicURL(compiled); err != nil {
		return nil, err
	}
	if s.httpAddress == "" && app.SignInAPI(compiled) != "" {
		slog.WarnContext(ctx, "sign-in links will work only if another replica serves BOT_PUBLIC_URL, because this one has no --http ADDR")
	}
	switch s.platforms, err = app.PlatformsFromEnv(); {
	case err != nil:
		return nil, err
	case s.httpAddress == "" && s.platforms.NeedsHTTP:
		return nil, errors.New("with SLACK_SIGNING_SECRET, Slack sends its events over HTTP: add --http ADDR, or set SLACK_APP_TOKEN for Socket Mode")
	case s.httpAddress == "" && len(s.platforms.All) == 0:
		return nil, errors.New("nothing to serve: set SLACK_BOT_TOKEN with SLACK_APP_TOKEN, set DISCORD_TOKEN, or add --http ADDR; `bot chat` needs none of them")
	case s.httpAddress != "" && app.Getenv("BOT_HTTP_TOKEN") == "" && len(app.Declared(compiled).Agents) == 0:
		slog.InfoContext(ctx, "the HTTP API under /v1 is off, because BOT_HTTP_TOKEN is not set")
	}
	return compiled, s.checkOperatorToken(ctx)
}

func (s *service) run(ctx context.Context) error {
	compiled, err := s.prepare(ctx)
	if err != nil {
		return err
	}
	if s.telemetry, err = telemetry.New(ctx, version()); err != nil {
		return err
	}
	defer s.telemetry.Close(ctx)
	s.app, err = app.Open(ctx, app.Options{Catalog: compiled, Storage: app.Durable, MaxConns: s.maxConns, Hooks: s.telemetry.Hooks()})
	if err != nil {
		return err
	}
	s.telemetry.WatchBacklogs(s.app.Engine)
	slog.InfoContext(ctx, "starting", "version", version(), "tools", compiled.Len(), "store", s.app.Store.Where, "platforms", s.platforms.Names())
	return errors.Join(s.serve(ctx), s.app.Close())
}

// serve returns once ctx has ended, or one part has failed, and every part has finished what it had in hand.
func (s *service) serve(ctx context.Context) (err error) {
	if s.hub, err = adapters.New(s.app.Engine, adapters.Options{}, s.platforms.All...); err != nil {
		return err
	}
	// A port that is taken must stop the bot before it takes any work.
	var listener net.Listener
	if s.httpAddress != "" {
		if listener, err = listen(ctx, s.httpAddress); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	if listener != nil {
		group.Go(func() error { return app.ServeHTTP(ctx, listener, s.routes()) })
	}
	if s.pprofAddress != "" {
		group.Go(func() error { return s.serveProfiler(ctx) })
	}
	group.Go(func() error { return s.app.Engine.Run(ctx) })
	group.Go(func() error { return s.hub.Run(ctx) })
	for {
		select {
		case <-s.hangups:
			if err := s.app.Reload(ctx, s.source); err != nil {
				slog.ErrorContext(ctx, "the configuration was not reloaded, and the old one stays in force", "error", err)
			}
		case <-ctx.Done():
			slog.InfoContext(ctx, "stopping once the work in hand is done")
			return group.Wait()
		}
	}
}

func (s *service) serveProfiler(ctx context.Context) error {
	listener, err := listen(ctx, s.pprofAddress)
	if err != nil {
		return err
	}
	return app.ServeHTTP(ctx, listener, app.Profiler())
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := app.Listen(ctx, address)
	if err == nil {
		slog.InfoContext(ctx, "listening", "address", listener.Addr().String())
	}
	return listener, err
}
