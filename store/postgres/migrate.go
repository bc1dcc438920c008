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
)

// prepare migrates the database. On a migrated one it only reads.
func (s *store) prepare(ctx context.Context) error {
	files, err := migrations.Files.ReadDir(".")
	if err != nil {
		return err
	}
	known := len(files)
	if current, err := s.isCurrent(ctx, known); current || err != nil {
		return err
	}
	return s.hold(ctx, s.lockKey("migrate"), func(ctx context.Context) error {
		if current, err := s.isCurrent(ctx, known); current || err != nil {
			return err
		}
		if err := s.migrate(ctx); err != nil {
			return fmt.Errorf("migrate the database: %w", err)
		}
		return nil
	})
}

func (s *store) isCurrent(ctx context.Context, known int) (bool, error) {
	var found int
	err := s.pool.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+migrationsTable).Scan(&found)
	switch {
	case sqlState(err) == undefinedTable:
		return false, nil
	case err != nil:
		return false, fmt.Errorf("read the database's schema version: %w", err)
	case found > known:
		return false, fmt.Errorf("the database's schema (version %d) is newer than this program knows (version %d): upgrade the program", found, known)
	}
	return found == known, nil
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
