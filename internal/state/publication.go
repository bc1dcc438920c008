package state

import (
	"context"
	"time"
)

// Publications are the audit events that wait for subscriptions. They are written by [Records.Commit].
type Publications interface {
	// TakePublications lists the oldest that are due, in order, and puts each off for lease.
	// Those that have failed more than once come last, in turn.
	TakePublications(ctx context.Context, subscription string, limit int, lease time.Duration) ([]Publication, error)
	// EndPublications deletes those that are done, and stores the Failures and the Wait of the others.
	EndPublications(ctx context.Context, done, others []Publication) error
	// TrimPublications deletes all but the newest, and says how many it deleted.
	TrimPublications(ctx context.Context, subscription string, keep int) (int, error)
	// CountPublications counts those that wait.
	CountPublications(ctx context.Context, subscription string) (int, error)
}

// KeepPublications bounds the wait of those whose subscription has been removed, or never answers.
const KeepPublications = 30 * 24 * time.Hour

// Publication is one audit event for one subscription.
type Publication struct {
	// Number is the store's, and grows.
	Number       int64
	Subscription string
	// ID is the same in every try.
	ID       string
	Body     []byte
	Failures int
	// Wait is how long it is put off. It is not read back.
	Wait time.Duration
}
