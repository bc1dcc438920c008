// Package app is the start-up and shutdown that the commands share.
// A reload that fails leaves the configuration in force, and a .env file never overrides the environment.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/providers"
	"github.com/countersign-bot/countersign/store/postgres"
)

// Options say what an [App] is made from.
type Options struct {
	Catalog *config.Catalog
	Storage Storage
	// MaxConns bounds the database connections. Zero is the store's default.
	MaxConns int
	// ThrowAwayKey makes a key up if the engine cannot start without one. What it
	// seals cannot be read by any later process.
	ThrowAwayKey bool
	// NoModels leaves the configured models out.
	NoModels bool
	Hooks    core.Hooks
}

// App is an engine on its store. It logs through slog's default logger.
type App struct {
	Engine *core.Engine
	Store  *Store
	// MadeUpKey means that a throw-away key is in use.
	MadeUpKey bool
	// servesSignIn is for a person at a terminal, who has no other server.
	servesSignIn bool
}

// Open builds the models, opens the store and makes the engine. Call [App.Close] afterwards.
func Open(ctx context.Context, options Options) (*App, error) {
	engine := core.Options{Catalog: options.Catalog, Hooks: options.Hooks, CredentialKeys: Getenv("BOT_CREDENTIAL_KEYS"), PublicURL: Getenv("BOT_PUBLIC_URL")}
	var err error
	if !options.NoModels {
		if engine.Models, err = providers.FromCatalog(options.Catalog); err != nil {
			return nil, err
		}
	}
	a := &App{servesSignIn: options.ThrowAwayKey && SignInAPI(options.Catalog) != ""}
	backend.HiddenIn(&engine).Visitor = options.Storage != Durable
	// A key seals everything, so one that is not needed would only hide this process's cards from the next.
	if a.MadeUpKey = options.ThrowAwayKey && engine.CredentialKeys == "" && Declared(options.Catalog).WhatNeedsKeys() != ""; a.MadeUpKey {
		engine.CredentialKeys, backend.HiddenIn(&engine).ThrowAwayKey = keyring.Generate(), true
	}
	if a.Store, err = OpenStore(ctx, options.Storage, postgres.Options{MaxConns: options.MaxConns}); err != nil {
		return nil, err
	}
	engine.Store = a.Store.Store
	if a.Engine, err = core.New(ctx, engine); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Close releases the store. Stop everything that uses the engine first.
func (a *App) Close() error { return a.Store.Close() }

// WithBackground does the engine's background work for as long as work runs.
func (a *App) WithBackground(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	background := make(chan error, 1)
	go func() {
		defer stop()
		background <- a.Engine.Run(ctx)
	}()
	var pages sync.WaitGroup
	if a.servesSignIn {
		pages.Go(func() { a.serveSignIn(ctx) })
	}
	err := work(ctx)
	stop()
	pages.Wait()
	return cmp.Or(err, <-background)
}

// Reload compiles the source again. If that fails, the configuration in force stays.
func (a *App) Reload(ctx context.Context, source *Source) error {
	compiled, err := source.Load()
	if err == nil {
		err = CheckPublicURL(compiled)
	}
	if err != nil {
		return err
	}
	models, err := providers.FromCatalog(compiled)
	if err != nil {
		return err
	}
	if err := a.Engine.Reload(ctx, compiled, models); err != nil {
		return err
	}
	LogWarnings(ctx, compiled)
	slog.InfoContext(ctx, "reloaded the configuration", "tools", compiled.Len())
	return nil
}

// Getenv reads a variable without the spaces and line breaks that pasting leaves around it.
func Getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }
