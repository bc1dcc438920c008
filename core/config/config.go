// Package config compiles YAML into an immutable [Catalog], or reports every
// mistake in it with its file, line and column. docs/configuration.md describes the format.
package config

import (
	_ "embed" // For schema.json.
	"fmt"
	"os"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// Options adjust a compilation. The zero value is right for running a bot.
type Options struct {
	// LookupEnv reads a variable. It defaults to [os.LookupEnv]. An empty variable counts as unset.
	LookupEnv func(name string) (string, bool)
	// Lenient turns an unset variable or a missing secret file into a warning, and
	// puts a harmless placeholder in its place. It is for checking and testing.
	Lenient bool
	// Restrict, if not nil, is for configuration written by others.
	Restrict *Restrictions
}

// Restrictions confine a configuration. Beyond these lists, it can read no secret
// or certificate file, include nothing outside its own folder, reach no private,
// loopback or link-local address, and use only bounded expressions.
type Restrictions struct {
	// Origins are those that APIs, token endpoints and models may have, as in https://api.example.com.
	Origins []string
	// Variables are the environment variables that it may read.
	Variables []string
}

// Load compiles the file at path, and those that it includes. A mistake in them is an [*Error].
func Load(path string, options Options) (*Catalog, error) {
	data, err := readAtMost(path, maxBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration %s: %w", path, reason(err))
	}
	return Parse(path, data, options)
}

// Parse compiles data as if it were the file called name, which is not read.
// Includes and secret files are relative to name's folder. A mistake is an [*Error].
func Parse(name string, data []byte, options Options) (*Catalog, error) {
	if options.LookupEnv == nil {
		options.LookupEnv = os.LookupEnv
	}
	c := newCompiler(options)
	c.run(name, data)
	warnings := sorted(c.warnings)
	if len(c.problems) > 0 {
		return nil, &Error{Problems: sorted(c.problems), Warnings: warnings}
	}
	for _, warning := range warnings {
		c.out.Warnings = append(c.out.Warnings, catalog.Warning(warning))
	}
	return (*Catalog)(catalog.Seal(c.out)), nil
}

func (c *compiler) run(name string, data []byte) {
	defer catchStop()
	if files := c.load(name, data); files != nil {
		c.compile(files)
	}
}

//go:embed schema.json
var formatSchema string

// JSONSchema returns the JSON Schema of the format, for completion in editors.
func JSONSchema() []byte { return []byte(formatSchema) }
