//go:build linux || darwin

package postgres

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// history stores %[1]d finished confirmations, with their audit chains, and a tenth as many sessions.
const history = `
INSERT INTO sessions (id, version, memory) SELECT encode(sha256(n::text::bytea), 'hex'), 1, repeat('m', 300)::bytea FROM generate_series(1, %[1]d / 10) n;
INSERT INTO confirmations (id, session_id, tool, requester_digest, requester, created_at, proposal)
    SELECT lpad(n::text, 26, '0'), encode(sha256((n / 10)::text::bytea), 'hex'), 'refund_order', sha256((n / 10)::text::bytea), '{}', now(), repeat('p', 700)::bytea
    FROM generate_series(1, %[1]d) n;
INSERT INTO confirmation_statuses (id, requester_digest, expires_at, phase, finished, detail)
    SELECT id, requester_digest, now(), 'succeeded', true, json_build_object('note', repeat('n', 280)) FROM confirmations;
INSERT INTO audit_events (confirmation_id, seq, at, kind, tool, actor, detail)
    SELECT id, seq, now(), 'kind', tool, 'slack:user:U0123456789', repeat('d', 260)::bytea FROM confirmations, generate_series(1, 4) seq ORDER BY id, seq;
TRUNCATE audit_waiting;
ANALYZE;
CHECKPOINT`

const storedBytes = `SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables`

func noise(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.Read(b)
	return b
}

// approvedWrite makes the calls that the engine makes for one, with records of the same size.
func approvedWrite(ctx context.Context, s *store, person int64) error {
	party := state.Party{Platform: "slack", User: "U" + strconv.FormatInt(person, 10), Workspace: "T0123456789", Channel: "C0123456789"}
	session := state.SessionID(hex.EncodeToString(digest(party.User)))
	turn, err := s.Load(ctx, state.Query{Session: session, PendingOf: party.Identity()})
	if err != nil {
		return err
	}
	c := state.Confirmation{
		ID: state.ConfirmationID(fmt.Sprintf("%013d%s", turn.Now.UnixMilli(), rand.Text()[:13])), Session: session, Tool: "refund_order",
		Requester: party, CreatedAt: turn.Now, ExpiresAt: turn.Now.Add(time.Hour), Proposal: noise(700),
		Status: state.Status{Due: turn.Now.Add(time.Hour), AuditHash: noise(32), Watch: noise(160)},
	}
	step := func(phase state.Phase, change state.Change, details ...int) error {
		for _, size := range details {
			c.Status.AuditSeq++
			change.Audit = append(change.Audit, state.AuditEvent{
				Confirmation: c.ID, Seq: c.Status.AuditSeq, At: turn.Now, Kind: string(phase), Tool: c.Tool,
				Actor: party.Identity(), Detail: noise(size), Hash: noise(32),
			})
		}
		c.Status.Phase = phase
		change.Confirmations = []state.Confirmation{c}
		c.Version++
		return s.Commit(ctx, change)
	}
	turn.Session.Memory = noise(300)
	proposed := step(state.Pending, state.Change{Session: &turn.Session}, 600)
	_, loaded := s.Load(ctx, state.Query{Confirmation: c.ID})
	claimed := step(state.Executing, state.Change{}, 50, 50)
	c.Status.Due = time.Time{}
	return errors.Join(proposed, loaded, claimed, step(state.Succeeded, state.Change{FactsOf: session, DropFacts: true}, 100))
}

// Each write starts a session of its own, which is the most that it can store.
func BenchmarkApprovedWrite(b *testing.B) {
	for _, stored := range []int{0, 1_000_000} {
		b.Run(fmt.Sprint("stored=", stored), func(b *testing.B) {
			url := pgtest.URL(b)
			s := openStore(b, url, Options{})
			check(b, execute(b, url, fmt.Sprintf(history, stored)))
			var people atomic.Int64
			for _, clients := range []int{32, 1} {
				b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) {
					before, last := number(b, s, storedBytes), people.Load()+int64(b.N)
					b.ResetTimer()
					var group errgroup.Group
					for range clients {
						group.Go(func() (err error) {
							for person := people.Add(1); person <= last && err == nil; person = people.Add(1) {
								err = approvedWrite(b.Context(), s, person)
							}
							return err
						})
					}
					check(b, group.Wait())
					b.StopTimer()
					b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "writes/s")
					b.ReportMetric(float64(number(b, s, storedBytes)-before)/float64(b.N), "stored-B/write")
				})
			}
			benchmarkReads(b, s)
		})
	}
}

func benchmarkReads(b *testing.B, s *store) {
	pending := []state.Phase{state.Pending}
	for name, filter := range map[string]state.Filter{
		"due": {Due: true}, "newest": {}, "pending": {Phases: pending},
		"session": {Session: "s", Phases: pending}, "requester": {Requesters: []string{"slack:user:U1"}},
	} {
		b.Run("list="+name, func(b *testing.B) {
			filter.Limit = 20
			for b.Loop() {
				_, err := s.Confirmations(b.Context(), filter)
				check(b, err)
			}
		})
	}
	b.Run("prune", func(b *testing.B) {
		for b.Loop() {
			check(b, s.Prune(b.Context(), state.Retention{Sessions: time.Hour, Confirmations: time.Hour, AuditBefore: time.Now().Add(-time.Hour)}))
		}
	})
}

func BenchmarkOpenMigrated(b *testing.B) {
	url := pgtest.URL(b)
	openStore(b, url, Options{})
	for b.Loop() {
		s, err := Open(b.Context(), url, Options{})
		check(b, err)
		check(b, s.Close())
	}
}

// BenchmarkJobLatency is the time from Enqueue to the handler, one job at a time.
func BenchmarkJobLatency(b *testing.B) {
	s := openStore(b, pgtest.URL(b), Options{})
	handled := make(chan struct{}, 1)
	work(b, s, state.Worker{Concurrency: 100, Handle: func(context.Context, state.Attempt) error {
		handled <- struct{}{}
		return nil
	}})
	for b.Loop() {
		_, err := s.Enqueue(b.Context(), state.Job{Queue: "q", ID: rand.Text(), Lane: "lane", Payload: noise(500)})
		check(b, err)
		<-handled
	}
}
