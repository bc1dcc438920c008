package doctor

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/countersign-bot/countersign/migrations"
)

const undefinedTable = "42P01"

// versions are the last migrations of the bot's own tables and of its queue's.
type versions struct{ own, queue int }

// checkTables reads the versions itself, because opening the store would migrate them.
func checkTables(ctx context.Context, conn *pgx.Conn, mayCreate bool) Finding {
	known, errKnown := knownVersions()
	found, errFound := storedVersions(ctx, conn)
	finding := Finding{Subject: "tables"}
	switch err := errors.Join(errKnown, errFound); {
	case err != nil:
		finding.Problem, finding.Advice = err.Error(), "Let this database user read and write the bot's tables."
	case found == known:
		finding.Subject = "the tables are up to date"
	case found.own > known.own || found.queue > known.queue:
		finding.Problem, finding.Advice = "A later release has migrated them, so this one will not start.", "Upgrade the bot, or restore a backup."
	case !mayCreate:
		finding.Problem = "They are not up to date, and this database user cannot create tables."
		finding.Advice = "Grant CREATE on the schema, or run `bot migrate` as a user who has it."
	case found == versions{}:
		finding.Subject = "there are no tables yet: `bot run` or `bot migrate` makes them"
	default:
		finding.Problem, finding.Warning = "They are from an earlier release.", true
		finding.Advice = "Take a backup. `bot run` or `bot migrate` then brings them up to date."
	}
	return finding
}

func knownVersions() (versions, error) {
	queue, err := rivermigrate.New(riverpgxv5.New(nil), nil)
	if err != nil {
		return versions{}, err
	}
	files, err := migrations.Files.ReadDir(".")
	return versions{own: len(files), queue: len(queue.AllVersions())}, err
}

func storedVersions(ctx context.Context, conn *pgx.Conn) (found versions, err error) {
	err = conn.QueryRow(ctx, `SELECT (SELECT coalesce(max(version_id), 0) FROM countersign_migrations),
		(SELECT coalesce(max(version), 0) FROM river_migration WHERE line = 'main')`).Scan(&found.own, &found.queue)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return versions{}, nil
	}
	return found, err
}
