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
	Tool    Tool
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

	// Known holds what `steps` gives, by reference.
	Known map[string]any

	public *Env   // Set by Hiding.
	later  *Later // Set by Awaiting.
	// knownOnly means that Known answers every reference.
	knownOnly bool
}

// User is the requester.
type User struct {
	ID       string
	Name     string
	Platform string
	// Email and Roles are set only where [Template.UserFields] asks for them.
	Email string
	Roles []string
}

// byName has what `user` as a whole leaves out, except in a rule, so that a request which sends it whole stays as it was released.
func (u User) byName() map[string]any {
	fields := map[string]any{"id": u.ID, "name": u.Name, "platform": u.Platform, "email": nil}
	if u.Email != "" {
		fields["email"] = u.Email
	}
	roles := make([]any, len(u.Roles))
	for i, role := range u.Roles {
		roles[i] = role
	}
	fields["roles"] = roles
	return fields
}

// UserFields are those of [User] that have to be looked up.
type UserFields struct{ Email, Roles bool }

// With is what either needs.
func (f UserFields) With(other UserFields) UserFields {
	return UserFields{f.Email || other.Email, f.Roles || other.Roles}
}

// Tool is the one that a rule is asked about.
type Tool struct{ Name, Effect, API string }
