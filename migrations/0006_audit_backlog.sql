-- +goose Up

-- The chains from before checkpoints wait for their first. This reads the whole trail, so it is
-- apart from the trigger, whose creation holds up every write until its transaction ends.
SET LOCAL enable_seqscan = on;
INSERT INTO audit_waiting (at, seq, confirmation_id)
SELECT max(at), max(seq), id FROM (
    SELECT confirmation_id AS id, seq, at FROM audit_events
    UNION ALL
    SELECT id, substring(detail::text FROM '"audit_seq": ?(\d{1,9})')::integer, 'epoch' FROM confirmation_statuses
) ends GROUP BY id HAVING max(seq) > 0;
