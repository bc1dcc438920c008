package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

const (
	replaceNote = ` ON CONFLICT (key_digest) DO UPDATE SET note = excluded.note, stored_at = DEFAULT`
	insertNote  = `INSERT INTO posting_notes (key_digest, confirmation_id, note) VALUES ($1, nullif($2, ''), $3)` + replaceNote
)

// noteRow has a null key for the zero note.
func noteRow(note state.Note) []any {
	var key []byte
	if note.Key != "" {
		key = digest(note.Key)
	}
	return []any{key, string(policy.CardOf(note.Key)), note.Text}
}

func (s *store) Posted(ctx context.Context, key string) (string, error) {
	var note string
	err := s.read(func() error {
		return s.loads.send(ctx, func(batch *pgx.Batch) {
			batch.Queue(`SELECT note FROM posting_notes WHERE key_digest = $1`, digest(key)).QueryRow(func(row pgx.Row) error { return optional(row.Scan(&note)) })
		})
	})
	if err != nil {
		return "", err
	}
	return note, nil
}

func (s *store) SetPosted(ctx context.Context, key, note string) error {
	batch := &pgx.Batch{}
	batch.Queue(insertNote, noteRow(state.Note{Key: key, Text: note})...)
	return s.write(ctx, batch)
}
