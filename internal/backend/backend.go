// Package backend lets this module's adapters reach what an engine runs on,
// without making any of it public.
package backend

import (
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// Parts are what an engine runs on.
type Parts struct {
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
