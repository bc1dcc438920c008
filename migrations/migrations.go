// Package migrations holds the numbered SQL that store/postgres applies when it opens a database.
package migrations

import "embed"

// Files are the migrations in goose's format, named NNNN_subject.sql and numbered from 1 without gaps.
//
//go:embed *.sql
var Files embed.FS
