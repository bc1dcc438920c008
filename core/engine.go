// Package core is Countersign's engine. It turns what a person says into a
// checked request, and sends a write only after the right people approve it, at
// most once.
//
// Every call that returns a [Result] follows two rules. A refusal is a Result
// with [StatusFailed] and a sentence for the person. An error means that the
// store or the context failed; the call may then be repeated with the same
// [Caller.RequestID].
package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/state"
)

// ErrOutdated is returned, to a caller with ReplyTo set, for a card that a replica
// with a newer configuration made. Nothing was changed: repeat the call there.
var ErrOutdated = errors.New("the card was made under a newer configuration than this replica has")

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
	// Transport, if set, replaces the network for calls to APIs. It must not follow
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
	store       state.Store
	keys        *keyring.Keyring
	transport   http.RoundTripper
	hooks       Hooks
	log         *slog.Logger
	limiter     *limiter
	current     atomic.Pointer[setup]
	directories sync.Map // platform name to attachment
	lastPrune   atomic.Int64
}

// setup is one configuration and all that is built from it. A turn uses one throughout.
type setup struct {
	catalog *catalog.Catalog
	router  *route.Router
	client  *request.Client
	models  Models
	// sensitive finds a sensitive field's value in a message. It may be nil.
	sensitive *regexp.Regexp
	// ownPresenter means that the presentation model was configured, not defaulted.
	ownPresenter bool
	// configured, on the store's clock, tells the newer of two replicas' configurations.
	configured time.Time
}

type attachment struct{ directory Directory }

// New makes an engine, and seals stored tokens again if the newest key has changed.
func New(ctx context.Context, options Options) (*Engine, error) {
	if options.Store == nil {
		return nil, errors.New("an engine needs a store")
	}
	keys, err := keyring.Parse(options.CredentialKeys)
	if err != nil {
		return nil, fmt.Errorf("BOT_CREDENTIAL_KEYS: %w", err)
	}
	store, sources := options.Store.open(), *backend.SourcesOf(&options.injected)
	sources.Clock, sources.Random = cmp.Or(sources.Clock, clock.System), cmp.Or(sources.Random, random.New())
	e := &Engine{
		store: store, keys: keys, transport: options.Transport, hooks: options.Hooks,
		log: cmp.Or(options.Logger, slog.Default()), limiter: newLimiter(store),
	}
	e.handle = backend.NewHandle(backend.Parts{
		Sources: sources, Store: store, Keys: keys, Catalog: func() *catalog.Catalog { return e.current.Load().catalog },
	})
	if err := e.Reload(ctx, options.Catalog, options.Models); err != nil {
		return nil, err
	}
	if err := e.rotateCredentials(ctx); err != nil {
		return nil, fmt.Errorf("sealing tokens under the newest key: %w", err)
	}
	return e, nil
}

// Reload replaces the configuration. Calls under way finish with the old one,
// which also stays in force after an error. Only the pending confirmations of
// tools that changed become void.
func (e *Engine) Reload(ctx context.Context, compiled *config.Catalog, models Models) error {
	if compiled == nil {
		return errors.New("an engine needs a catalog")
	}
	c := catalog.Unseal((*catalog.Sealed)(compiled))
	if secret := c.WhatNeedsKeys(); secret != "" && !e.keys.Encrypts() {
		return fmt.Errorf("%s, so BOT_CREDENTIAL_KEYS must be set: make a key with `openssl rand -base64 32`", secret)
	}
	snapshot, err := e.store.Load(ctx, state.Query{})
	if err != nil {
		return fmt.Errorf("reading the store's clock: %w", err)
	}
	ownPresenter := models.Presentation != nil
	if !ownPresenter {
		models.Presentation = models.Routing
	}
	old := e.current.Swap(&setup{
		catalog: c, router: route.New(c), client: request.NewClient(c, e.transport),
		sensitive: sensitivePattern(c), models: models, ownPresenter: ownPresenter, configured: snapshot.Now,
	})
	if old != nil {
		old.client.CloseIdle()
	}
	return nil
}

// Attach says that cards for a platform are to be queued for delivery, and names
// its directory, which may be nil. Package adapters calls it for each platform.
func (e *Engine) Attach(platform string, directory Directory) {
	e.directories.Store(platform, attachment{directory})
}

func (e *Engine) directory(platform string) (directory Directory, attached bool) {
	found, attached := e.directories.Load(platform)
	if !attached {
		return nil, false
	}
	return found.(attachment).directory, true
}
