package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Replicas of schema 0002 would misread today's records, so the database is not migrated under them. They show in the
// tables of River, their queue: one holds a lease there, and renews it every five seconds. Migration 0009 shuts out the rest.

var errEarlierReleaseRuns = errors.New("a replica of an earlier release (schema 0002) is running on this database, and would damage " +
	"this release's records: stop every such replica, and then start this one. The database is unchanged")

// riverElects is more than another replica takes to pick up a lease that has run out.
const riverElects = 8 * time.Second

// earlierLease finds nothing if no connection is older than this store, whose age is $2: the lease is then a dead process's.
// Another user's connections do not say how old they are.
const earlierLease = `
SELECT expires_at FROM river_leader WHERE expires_at > now() - $1::interval AND EXISTS (
    SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND usesysid IS NOT NULL AND coalesce(backend_start < now() - $2::interval, true))`

// checkEarlierReleaseStopped watches a lease until it is renewed or has lapsed, since its holder may just have been killed.
func (s *store) checkEarlierReleaseStopped(ctx context.Context) error {
	var first time.Time
	for {
		leases, err := collect(ctx, s, pgx.RowTo[time.Time], earlierLease, riverElects, time.Since(s.opened))
		switch {
		case sqlState(err) == undefinedTable:
			return nil
		case err != nil:
			return fmt.Errorf("look for replicas of an earlier release: %w", err)
		case len(leases) == 0:
			return nil
		case first.IsZero():
			first = leases[0]
			s.logger.WarnContext(ctx, "waiting to see whether a replica of an earlier release is still running")
		case !leases[0].Equal(first):
			return errEarlierReleaseRuns
		}
		if err := s.pause(ctx, pollEvery/4); err != nil {
			return err
		}
	}
}
