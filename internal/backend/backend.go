// Package backend lets this module's adapters and tests reach what an engine runs on,
// without making any of it public.
package backend

import (
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/state"
)

// Parts are what an engine runs on.
type Parts struct {
	Sources
	Store state.Store
	Keys  *keyring.Keyring
	// Catalog returns the configuration in force, which a reload replaces.
	Catalog func() *catalog.Catalog
}

// Handle is embedded in the engine. Its only method is unexported.
type Handle struct{ held Parts }

// NewHandle wraps the parts.
func NewHandle(parts Parts) Handle { return Handle{parts} }

func (h Handle) parts() Parts { return h.held }

// Of returns what an engine runs on.
func Of(engine interface{ parts() Parts }) Parts { return engine.parts() }

// Sources are all that an engine takes from its process, and so what a replay must fix.
type Sources struct {
	Clock  clock.Clock
	Random *random.Source
}

// Injected is embedded in the engine's options. Its only method is unexported.
type Injected struct{ held Sources }

func (i *Injected) sources() *Sources { return &i.held }

// SourcesOf returns the sources in an engine's options, to read or to set. Nil ones mean the machine's.
func SourcesOf(options interface{ sources() *Sources }) *Sources { return options.sources() }
