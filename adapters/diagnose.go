package adapters

import "context"

// Diagnoser is a [Platform] that can check its own set-up, for `bot doctor`.
type Diagnoser interface {
	// Diagnose changes nothing, and needs no [Hub].
	Diagnose(ctx context.Context, checkup Checkup) []Finding
}

// Checkup holds the ids that a configuration names on one platform.
type Checkup struct {
	// Channels are those that cards are sent to.
	Channels []string
	// Groups are the groups or roles that approve or may ask.
	Groups []string
}

// Finding is the result of one check.
type Finding struct {
	// Subject is what was checked, as in "bot token".
	Subject string
	// Problem is empty if all is well.
	Problem string
	// Advice says how to mend the problem.
	Advice string
	// Warning means that the bot works in spite of the problem.
	Warning bool
}
