// Package pgconnect reads a database URL, and finds out whether the store can work with what is behind it.
// It changes nothing there, so the store and the doctor can both ask.
package pgconnect

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	connectTimeout = 10 * time.Second
	checkTimeout   = 10 * time.Second
	oldestServer   = 14
)

// Unfit says why a URL will not do.
type Unfit struct{ Problem, Advice string }

func (u *Unfit) Error() string { return u.Problem + ": " + u.Advice }

// ErrReadOnly is for whoever needs to write to a [Server] that is ReadOnly.
var ErrReadOnly = &Unfit{"the database is read-only",
	"name the primary in the URL, and add target_session_attrs=read-write if it lists several servers"}

// Target is a database URL that has been read.
type Target struct {
	// Config lacks the URL's search_path, which a pooler would refuse or drop.
	Config     *pgxpool.Config
	searchPath *string
}

// Server is what a URL leads to.
type Server struct {
	Major int
	// Schema is the first of the search_path that exists.
	Schema   string
	ReadOnly bool
}

var (
	searchPathOption = regexp.MustCompile(`(?i)(?:^|\s)(?:-c\s*|--)search[_-]path=((?:\\.|\S)*)`)
	escaped          = regexp.MustCompile(`\\(.)`)
)

// Parse reads a URL.
func Parse(url string) (Target, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message quotes the URL, and cannot always tell which part is the password.
		return Target{}, &Unfit{"the database URL cannot be used", "it should look like postgres://user:password@host:5432/name, " +
			"with special characters in the password percent-encoded, valid parameters, and certificate files that exist"}
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	params := config.ConnConfig.RuntimeParams
	params["application_name"] = cmp.Or(params["application_name"], "countersign")

	target := Target{Config: config}
	for _, option := range searchPathOption.FindAllStringSubmatch(params["options"], -1) {
		target.searchPath = new(escaped.ReplaceAllString(option[1], "$1"))
	}
	if path, given := params["search_path"]; given {
		target.searchPath = &path
		delete(params, "search_path")
	}
	return target, nil
}

// Connect returns a connection that is in the URL's schema. What the server is to blame for is an [*Unfit].
func (t Target) Connect(ctx context.Context) (*pgx.Conn, Server, error) {
	conn, err := t.dial(ctx)
	if err != nil {
		return nil, Server{}, fmt.Errorf("reach the database: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	server, err := t.check(ctx, conn)
	if err != nil {
		_ = conn.Close(ctx)
		return nil, Server{}, err
	}
	return conn, server, nil
}

// dial prepares no statement, which would stay behind on a session that a pooler shares.
func (t Target) dial(ctx context.Context) (*pgx.Conn, error) {
	config := t.Config.ConnConfig.Copy()
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return pgx.ConnectConfig(ctx, config)
}

func (t Target) check(ctx context.Context, conn *pgx.Conn) (server Server, err error) {
	pooled, err := t.checkPooler(ctx, conn)
	if err != nil {
		return server, err
	}
	var usualSchema, searchPath string
	err = conn.QueryRow(ctx, `SELECT coalesce(current_schema(), '')`).Scan(&usualSchema)
	if err == nil && t.searchPath != nil {
		_, err = conn.Exec(ctx, `SELECT set_config('search_path', $1, false)`, *t.searchPath)
	}
	if err == nil {
		err = conn.QueryRow(ctx, `
			SELECT current_setting('server_version_num')::int / 10000, coalesce(current_schema(), ''),
			       current_setting('search_path'), current_setting('transaction_read_only')::bool`,
		).Scan(&server.Major, &server.Schema, &searchPath, &server.ReadOnly)
	}
	switch {
	case err != nil:
		return server, fmt.Errorf("reach the database: %w", err)
	case server.Major < oldestServer:
		return server, &Unfit{fmt.Sprintf("the database runs Postgres %d", server.Major), fmt.Sprintf("use version %d or later", oldestServer)}
	case t.searchPath != nil && searchPath != *t.searchPath:
		return server, &Unfit{fmt.Sprintf("the URL's search_path is %s, but the server uses %s", *t.searchPath, searchPath), sessionAdvice}
	case server.Schema == "":
		return server, &Unfit{fmt.Sprintf("no schema in the search_path (%s) exists for this database user", searchPath), "make one with CREATE SCHEMA"}
	case pooled && server.Schema != usualSchema:
		return server, checkStranded(ctx, conn, usualSchema, server.Schema)
	}
	return server, nil
}
