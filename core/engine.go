// Package core is Countersign's engine. It turns what a person says into a
// checked request, and sends a write only after the right people approve it, at
// most once.
//
// Every call that returns a [Result] follows two rules. A refusal is a Result
// with [StatusFailed] and a sentence for the person. An error means that the
// store or the context failed; the call may then be repeated with the same
// [Caller.RequestID].
//
// This package holds the API and the order of a turn. The rules of approval are in
// core/internal/approval, and docs/architecture.md has the map.
package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/hook"
	"github.com/countersign-bot/countersign/core/internal/limit"
	"github.com/countersign-bot/countersign/core/internal/publish"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/retry"
	"github.com/countersign-bot/countersign/internal/state"
)

// ErrOutdated is returned, to a caller with ReplyTo set, for a card that a replica
// with a newer configuration made. Nothing was changed: repeat the call there.
var ErrOutdated = card.ErrOutdated

// Options are what an [Engine] is made from.
type Options struct {
	injected
	// Catalog and Store are required.
	Catalog *config.Catalog
	Store   *Store
	// Models may be empty: routing is then lexical, and forms collect the values.
	Models Models
	// CredentialKeys encrypt what is stored: keys of 32 bytes in base64, separated
	// by commas, newest first. They are required where the catalog has personal
	// tokens or sensitive arguments.
	CredentialKeys string
	// PublicURL is where browsers reach [Engine.SignInHandler], without the /oauth/. If it is
	// empty, nobody can sign in, and an `oauth2_user` API takes tokens as a `user` one does.
	PublicURL string
	// Transport, if set, replaces the network for calls to APIs and subscriptions. It must not follow
	// redirects or repeat a request, and the dial guard of restricted mode is then its own job.
	Transport http.RoundTripper
	Hooks     Hooks
	// Logger defaults to slog's.
	Logger *slog.Logger
}

// Models are the language models that an engine uses. Either may be nil.
type Models struct {
	// Routing proposes calls.
	Routing model.Model
	// Presentation explains results and makes conversation. It defaults to Routing.
	Presentation model.Model
}

// These let this module reach inside an engine, and add nothing to its API.
type (
	handle   = backend.Handle
	injected = backend.Injected
)

// Engine runs conversations and approvals. It is safe for concurrent use, and
// any number of engines may share one Postgres store.
type Engine struct {
	handle
	store        state.Store
	services     turn.Services
	tokens       apicall.Tokens
	pauses       retry.Pauses
	transport    http.RoundTripper
	hooks        Hooks
	log          *slog.Logger
	trail        audit.Keeper
	config       atomic.Pointer[turn.Config]
	lastPrune    atomic.Int64
	reconfigured atomic.Pointer[reconfiguration]
	throwAwayKey bool
	visitor      bool
	senders      senders
	watchers     watchers
	publisher    *publish.Publisher
	quotaLines   hook.Lines
	askingDue    atomic.Bool
}

// New makes an engine, and seals stored tokens again if the newest key has changed.
// It refuses a database that belongs to another bot, or that the keys cannot read.
func New(ctx context.Context, options Options) (*Engine, error) {
	if options.Store == nil {
		return nil, errors.New("an engine needs a store")
	}
	keys, err := keyring.Parse(options.CredentialKeys)
	if err != nil {
		return nil, fmt.Errorf("BOT_CREDENTIAL_KEYS: %w", err)
	}
	publicURL, err := readPublicURL(options.PublicURL)
	if err != nil {
		return nil, fmt.Errorf("BOT_PUBLIC_URL: %w", err)
	}
	store, hidden := options.Store.open(), backend.HiddenIn(&options.injected)
	if hidden.ThrowAwayKey {
		keys = keys.WithoutSigners()
	}
	sources := hidden.Sources
	sources.Clock, sources.Random = cmp.Or(sources.Clock, clock.System), cmp.Or(sources.Random, random.New())
	e := &Engine{
		store: guardingFacts(store), transport: options.Transport, hooks: options.Hooks, log: cmp.Or(options.Logger, slog.Default()),
		tokens: apicall.Tokens{Store: store, Keys: keys, Clock: sources.Clock, Random: sources.Random, PublicURL: publicURL},
		pauses: retry.Pauses(sources), throwAwayKey: hidden.ThrowAwayKey, visitor: hidden.Visitor,
		services: turn.Services{
			Store: factGuard{store}, Keys: keys, Clock: sources.Clock, Random: sources.Random,
			Limiter: limit.New(store, sources.Clock), Platforms: &access.Platforms{},
		},
	}
	e.trail = audit.Keeper{Store: store, Keys: keys, Log: e.log}
	e.publisher = &publish.Publisher{Store: store, Clock: sources.Clock, Pauses: e.pauses, Log: e.log}
	e.handle = backend.NewHandle(backend.Parts{
		Sources: sources, Store: store, Keys: keys, Explain: e.explain, Review: e.review, Catalog: func() *catalog.Catalog { return e.config.Load().Catalog },
	})
	if err := e.Reload(ctx, options.Catalog, options.Models); err != nil {
		return nil, err
	}
	if err := e.checkpoint(ctx); err != nil {
		return nil, err
	}
	if err := e.tokens.Rotate(ctx); err != nil {
		return nil, fmt.Errorf("sealing tokens under the newest key: %w", err)
	}
	return e, nil
}

// Reload replaces the configuration. Calls under way finish with the old one,
// which also stays in force after an error. Only the pending confirmations of
// tools that changed become void, at the next sweep or press.
func (e *Engine) Reload(ctx context.Context, compiled *config.Catalog, models Models) error {
	if compiled == nil {
		return errors.New("an engine needs a catalog")
	}
	c := catalog.Unseal((*catalog.Sealed)(compiled))
	if secret := c.WhatNeedsKeys(); secret != "" && !e.services.Keys.Encrypts() {
		return fmt.Errorf("%s, so BOT_CREDENTIAL_KEYS must be set: make a key with `openssl rand -base64 32`", secret)
	}
	if err := e.claim(ctx, c); err != nil {
		return err
	}
	snapshot, err := e.store.Load(ctx, state.Query{})
	if err != nil {
		return fmt.Errorf("reading the store's clock: %w", err)
	}
	requests := request.NewClient(c, e.transport, e.pauses)
	if old := e.config.Swap(turn.NewConfig(c, requests, models.Routing, models.Presentation, snapshot.Now)); old != nil {
		old.Requests.CloseIdle()
	}
	e.reconfigured.Store(&reconfiguration{loaded: e.services.Clock.Now()})
	return nil
}

// Attach says that cards for a platform are to be queued for delivery, and names
// its directory, which may be nil. Package adapters calls it for each platform.
func (e *Engine) Attach(platform string, directory Directory) {
	var groups access.Directory
	if profiles, has := directory.(ProfileDirectory); has {
		groups = hostProfiles{hostDirectory{directory}, profiles}
	} else if directory != nil {
		groups = hostDirectory{directory}
	}
	e.services.Platforms.Attach(platform, groups)
}
