package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/countersign-bot/countersign/migrations"
)

const (
	migrationsTable = "countersign_migrations"
	undefinedTable  = "42P01"
	// shutOutSince is the migration from which a replica of schema 0002 can do nothing.
	shutOutSince = 9
)

// prepare migrates the database. On a migrated one it only reads.
func (s *store) prepare(ctx context.Context) error {
	files, err := migrations.Files.ReadDir(".")
	if err != nil {
		return err
	}
	known := len(files)
	if found, err := s.schemaVersion(ctx, known); found == known || err != nil {
		return err
	}
	return s.hold(ctx, s.lockKey("migrate"), func(ctx context.Context) error {
		found, err := s.schemaVersion(ctx, known)
		if found == known || err != nil {
			return err
		}
		// One that has been shut out goes on renewing its lease.
		if found < shutOutSince {
			if err := s.checkEarlierReleaseStopped(ctx); err != nil {
				return err
			}
		}
		if err := s.migrate(ctx); err != nil {
			return fmt.Errorf("migrate the database: %w", err)
		}
		return nil
	})
}

func (s *store) schemaVersion(ctx context.Context, known int) (int, error) {
	var found int
	err := s.pool.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+migrationsTable).Scan(&found)
	switch {
	case sqlState(err) == undefinedTable:
		return 0, nil
	case err != nil:
		return 0, fmt.Errorf("read the database's schema version: %w", err)
	case found > known:
		return 0, fmt.Errorf("the database's schema (version %d) is newer than this program knows (version %d): upgrade the program", found, known)
	}
	return found, nil
}

func (s *store) migrate(ctx context.Context) error {
	db := stdlib.OpenDBFromPool(s.pool)
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files,
		goose.WithTableName(migrationsTable), goose.WithDisableGlobalRegistry(true))
	var applied []*goose.MigrationResult
	if err == nil {
		applied, err = provider.Up(ctx)
	}
	if len(applied) > 0 && applied[0].Source.Version == 1 {
		// A dump may be loaded into tables that are already there, and its records must then be from another epoch.
		err = s.exec(ctx, `UPDATE bot SET epoch = `+newEpoch+` WHERE only_row`)
	}
	return errors.Join(err, db.Close())
}
