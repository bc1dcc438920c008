package config

import (
	"github.com/countersign-bot/countersign/internal/catalog"
)

// Catalog is a compiled configuration. It never changes and is safe to share.
type Catalog catalog.Sealed

// Len returns the number of tools, including those that only lookups may call.
func (c *Catalog) Len() int { return len(c.compiled().Tools) }

// Warnings returns what is worth mending but did not stop the compilation, in the order of [Error.Problems].
func (c *Catalog) Warnings() []Problem {
	var warnings []Problem
	for _, warning := range c.compiled().Warnings {
		warnings = append(warnings, Problem(warning))
	}
	return warnings
}

func (c *Catalog) compiled() *catalog.Catalog { return catalog.Unseal((*catalog.Sealed)(c)) }
