package postgres

import (
	"context"

	"github.com/countersign-bot/countersign/store/internal/policy"
)

func (s *store) Posted(ctx context.Context, key string) (note string, err error) {
	err = s.read(func() error {
		return optional(s.pool.QueryRow(ctx, `SELECT note FROM posting_notes WHERE key_digest = $1`, digest(key)).Scan(&note))
	})
	return note, err
}

func (s *store) SetPosted(ctx context.Context, key, note string) error {
	return s.exec(ctx, `
		INSERT INTO posting_notes (key_digest, confirmation_id, note) VALUES ($1, nullif($2, ''), $3)
		ON CONFLICT (key_digest) DO UPDATE SET note = $3, stored_at = DEFAULT`,
		digest(key), string(policy.CardOf(key)), note)
}
