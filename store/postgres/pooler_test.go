package postgres

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

const schemasWithTables = `SELECT coalesce(string_agg(DISTINCT schemaname, ' '), '') FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`

func TestSessionPoolerKeepsTheSchema(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setting, query string }{
		"as installed":       {"", "&search_path=absent,%22My%20Approvals%22"},
		"ignoring the path":  {"ignore_startup_parameters = search_path", "&search_path=%22My%20Approvals%22"},
		"ignoring `options`": {"ignore_startup_parameters = options", "&options=-c%20search_path%3D%22My%5C%20Approvals%22"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.URL(t)
			pgtest.Exec(t, url, `CREATE SCHEMA "My Approvals"`)
			s := openStore(t, pgtest.Pooler(t, url, c.setting)+c.query, Options{})
			reads, writes := crowd(t, s)
			check(t, errors.Join(append(reads, writes...)...))
			if got := pgtest.Value[string](t, url, schemasWithTables); got != "My Approvals" {
				t.Errorf("the tables are in %q", got)
			}
		})
	}
}

func TestPoolerThatSharesSessionsIsRefused(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{
		"transaction":    {"pool_mode = transaction"},
		"statement":      {"pool_mode = statement"},
		"one session":    {"pool_mode = transaction", "default_pool_size = 1"},
		"in turn":        {"pool_mode = transaction", "server_round_robin = 1", "default_pool_size = 2"},
		"always cleaned": {"pool_mode = transaction", "server_reset_query_always = 1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.URL(t)
			pgtest.Exec(t, url, `CREATE SCHEMA approvals`)
			pooled := pgtest.Pooler(t, url, settings...)
			refused := func() {
				t.Helper()
				for range 10 {
					_, err := Open(t.Context(), pooled+"&search_path=approvals", Options{})
					wantError(t, err, "transaction or statement mode")
				}
			}
			refused()
			keepBusy(t, pooled, refused)
			refused()
			if got := pgtest.Value[string](t, url, schemasWithTables); got != "" {
				t.Errorf("there are tables in %q", got)
			}
			if got := pgtest.Value[string](t, pooled, `SELECT current_schema() || (SELECT count(*) FROM pg_prepared_statements)`); got != "public0" {
				t.Errorf("the pooler's next client got %s", got)
			}
		})
	}
}

// keepBusy has other clients use a pooler meanwhile.
func keepBusy(t *testing.T, url string, meanwhile func()) {
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for range 3 {
		conn, err := pgx.Connect(ctx, url)
		check(t, err)
		clients.Go(func() {
			defer conn.Close(t.Context())
			for ctx.Err() == nil {
				_, _ = conn.Exec(t.Context(), `SELECT pg_sleep(0.001)`)
			}
		})
	}
	meanwhile()
}

func TestTablesThatAnEarlierReleaseLeftInPublicAreNotAbandoned(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	pgtest.Exec(t, url, `CREATE SCHEMA approvals; CREATE SCHEMA second; CREATE TABLE countersign_migrations ()`)
	pooled := pgtest.Pooler(t, url)
	_, err := Open(t.Context(), pooled+"&search_path=approvals", Options{})
	wantError(t, err, "set search_path=public")

	openStore(t, url+"&search_path=approvals", Options{})
	openStore(t, pooled+"&search_path=approvals", Options{})
	// Tables that this release has opened are where their URL says.
	pgtest.Exec(t, url, `CREATE TABLE bot ()`)
	openStore(t, pooled+"&search_path=second", Options{})
}

func TestLaterConnectionsGetTheSameSchemaOrNone(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := openStore(t, url+"&search_path=approvals,public", Options{})
	load := func() error {
		s.pool.Reset()
		_, err := s.Load(t.Context(), state.Query{})
		return err
	}
	pgtest.Exec(t, url, `CREATE SCHEMA approvals`)
	check(t, load())
	pgtest.Exec(t, url, `ALTER SCHEMA public RENAME TO gone`)
	wantError(t, load(), "the schema public")
}
