package expr

import "time"

// Env is what expressions can refer to. Values are free-form JSON.
type Env struct {
	Args map[string]any
	// Needs holds each lookup's picked item, or its body.
	Needs map[string]any
	// Headers holds each lookup's response headers, with names in lower case.
	Headers map[string]map[string]string
	User    User
	Context map[string]any
	Body    any
	Item    any
	// Vars is `env`.
	Vars map[string]string
	// Now is what now() returns.
	Now time.Time
	// Seed decides uuid(): each place that calls it gets its own value, and the
	// same one whenever the Seed is the same.
	Seed string

	public *Env // Set by Hiding.
}

// User is the requester.
type User struct {
	ID       string
	Name     string
	Platform string
}
