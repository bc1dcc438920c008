package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/app/privatepg"
	"github.com/countersign-bot/countersign/store/postgres"
)

const (
	connectTimeout = 10 * time.Second
	oldestPostgres = 14
)

func checkDatabase(ctx context.Context, _ *config.Catalog) []Finding {
	if url := app.Getenv("DATABASE_URL"); url != "" {
		return checkServer(ctx, url)
	}
	// A scratch one proves that the binaries work, and leaves nothing behind.
	finding := Finding{Subject: "DATABASE_URL is not set, so the bot starts a private Postgres"}
	store, err := app.OpenStore(ctx, app.Scratch, postgres.Options{})
	if err == nil {
		if err = store.Close(); store.InMemory {
			err = errors.New("no Postgres is installed, and `bot run` needs one")
		}
	}
	if err != nil {
		finding.Problem, finding.Advice = err.Error(), "Install Postgres 14 or later, or set DATABASE_URL."
	}
	if finding.Problem != "" {
		return []Finding{finding}
	}
	return []Finding{finding, checkDataFolder()}
}

// checkDataFolder tries the folder or, where it is not made yet, the nearest one above it.
func checkDataFolder() Finding {
	dir, err := privatepg.DefaultDir()
	if err != nil {
		return Finding{Subject: "its data folder", Problem: "There is no home folder to keep it in.", Advice: app.FolderAdvice}
	}
	finding := Finding{Subject: "its data folder, " + dir}
	probe, err := os.MkdirTemp(dir, ".doctor-")
	for errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
		probe, err = os.MkdirTemp(dir, ".doctor-")
	}
	if err == nil {
		err = os.Remove(probe)
	}
	if err != nil {
		finding.Problem, finding.Advice = fmt.Sprintf("Nothing can be written in %s: %v.", dir, errors.Unwrap(err)), app.FolderAdvice
	}
	return finding
}

func checkServer(ctx context.Context, url string) []Finding {
	mend := func(problem, advice string) []Finding {
		return []Finding{{Subject: "DATABASE_URL", Problem: problem, Advice: advice}}
	}
	settings, err := pgxpool.ParseConfig(url)
	if err != nil { // Its text may quote the password.
		return mend("It is not a Postgres address.", "Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, with the password percent-encoded.")
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, settings.ConnConfig)
	if err != nil {
		return mend(err.Error(), "Check its host, port, user, password and database name, and that the server is up.")
	}
	defer conn.Close(ctx)
	var major int
	var mayCreate, standby bool
	err = conn.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000,
		coalesce(has_schema_privilege(current_schema(), 'CREATE'), false), pg_is_in_recovery()`).Scan(&major, &mayCreate, &standby)
	switch {
	case err != nil:
		return mend(err.Error(), "Point it at Postgres itself.")
	case major < oldestPostgres:
		return mend(fmt.Sprintf("It is Postgres %d.", major), fmt.Sprintf("Use Postgres %d or later.", oldestPostgres))
	case standby:
		return mend("It is a read-only standby.", "Point it at the primary.")
	}
	return []Finding{{Subject: fmt.Sprintf("DATABASE_URL (Postgres %d)", major)}, checkTables(ctx, conn, mayCreate)}
}
