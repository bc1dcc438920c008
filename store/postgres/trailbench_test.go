package postgres

import (
	"bytes"
	"flag"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/state"
)

var trailChains = flag.Int("trail.chains", 1_000_000, "how many chains BenchmarkTrail stores")

// fill stores finished confirmations, each with four waiting events of an approved write's size.
func (b *trailBot) fill(chains int) {
	var (
		event state.AuditEvent
		n     int
	)
	now := time.Now()
	_, err := b.pool.CopyFrom(b.t.Context(), pgx.Identifier{"audit_events"}, []string{"confirmation_id", "seq", "at", "kind", "tool", "actor", "detail", "hash"},
		pgx.CopyFromFunc(func() ([]any, error) {
			if n == 4*chains {
				return nil, nil
			}
			if n%4 == 0 {
				id := state.ConfirmationID(fmt.Sprintf("%026d", n/4))
				event = state.AuditEvent{Confirmation: id, At: now, Kind: "kind", Tool: "refund_order", Actor: "slack:user:U0123456789", Detail: bytes.Repeat([]byte("d"), 260)}
			}
			n, event.Seq = n+1, event.Seq+1
			event.Hash = audit.Hash(b.keeper.Keys, event.Hash, event)
			return []any{string(event.Confirmation), event.Seq, event.At, event.Kind, event.Tool, event.Actor, []byte(event.Detail), event.Hash}, nil
		}))
	check(b.t, err)
	b.tamper(`
		INSERT INTO confirmation_statuses (id, requester_digest, expires_at, phase, finished, detail)
		SELECT confirmation_id, '', at, 'succeeded', true, json_build_object('note', repeat('n', 200), 'audit_seq', seq, 'audit_hash', encode(hash, 'base64'))
		FROM audit_events WHERE seq = 4`, `ANALYZE`)
}

// peakMemory is the most that the Go runtime held from the system during work, in MB.
func peakMemory(work func()) (peak float64) {
	runtime.GC()
	done := make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for {
			metrics.Read(held)
			peak = max(peak, float64(held[0].Value.Uint64()-held[1].Value.Uint64())/1e6)
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	work()
	close(done)
	sampler.Wait()
	return peak
}

// BenchmarkTrail takes each step once, so run it with -benchtime 1x.
func BenchmarkTrail(b *testing.B) {
	r := newTrailRig(b)
	bot, chains := r.start(trailKey), float64(*trailChains)
	bot.fill(*trailChains)
	step := func(name string, work func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			b.ReportMetric(peakMemory(func() { work(b) }), "peak-MB")
			b.ReportMetric(chains/b.Elapsed().Seconds(), "chains/s")
		})
	}
	step("checkpoint", func(b *testing.B) {
		for number(b, r.store, `SELECT count(*) FROM (SELECT FROM audit_waiting LIMIT 1) one`) > 0 {
			bot.checkpoint()
		}
		b.ReportMetric(float64(number(b, r.store, `SELECT pg_total_relation_size('audit_checkpoints')`))/chains, "bytes/chain")
	})
	step("verify", func(b *testing.B) {
		if report := r.verifies(trailKey); report.Chains != *trailChains {
			b.Fatalf("%+v", report)
		}
	})
	step("retain", func(b *testing.B) {
		bot.keep, r.ahead = time.Hour, 2*time.Hour
		for number(b, r.store, `SELECT count(*) FROM audit_checkpoints WHERE length(marks) > 10`) > 0 {
			check(b, bot.retain())
			r.ahead += 2 * time.Hour
		}
	})
}
