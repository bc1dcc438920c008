package postgres

import (
	"context"
	"fmt"
)

const oldestServer = 14

func (s *store) checkServer(ctx context.Context) error {
	var (
		major      int
		searchPath string
	)
	err := s.pool.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int / 10000, coalesce(current_schema(), ''), current_setting('search_path')`,
	).Scan(&major, &s.schema, &searchPath)
	switch {
	case err != nil:
		return fmt.Errorf("reach the database: %w", err)
	case major < oldestServer:
		return fmt.Errorf("the database runs Postgres %d, and version %d or later is needed", major, oldestServer)
	case s.schema == "":
		return fmt.Errorf("no schema in the search_path (%s) exists for this database user: make one with CREATE SCHEMA", searchPath)
	}
	return nil
}

func (s *store) Ping(ctx context.Context) error {
	return s.read(func() error { return s.pool.Ping(ctx) })
}
