package e2e

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func planBench(b *testing.B) bench {
	url, api := pgtest.Own(b).URL, startStub(b, &stub{})
	db := must(pgxpool.New(b.Context(), url))(b)
	b.Cleanup(db.Close)
	env := append(api.env(), "DATABASE_URL="+url, "BOT_CREDENTIAL_KEYS="+keyring.Generate())
	return bench{startBot(b, "testdata/planbench.yaml", env), db, api}
}

func (m bench) ask(tool string, args map[string]any) call {
	asked := m.expect(core.StatusNeedsConfirmation, "invoke", call{User: "dana", Session: "bench", Tool: tool, Args: must(json.Marshal(args))(m.t)})
	return call{User: "dana", Confirmation: asked.Confirmation.ID}
}

// BenchmarkPlan measures from the press of Approve to its answer, under the default limit on API calls.
func BenchmarkPlan(b *testing.B) {
	const commits = `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::float8`
	m := planBench(b)
	for _, steps := range []int{50, 125, 250, 500} {
		b.Run(fmt.Sprint("steps=", steps), func(b *testing.B) {
			var committed, used float64
			for b.Loop() {
				b.StopTimer()
				must(m.db.Exec(b.Context(), `DELETE FROM rate_windows`))(b)
				ids := make([]string, steps)
				for i := range ids {
					ids[i] = uuid.NewString()
				}
				approval := m.ask("create_tickets", map[string]any{"ids": ids})
				bot, postgres, _ := m.cpu(b)
				committed, used = committed-m.number(b, commits), used-bot-postgres
				b.StartTimer()
				m.expect(core.StatusCompleted, "confirm", approval)
				b.StopTimer()
				bot, postgres, _ = m.cpu(b)
				committed, used = committed+m.number(b, commits), used+bot+postgres
				for _, id := range ids {
					if sent := m.api.count(id); sent != 1 {
						b.Fatalf("a step was sent %d times", sent)
					}
				}
				b.StartTimer()
			}
			all := float64(b.N * steps)
			b.ReportMetric(b.Elapsed().Seconds()*1000/all, "ms/step")
			b.ReportMetric(used/all, "cpu-ms/step")
			b.ReportMetric(committed/all, "commits/step")
		})
	}
}

// manyTimers copies a grant 100,000 times, with its timer.
const manyTimers = `
CREATE TEMP TABLE copies AS SELECT '0' || lpad(to_hex(n), 25, '0') id FROM generate_series(1, 100000) n;
INSERT INTO confirmations (id, session_id, created_at, tool, requester_digest, requester, proposal)
SELECT copies.id, session_id, created_at, tool, requester_digest, requester, proposal FROM copies, confirmations;
INSERT INTO confirmation_statuses (id, version, expires_at, due_at, phase, finished, requester_digest, detail)
SELECT copies.id, version, expires_at, due_at, phase, finished, requester_digest, detail FROM copies, confirmation_statuses;
INSERT INTO grants SELECT id, id FROM copies;
DROP TABLE copies`

// BenchmarkTimers measures the idle load with one timer and with 100,000, and then how late b.N more fire.
func BenchmarkTimers(b *testing.B) {
	const idleFor = time.Minute // Each then holds one round of pruning.
	m := planBench(b)
	idle := func() float64 {
		time.Sleep(5 * time.Second)
		bot, postgres, _ := m.cpu(b)
		time.Sleep(idleFor)
		botAfter, postgresAfter, _ := m.cpu(b)
		return (botAfter + postgresAfter - bot - postgres) / idleFor.Seconds()
	}
	m.expect(core.StatusCompleted, "confirm", m.ask("lend_ticket", map[string]any{"id": "first", "period": "24h"}))
	withOne := idle()
	for _, statement := range []string{manyTimers, "VACUUM ANALYZE", "CHECKPOINT"} {
		must(m.db.Exec(b.Context(), statement))(b)
	}
	withMany := idle()
	var latest time.Duration
	for round := 0; b.Loop(); round++ {
		id, period := uuid.NewString(), time.Second+time.Duration(round%20)*100*time.Millisecond
		ends := m.expect(core.StatusCompleted, "confirm", m.ask("lend_ticket", map[string]any{"id": id, "period": period.String()})).Confirmation.EndsAt
		for m.api.count("undo "+id) == 0 {
			if time.Sleep(5 * time.Millisecond); time.Since(ends) > time.Minute {
				b.Fatal("the undo was not sent")
			}
		}
		latest = max(latest, time.Since(ends))
	}
	for unit, value := range map[string]float64{"ns/op": 0, "idle-cpu-ms/s-with-1": withOne, "idle-cpu-ms/s-with-100000": withMany, "latest-s": latest.Seconds()} {
		b.ReportMetric(value, unit)
	}
}
