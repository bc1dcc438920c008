package adaptertest

import "testing"

// Run holds each conversation as a parallel subtest, with an engine, a store and an API
// of its own. newDriver starts a fresh stand-in for each; it should fail the
// test, in a cleanup, if the stand-in had to refuse anything.
func Run(t *testing.T, newDriver func(t *testing.T) Driver) { panic("skeleton") }
