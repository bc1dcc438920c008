// Package simulation holds only tests. They run several replicas of the engine and the hub on
// one memory store, among simulated people, an API, a model and a platform, on a simulated clock.
// A seed fixes every delay and fault, and a checker judges what happened. See docs/simulation.md.
package simulation
