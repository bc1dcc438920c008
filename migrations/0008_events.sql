-- +goose Up
-- The last event that each hook had under each key.
CREATE TABLE hook_events (
    key        text COLLATE "C" PRIMARY KEY,
    hook       text NOT NULL,
    version    bigint NOT NULL,
    at         timestamptz NOT NULL,
    due_at     timestamptz,
    keep_until timestamptz NOT NULL,
    shown      boolean NOT NULL,
    held       boolean NOT NULL,
    data       bytea NOT NULL
);
CREATE INDEX hook_events_due ON hook_events (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX hook_events_shown ON hook_events (hook, at) WHERE shown;
CREATE INDEX hook_events_held ON hook_events (hook, at) WHERE held;
CREATE INDEX hook_events_by_age ON hook_events (keep_until);

-- The audit events that wait for a subscription's receiver.
CREATE TABLE publications (
    subscription text NOT NULL,
    number       bigint GENERATED ALWAYS AS IDENTITY,
    id           text NOT NULL,
    body         bytea NOT NULL,
    failures     integer NOT NULL DEFAULT 0,
    stored_at    timestamptz NOT NULL DEFAULT now(),
    due_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (subscription, number)
);
CREATE INDEX publications_by_age ON publications (stored_at);
