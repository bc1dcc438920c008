package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
)

func (s *store) Credential(ctx context.Context, owner, api string) ([]byte, error) {
	tokens, err := collect(ctx, s, pgx.RowTo[[]byte], `SELECT token FROM credentials WHERE owner = $1 AND api = $2`, owner, api)
	if err != nil {
		return nil, err
	}
	if len(tokens) == 0 {
		return nil, state.ErrNotFound
	}
	return tokens[0], nil
}

func (s *store) Credentials(ctx context.Context) ([]state.Credential, error) {
	return collect(ctx, s, func(row pgx.CollectableRow) (c state.Credential, err error) {
		err = row.Scan(&c.Owner, &c.API, &c.Token)
		return c, err
	}, `SELECT owner, api, token FROM credentials ORDER BY owner, api`)
}

func (s *store) PutCredential(ctx context.Context, c state.Credential, previous []byte) error {
	if previous != nil {
		return s.exec(ctx, `UPDATE credentials SET token = $3 WHERE owner = $1 AND api = $2 AND token = $4`, c.Owner, c.API, c.Token, previous)
	}
	return s.exec(ctx, `
		INSERT INTO credentials (owner, api, token) VALUES ($1, $2, $3)
		ON CONFLICT (owner, api) DO UPDATE SET token = $3`, c.Owner, c.API, c.Token)
}

func (s *store) DeleteCredential(ctx context.Context, owner, api string) error {
	return s.exec(ctx, `DELETE FROM credentials WHERE owner = $1 AND api = $2`, owner, api)
}
