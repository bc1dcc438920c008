package doctor

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-bot/countersign/migrations"
)

const undefinedTable = "42P01"

// checkTables reads the version itself, because opening the store would migrate them.
func checkTables(ctx context.Context, conn *pgx.Conn, mayCreate bool) Finding {
	files, errKnown := migrations.Files.ReadDir(".")
	known := len(files)
	found, errFound := storedVersion(ctx, conn)
	finding := Finding{Subject: "tables"}
	switch err := errors.Join(errKnown, errFound); {
	case err != nil:
		finding.Problem, finding.Advice = err.Error(), "Let this database user read and write the bot's tables."
	case found == known:
		finding.Subject = "the tables are up to date"
	case found > known:
		finding.Problem, finding.Advice = "A later release has migrated them, so this one will not start.", "Upgrade the bot, or restore a backup."
	case !mayCreate:
		finding.Problem = "They are not up to date, and this database user cannot create tables."
		finding.Advice = "Grant CREATE on the schema, or run `bot migrate` as a user who has it."
	case found == 0:
		finding.Subject = "there are no tables yet: `bot run` or `bot migrate` makes them"
	default:
		finding.Problem, finding.Warning = "They are from an earlier release.", true
		finding.Advice = "Take a backup, and stop any replica of schema 0002. `bot run` or `bot migrate` then brings them up to date."
	}
	return finding
}

func storedVersion(ctx context.Context, conn *pgx.Conn) (found int, err error) {
	err = conn.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM countersign_migrations`).Scan(&found)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return 0, nil
	}
	return found, err
}
