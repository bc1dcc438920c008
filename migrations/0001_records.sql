-- +goose Up

-- Columns named *_digest hold a SHA-256, so that a key of any length fits an index.

CREATE TABLE sessions (
    id           text COLLATE "C" PRIMARY KEY,
    version      bigint NOT NULL,
    updated_at   timestamptz NOT NULL DEFAULT now(),
    -- Retention searches by the hour, so that most turns touch no index.
    updated_hour timestamptz NOT NULL DEFAULT date_trunc('hour', now()),
    memory       bytea
) WITH (fillfactor = 85);
CREATE INDEX sessions_by_hour ON sessions (updated_hour);

CREATE TABLE facts (
    session_id text COLLATE "C" NOT NULL,
    key        text COLLATE "C" NOT NULL,
    read_at    timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    data       bytea,
    PRIMARY KEY (session_id, key)
);
CREATE INDEX facts_by_expiry ON facts (expires_at);

-- What was proposed. A row is written once.
CREATE TABLE confirmations (
    created_at       timestamptz NOT NULL,
    id               text COLLATE "C" PRIMARY KEY,
    session_id       text COLLATE "C" NOT NULL,
    tool             text NOT NULL,
    requester_digest bytea NOT NULL,
    requester        json NOT NULL,
    proposal         bytea
);
CREATE INDEX confirmations_by_session ON confirmations (session_id);
CREATE INDEX confirmations_by_requester ON confirmations (requester_digest, id);

-- Where each confirmation stands. It is apart so that a change does not copy the proposal.
CREATE TABLE confirmation_statuses (
    version          bigint NOT NULL DEFAULT 1,
    expires_at       timestamptz NOT NULL,
    updated_at       timestamptz NOT NULL DEFAULT now(),
    due_at           timestamptz,
    id               text COLLATE "C" PRIMARY KEY,
    phase            text NOT NULL,
    finished         boolean NOT NULL,
    requester_digest bytea NOT NULL,
    detail           json NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.02);
-- Entries here die young, and Postgres skips a dead one only if it is not merged with the living.
CREATE INDEX confirmation_statuses_open ON confirmation_statuses (requester_digest)
    WITH (deduplicate_items = off) WHERE NOT finished;
CREATE INDEX confirmation_statuses_due ON confirmation_statuses (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX confirmation_statuses_finished ON confirmation_statuses (updated_at) WHERE finished;

CREATE TABLE audit_events (
    at              timestamptz NOT NULL,
    seq             integer NOT NULL,
    confirmation_id text COLLATE "C" NOT NULL,
    kind            text NOT NULL,
    tool            text NOT NULL,
    actor           text NOT NULL,
    hash            bytea,
    detail          bytea,
    PRIMARY KEY (confirmation_id, seq)
);
CREATE INDEX audit_events_first ON audit_events (at, confirmation_id) WHERE seq = 1;

-- +goose StatementBegin
CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND current_setting('countersign.pruning', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION 'audit events are append-only: % is refused', TG_OP;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();

-- A commit's statements are sent together, so one that loses a race must itself undo the rest.
-- +goose StatementBegin
CREATE FUNCTION raise_conflict() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'state changed since it was read' USING ERRCODE = 'serialization_failure';
END
$$;
-- +goose StatementEnd

CREATE TABLE receipts (
    stored_at  timestamptz NOT NULL DEFAULT now(),
    key_digest bytea PRIMARY KEY,
    result     bytea
);
CREATE INDEX receipts_by_age ON receipts (stored_at);

CREATE TABLE credentials (
    owner text COLLATE "C" NOT NULL,
    api   text COLLATE "C" NOT NULL,
    token bytea,
    PRIMARY KEY (owner, api)
);

CREATE TABLE posting_notes (
    stored_at       timestamptz NOT NULL DEFAULT now(),
    key_digest      bytea PRIMARY KEY,
    confirmation_id text COLLATE "C",
    note            text NOT NULL
);
CREATE INDEX posting_notes_by_age ON posting_notes (stored_at);
