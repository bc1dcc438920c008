package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

// takeUnits has the limit in $2, the units wanted in $3 and the window's length in $4.
const takeUnits = `
INSERT INTO rate_windows AS w (key_digest, ends_at, used, last_grant)
VALUES ($1, now() + $4::interval, least($2::bigint, $3::bigint), least($2, $3))
ON CONFLICT (key_digest) DO UPDATE SET
    ends_at    = CASE WHEN w.ends_at <= now() THEN excluded.ends_at ELSE w.ends_at END,
    used       = CASE WHEN w.ends_at <= now() THEN excluded.used ELSE w.used + greatest(0, least($2 - w.used, $3)) END,
    last_grant = CASE WHEN w.ends_at <= now() THEN excluded.used ELSE greatest(0, least($2 - w.used, $3)) END
RETURNING last_grant, least(ends_at - now(), $4)`

func (s *store) Take(ctx context.Context, key string, limit, want int) (granted int, left time.Duration, err error) {
	err = s.execRow(ctx, takeUnits, []any{digest(key), max(limit, 0), max(want, 0), policy.RateWindow}, &granted, &left)
	return granted, left, err
}

func (s *store) Admit(ctx context.Context, api string, probeFor time.Duration) (state.Admission, error) {
	var closed bool
	var until pgtype.Timestamptz
	err := s.execRow(ctx, `
		WITH probe AS (UPDATE api_circuits SET open_until = now() + $2::interval WHERE api = $1 AND open_until <= now() RETURNING open_until)
		SELECT (SELECT open_until FROM probe), NOT EXISTS (SELECT FROM api_circuits WHERE api = $1 AND open_until IS NOT NULL)`,
		[]any{api, probeFor}, &until, &closed)
	return state.Admission{Admitted: closed || until.Valid, ProbeUntil: until.Time}, err
}

func (s *store) ReturnProbe(ctx context.Context, api string, unused state.Admission) error {
	return s.exec(ctx, `UPDATE api_circuits SET open_until = now() WHERE api = $1 AND open_until = $2`, api, unused.ProbeUntil)
}

func (s *store) RecordFailure(ctx context.Context, api string, threshold int, reset time.Duration) error {
	return s.exec(ctx, `
		INSERT INTO api_circuits AS c (api, failures, open_until)
		VALUES ($1, 1, CASE WHEN 1 >= $2::bigint THEN now() + $3::interval END)
		ON CONFLICT (api) DO UPDATE SET
		    failures   = c.failures + 1,
		    open_until = CASE WHEN c.failures + 1 >= $2 THEN now() + $3 ELSE c.open_until END`,
		api, threshold, reset)
}

func (s *store) RecordSuccess(ctx context.Context, api string) error {
	return s.exec(ctx, `DELETE FROM api_circuits WHERE api = $1`, api)
}
