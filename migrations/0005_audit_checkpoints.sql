-- +goose Up

-- The events that no checkpoint has taken yet. A row becomes visible with its event, so the order
-- of commits does not matter. With no index, adding one is cheap and waits for nothing.
CREATE TABLE audit_waiting (
    at              timestamptz NOT NULL,
    seq             integer NOT NULL,
    confirmation_id text COLLATE "C" NOT NULL
);

-- A trigger also sees the events of a replica that runs an earlier release.
-- +goose StatementBegin
CREATE FUNCTION await_checkpoint() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit_waiting (at, seq, confirmation_id) VALUES (NEW.at, NEW.seq, NEW.confirmation_id);
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER await_checkpoint AFTER INSERT ON audit_events FOR EACH ROW EXECUTE FUNCTION await_checkpoint();

-- The header and the marks are JSON, kept as the bytes that were hashed.
CREATE TABLE audit_checkpoints (
    number bigint PRIMARY KEY,
    hash   bytea NOT NULL,
    header bytea NOT NULL,
    marks  bytea NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_checkpoints
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();

-- Only the newest checkpoint's signature is kept, so that the one before cannot pass for the newest.
CREATE TABLE audit_signature (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    signature bytea,
    -- Whether a release without checkpoints had used this database.
    inherited boolean NOT NULL
);
INSERT INTO audit_signature (inherited) SELECT EXISTS (SELECT FROM audit_events) OR EXISTS (SELECT FROM sessions);

-- A replica of schema 0002 that has done nothing yet shows in River's tables.
-- +goose StatementBegin
DO $$
BEGIN
    IF to_regclass('river_queue') IS NOT NULL THEN
        UPDATE audit_signature SET inherited = true WHERE EXISTS (SELECT FROM river_queue);
    END IF;
END
$$;
-- +goose StatementEnd
