-- +goose Up

-- Unlogged, so that counting never waits for the disk. A crash of Postgres starts every window afresh.
CREATE UNLOGGED TABLE rate_windows (
    ends_at    timestamptz NOT NULL,
    used       bigint NOT NULL,
    last_grant bigint NOT NULL,
    key_digest bytea PRIMARY KEY
) WITH (fillfactor = 70);

-- An API has a row from its first failure until its next success.
CREATE TABLE circuits (
    api        text COLLATE "C" PRIMARY KEY,
    failures   bigint NOT NULL,
    open_until timestamptz
);

CREATE TABLE job_ids (
    stored_at timestamptz NOT NULL DEFAULT now(),
    id_digest bytea PRIMARY KEY
);
CREATE INDEX job_ids_by_age ON job_ids (stored_at);

-- The unfinished River jobs of each lane. All but the lowest are in River's state 'pending'.
CREATE TABLE lane_jobs (
    job_id      bigint NOT NULL,
    lane_digest bytea NOT NULL,
    PRIMARY KEY (lane_digest, job_id)
);
