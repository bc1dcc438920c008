-- +goose Up
-- Which confirmation is to send each timed undo, so that two grants of one access never both do.
CREATE TABLE grants (
    key             text COLLATE "C" PRIMARY KEY,
    confirmation_id text COLLATE "C" NOT NULL
);
CREATE INDEX grants_by_confirmation ON grants (confirmation_id);
