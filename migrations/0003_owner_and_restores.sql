-- +goose Up

-- The one bot that these tables belong to.
CREATE TABLE bot (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Null until a bot has started here.
    name        text,
    -- A known value, sealed under the key that the last start sealed with.
    key_check   bytea,
    -- The server, timeline and table in which this row was last seen. A restore changes one of them.
    location    text NOT NULL DEFAULT '',
    -- New at each restore.
    epoch       text NOT NULL DEFAULT '',
    restored_at timestamptz
);
INSERT INTO bot DEFAULT VALUES;

-- The tools of each unnamed bot that has run here, so that none prunes another's records.
CREATE TABLE unnamed_bots (
    id    integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tools text[] NOT NULL
);

-- The processes that have this database open. Each renews its row while it lives.
CREATE TABLE replicas (
    id      text COLLATE "C" PRIMARY KEY,
    seen_at timestamptz NOT NULL DEFAULT now(),
    tools   text[]
) WITH (fillfactor = 50);
