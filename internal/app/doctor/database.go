package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/app/privatepg"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/pgconnect"
	"github.com/countersign-bot/countersign/store/postgres"
)

func checkDatabase(ctx context.Context, compiled *config.Catalog) []Finding {
	if url := app.Getenv("DATABASE_URL"); url != "" {
		return checkServer(ctx, "DATABASE_URL", url, app.Declared(compiled))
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
	dir, err := privatepg.DefaultDir()
	if err != nil {
		return []Finding{finding, {Subject: "its data folder", Problem: "There is no home folder to keep it in.", Advice: app.FolderAdvice}}
	}
	return append([]Finding{finding, checkDataFolder(dir)}, checkOwnData(ctx, dir, app.Declared(compiled))...)
}

// checkDataFolder tries the folder or, where it is not made yet, the nearest one above it.
func checkDataFolder(dir string) Finding {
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

// checkOwnData looks into the private Postgres, if a bot has made one.
func checkOwnData(ctx context.Context, dir string, declared *catalog.Catalog) []Finding {
	const subject = "its database"
	if _, err := os.Stat(filepath.Join(dir, privatepg.ClusterDir)); err != nil {
		return nil
	}
	server, err := privatepg.Start(ctx, dir)
	if err != nil {
		return []Finding{{Subject: subject, Problem: err.Error()}}
	}
	findings := checkServer(ctx, subject, server.URL, declared)
	if err := server.Stop(); err != nil {
		findings = append(findings, Finding{Subject: subject, Problem: err.Error(), Warning: true})
	}
	return findings
}

// checkServer does not open the store, because that would migrate and claim the database.
func checkServer(ctx context.Context, subject, url string, declared *catalog.Catalog) []Finding {
	target, err := pgconnect.Parse(url)
	if unfit, ok := errors.AsType[*pgconnect.Unfit](err); ok {
		return []Finding{{Subject: subject, Problem: "It is not a Postgres address.", Advice: sentence(unfit.Advice)}}
	}
	conn, server, err := target.Connect(ctx)
	if err != nil {
		return []Finding{unusable(subject, err)}
	}
	defer conn.Close(ctx)
	var mayCreate bool
	if server.ReadOnly {
		err = pgconnect.ErrReadOnly
	} else {
		err = conn.QueryRow(ctx, `SELECT has_schema_privilege($1, 'CREATE')`, server.Schema).Scan(&mayCreate)
	}
	if err != nil {
		return []Finding{unusable(subject, err)}
	}
	findings := []Finding{{Subject: fmt.Sprintf("%s (Postgres %d, schema %s)", subject, server.Major, server.Schema)}, checkTables(ctx, conn, mayCreate)}
	if tables := findings[1]; tables.Problem != "" && !tables.Warning {
		return findings
	}
	return append(findings, checkClaim(ctx, conn, declared)...)
}

func unusable(subject string, err error) Finding {
	if unfit, ok := errors.AsType[*pgconnect.Unfit](err); ok {
		return Finding{Subject: subject, Problem: sentence(unfit.Problem), Advice: sentence(unfit.Advice)}
	}
	return Finding{Subject: subject, Problem: err.Error(), Advice: "Check its host, port, user, password and database name, and that the server is up."}
}

func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }
