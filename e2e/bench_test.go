//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	slack "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

var (
	peerDir = flag.String("peer", "", "a folder in which the peer's benchmark is installed, to run it on the same Postgres")
	pprofAt = flag.String("pprof", "", "a loopback address at which the measured bot serves profiles")
)

// bench is one bot on a Postgres of its own.
type bench struct {
	*bot
	url string
	db  *pgxpool.Pool
	api *stub
}

func newBench(b *testing.B, api *stub, env ...string) bench {
	server := pgtest.Own(b)
	db := must(pgxpool.New(b.Context(), server.URL))(b)
	b.Cleanup(db.Close)
	if *peerDir != "" {
		must(db.Exec(b.Context(), `ALTER SYSTEM SET shared_preload_libraries = 'pg_stat_statements'`))(b)
		check(b, server.Restart(b.Context()))
		db.Reset()
	}
	var flags []string
	if *pprofAt != "" {
		flags = []string{"--pprof", *pprofAt}
	}
	env = slices.Concat(env, startStub(b, api).env(), []string{"DATABASE_URL=" + server.URL, "BOT_CREDENTIAL_KEYS=" + keyring.Generate()})
	return bench{startBot(b, ticketsConfig, env, flags...), server.URL, db, api}
}

func (m bench) number(b *testing.B, query string) (value float64) {
	check(b, m.db.QueryRow(b.Context(), query).Scan(&value))
	return value
}

// megabytes reads VmRSS, or its peak VmHWM.
func (m bench) megabytes(b *testing.B, field string) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", m.process.Process.Pid)))(b)
	return must(strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64))(b) * 1024 / 1e6
}

// overHTTP is one approved write in a new session.
func (m bench) overHTTP(ctx context.Context, client int, ticket string) error {
	user := "user" + strconv.Itoa(client)
	asked, err := m.post(ctx, "chat", call{User: user, Session: ticket, Text: "ref " + ticket})
	if err != nil || asked.Confirmation == nil {
		return fmt.Errorf("asking gave %q (%w)", asked.Text, err)
	}
	done, err := m.post(ctx, "confirm", call{User: user, Confirmation: asked.Confirmation.ID})
	if err != nil || done.Status != core.StatusCompleted || m.api.count(ticket) != 1 {
		return fmt.Errorf("approving gave %q (%w)", done.Text, err)
	}
	return nil
}

// measure makes b.N approved writes. Every transaction that writes takes an id, so ids count commits.
func (m bench) measure(b *testing.B, clients int, write func(ctx context.Context, client int, ticket string) error) {
	const (
		commits = `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::float8`
		size    = `SELECT sum(pg_total_relation_size(relid))::float8 FROM pg_stat_user_tables WHERE schemaname = current_schema()`
	)
	commitsBefore, sizeBefore := m.number(b, commits), m.number(b, size)
	botBefore, postgresBefore, ownBefore := m.cpu(b)
	times := make([]time.Duration, b.N)
	var next atomic.Int64
	group, ctx := errgroup.WithContext(b.Context())
	b.ResetTimer()
	for client := range clients {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < b.N; i = int(next.Add(1)) - 1 {
				started := time.Now()
				if err := write(ctx, client, uuid.NewString()); err != nil {
					return err
				}
				times[i] = time.Since(started)
			}
			return nil
		})
	}
	check(b, group.Wait())
	b.StopTimer()
	slices.Sort(times)
	n := float64(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(n/b.Elapsed().Seconds(), "writes/s")
	b.ReportMetric(times[b.N/2].Seconds()*1000, "median-ms")
	b.ReportMetric((m.number(b, commits)-commitsBefore)/n, "commits/write")
	b.ReportMetric((m.number(b, size)-sizeBefore)/n, "bytes/write")
	b.ReportMetric(m.megabytes(b, "VmHWM"), "peak-MB")
	bot, postgres, own := m.cpu(b)
	b.ReportMetric((bot-botBefore)/n, "bot-cpu-ms")
	b.ReportMetric((postgres-postgresBefore)/n, "postgres-cpu-ms")
	b.ReportMetric((own-ownBefore)/n, "load-cpu-ms")
}

// cpu is the milliseconds used so far by the bot, by Postgres, and by this process with its clients and stubs.
func (m bench) cpu(b *testing.B) (bot, postgres, own float64) {
	used := func(pid int) float64 {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil {
			return 0
		}
		const userTime, systemTime, msPerTick = 13, 14, 10
		fields := strings.Fields(string(stat))
		return float64(must(strconv.Atoi(fields[userTime]))(b)+must(strconv.Atoi(fields[systemTime]))(b)) * msPerTick
	}
	for _, pid := range must(pgx.CollectRows(must(m.db.Query(b.Context(), `SELECT pid FROM pg_stat_activity`))(b), pgx.RowTo[int]))(b) {
		postgres += used(pid)
	}
	return used(m.process.Process.Pid), postgres, used(os.Getpid())
}

// fill copies one finished confirmation a million times, over 100,000 sessions.
const fill = `
CREATE TEMP TABLE copies AS SELECT '0' || lpad(to_hex(n), 25, '0') id, left(md5((n % 100000)::text), 22) session FROM generate_series(1, 1000000) n;
INSERT INTO sessions (id, version, memory) SELECT DISTINCT session, 1, (SELECT memory FROM sessions LIMIT 1) FROM copies;
WITH one AS (SELECT * FROM confirmations LIMIT 1)
INSERT INTO confirmations (id, session_id, created_at, tool, requester_digest, requester, proposal)
SELECT copies.id, session, created_at, tool, requester_digest, requester, proposal FROM copies, one;
WITH one AS (SELECT * FROM confirmation_statuses WHERE finished LIMIT 1)
INSERT INTO confirmation_statuses (id, version, expires_at, phase, finished, requester_digest, detail)
SELECT copies.id, version, expires_at, phase, finished, requester_digest, detail FROM copies, one;
WITH chain AS MATERIALIZED (SELECT * FROM audit_events WHERE confirmation_id = (SELECT max(confirmation_id) FROM audit_events))
INSERT INTO audit_events (confirmation_id, seq, at, kind, tool, actor, hash, detail)
SELECT copies.id, seq, at, kind, tool, actor, hash, detail FROM copies, chain ORDER BY 1, 2;
TRUNCATE audit_waiting;
DROP TABLE copies`

func BenchmarkApprovedWrite(b *testing.B) {
	m := newBench(b, &stub{})
	if *peerDir != "" {
		runPeer(b, m.url)
	}
	for _, clients := range []int{1, 32} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) { m.measure(b, clients, m.overHTTP) })
	}
	filled := false
	b.Run("million-stored", func(b *testing.B) {
		if !filled {
			check(b, m.overHTTP(b.Context(), 0, uuid.NewString()))
			for _, statement := range []string{fill, "VACUUM ANALYZE", "CHECKPOINT"} {
				must(m.db.Exec(b.Context(), statement))(b)
			}
			filled = true
		}
		m.measure(b, 32, m.overHTTP)
	})
}

func runPeer(b *testing.B, url string) {
	cmd := exec.CommandContext(b.Context(), "node", "bench.mjs", "timing")
	cmd.Dir, cmd.Env, cmd.Stderr = *peerDir, append(os.Environ(), "DATABASE_URL="+url), os.Stderr
	type figures struct{ PerSec, P50Ms, WriteCommits, DiskBytes float64 }
	var report struct {
		Timing map[string]struct{ Peer, Floor figures }
	}
	check(b, json.Unmarshal(must(cmd.Output())(b), &report))
	for _, run := range []string{"agentDefault/c1", "agentDefault/c32"} {
		fmt.Printf("peer %s: %+v\n", run, report.Timing[run])
	}
}

// overChat is one approved write, from a mention to the card that says Done.
func overChat(platform chat) func(context.Context, int, string) error {
	var channels atomic.Int64
	return func(ctx context.Context, client int, ticket string) error {
		channel := strconv.Itoa(client)
		if _, threaded := platform.(slackChat); !threaded {
			channel = strconv.FormatInt(channels.Add(1), 10)
		}
		talk := platform.mention(strconv.Itoa(client), channel, "ref "+ticket)
		card, err := talk.wait(ctx, pending)
		if err == nil {
			err = card.press(ctx, "Approve")
		}
		if err == nil {
			_, err = talk.wait(ctx, saying("Done"))
		}
		return err
	}
}

func benchmarkChat(b *testing.B, platform chat) {
	m := newBench(b, &stub{}, platform.env()...)
	check(b, platform.waitConnected(patient(b)))
	write := overChat(platform)
	for _, clients := range []int{1, 32} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) { m.measure(b, clients, write) })
	}
}

func BenchmarkSlackWrite(b *testing.B) {
	workspace := slackChat{slack.Start(slack.Options{NoEchoes: true})}
	b.Cleanup(workspace.Close)
	benchmarkChat(b, workspace)
}

func BenchmarkDiscordWrite(b *testing.B) { benchmarkChat(b, newDiscord(b)) }

func BenchmarkStart(b *testing.B) {
	m := newBench(b, &stub{})
	for b.Loop() {
		b.StopTimer()
		m.stop()
		b.StartTimer()
		m.start()
		m.waitReady()
	}
	time.Sleep(5 * time.Second) // Idle means with a few sweeps behind it.
	b.ReportMetric(m.megabytes(b, "VmRSS"), "idle-MB")
}

// BenchmarkSlowModel counts the bot's connections while 1,000 conversations all wait for the model.
func BenchmarkSlowModel(b *testing.B) {
	const conversations = 1000
	var gate sync.RWMutex
	m := newBench(b, &stub{beforeModel: func(*http.Request) {
		gate.RLock()
		defer gate.RUnlock()
	}})
	most := 0.0
	for b.Loop() {
		gate.Lock()
		before, _ := m.api.counts()
		var group errgroup.Group
		for client := range conversations {
			group.Go(func() error { return m.overHTTP(b.Context(), client, uuid.NewString()) })
		}
		check(b, eventually(patient(b), 10*time.Millisecond, func() bool {
			most = max(most, m.number(b, `SELECT count(*)::float8 FROM pg_stat_activity WHERE application_name = 'countersign'`))
			asked, _ := m.api.counts()
			return asked == before+conversations
		}))
		gate.Unlock()
		check(b, group.Wait())
	}
	b.ReportMetric(most, "connections")
	b.ReportMetric(m.megabytes(b, "VmHWM"), "peak-MB")
}
