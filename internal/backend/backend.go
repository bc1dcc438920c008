// Package backend lets this module's adapters and tests reach what an engine runs on,
// without making any of it public.
package backend

import (
	"context"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/policy"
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
	// Explain says what would become of a request, and stores nothing of it.
	Explain func(context.Context, policy.Question) (policy.Answer, error)
	// Review says what today's rules and roles make of an unsent confirmation, and changes nothing.
	Review func(context.Context, state.ConfirmationID) (policy.Review, error)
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

// Hidden are the options of an engine that only this module can set.
type Hidden struct {
	// Sources that are nil mean the machine's.
	Sources
	// ThrowAwayKey means that no later process will have the engine's key, so none is held to it.
	ThrowAwayKey bool
	// Visitor means that its configuration may be a trial, so it voids no card that nobody presses.
	Visitor bool
}

// Injected is embedded in the engine's options. Its only method is unexported.
type Injected struct{ held Hidden }

func (i *Injected) hidden() *Hidden { return &i.held }

// HiddenIn returns the hidden part of an engine's options, to read or to set.
func HiddenIn(options interface{ hidden() *Hidden }) *Hidden { return options.hidden() }
