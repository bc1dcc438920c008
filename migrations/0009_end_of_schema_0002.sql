-- +goose Up

-- A replica of schema 0002 would misread what is stored from here on: it takes a scheduled write for finished, and
-- approves a card whatever its stages. The store migrates only when it sees none running. One that was frozen or cut
-- off is shut out by these names: each of its calls and sweeps first reads circuits, and it prunes and takes events in
-- one transaction with job_ids. Never use the two names again.
ALTER TABLE circuits RENAME TO api_circuits;
ALTER TABLE job_ids RENAME TO seen_jobs;

-- No job can join River's tables any more, so those that are there move over once.
LOCK TABLE lane_jobs;
SET LOCAL enable_seqscan = on;
-- +goose StatementBegin
DO $$
BEGIN
    IF to_regclass('river_job') IS NOT NULL THEN
        PERFORM adopt_river_job(id, true) FROM (
            SELECT id FROM river_job WHERE finalized_at IS NULL AND kind = 'countersign' AND queue <> 'sweep' FOR UPDATE) unfinished;
        -- Cards go on being queued for a platform that has yet to connect.
        INSERT INTO workers (id, queue, seen_at) SELECT -row_number() OVER (), name, updated_at FROM river_queue;
    END IF;
END
$$;
-- +goose StatementEnd
DROP TABLE lane_jobs;
DROP FUNCTION adopt_river_job, keep_lane_order;
