package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/countersign-bot/countersign/migrations"
)

const (
	migrationsTable = "countersign_migrations"
	undefinedTable  = "42P01"
)

// versions are the last migrations of the two sets that a database holds.
type versions struct{ own, river int }

// prepare migrates the database. On a migrated one it only reads.
func (s *store) prepare(ctx context.Context) error {
	river, err := rivermigrate.New(riverpgxv5.New(s.pool), &rivermigrate.Config{Logger: warningsOnly(s.logger)})
	if err != nil {
		return err
	}
	files, err := migrations.Files.ReadDir(".")
	if err != nil {
		return err
	}
	known := versions{own: len(files), river: len(river.AllVersions())}
	if current, err := s.isCurrent(ctx, known); current || err != nil {
		return err
	}
	return s.hold(ctx, s.lockKey("migrate"), func(ctx context.Context) error {
		if current, err := s.isCurrent(ctx, known); current || err != nil {
			return err
		}
		if _, err := river.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return fmt.Errorf("migrate the work queue: %w", err)
		}
		if err := s.migrateOwn(ctx); err != nil {
			return fmt.Errorf("migrate the database: %w", err)
		}
		return nil
	})
}

func (s *store) isCurrent(ctx context.Context, known versions) (bool, error) {
	var found versions
	err := s.pool.QueryRow(ctx, `
		SELECT (SELECT coalesce(max(version_id), 0) FROM `+migrationsTable+`),
		       (SELECT coalesce(max(version), 0) FROM river_migration WHERE line = 'main')`,
	).Scan(&found.own, &found.river)
	switch {
	case sqlState(err) == undefinedTable:
		return false, nil
	case err != nil:
		return false, fmt.Errorf("read the database's schema version: %w", err)
	case found.own > known.own || found.river > known.river:
		return false, fmt.Errorf("the database's schema (version %d, queue %d) is newer than this program knows (version %d, queue %d): upgrade the program",
			found.own, found.river, known.own, known.river)
	}
	return found == known, nil
}

func (s *store) migrateOwn(ctx context.Context) error {
	db := stdlib.OpenDBFromPool(s.pool)
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files,
		goose.WithTableName(migrationsTable), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return errors.Join(err, db.Close())
}
