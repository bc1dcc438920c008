//go:build linux

package e2e

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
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

var pprofAt = flag.String("pprof", "", "a loopback address at which the measured bot serves profiles")

// bench is one bot on a Postgres that does nothing else.
type bench struct {
	*bot
	db  *pgxpool.Pool
	api *stub
}

func newBench(t testing.TB, url string, api *stub, env ...string) bench {
	db := must(pgxpool.New(t.Context(), url))(t)
	t.Cleanup(db.Close)
	var flags []string
	if *pprofAt != "" {
		flags = []string{"--pprof", *pprofAt}
	}
	env = slices.Concat(env, startStub(t, api).env(), []string{"DATABASE_URL=" + url, "BOT_CREDENTIAL_KEYS=" + keyring.Generate()})
	return bench{startBot(t, ticketsConfig, env, flags...), db, api}
}

// writer makes one approved write in a new session.
type writer func(ctx context.Context, client int, ticket string) error

func httpBench(t testing.TB, url string) (bench, writer) {
	m := newBench(t, url, &stub{})
	return m, m.overHTTP
}

func slackBench(t testing.TB, url string) (bench, writer) {
	workspace := slackChat{slack.Start(slack.Options{NoEchoes: true, Deadline: patience})}
	t.Cleanup(workspace.Close)
	return chatBench(t, url, workspace, strconv.Itoa)
}

// discordBench gives each write a channel, as Slack gives it a thread.
func discordBench(t testing.TB, url string) (bench, writer) {
	var channels atomic.Int64
	return chatBench(t, url, newDiscord(t), func(int) string { return strconv.FormatInt(channels.Add(1), 10) })
}

// chatBench's writes go from a mention to the card that says Done.
func chatBench(t testing.TB, url string, platform chat, channel func(client int) string) (bench, writer) {
	m := newBench(t, url, &stub{}, platform.env()...)
	check(t, platform.waitConnected(patient(t)))
	return m, func(ctx context.Context, client int, ticket string) error {
		talk := platform.mention(strconv.Itoa(client), channel(client), "ref "+ticket)
		card, err := talk.wait(ctx, pending)
		if err == nil {
			err = card.press(ctx, "Approve")
		}
		if err == nil {
			_, err = talk.wait(ctx, saying("Done"))
		}
		if sent := m.api.count(ticket); err == nil && sent != 1 {
			return fmt.Errorf("the write was sent %d times", sent)
		}
		return err
	}
}

func (m bench) number(b testing.TB, query string) (value float64) {
	check(b, m.db.QueryRow(b.Context(), query).Scan(&value))
	return value
}

// megabytes reads VmRSS, or its peak VmHWM.
func (m bench) megabytes(b testing.TB, field string) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", m.process.Process.Pid)))(b)
	return must(strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64))(b) * 1024 / 1e6
}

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

// times and lasting say whether a measurement is to start another write.
func times(n int) func() bool {
	var started atomic.Int64
	return func() bool { return started.Add(1) <= int64(n) }
}

func lasting(limit time.Duration) func() bool {
	end := time.Now().Add(limit)
	return func() bool { return time.Now().Before(end) }
}

// measure makes approved writes. Every transaction that writes takes an id, so ids count commits.
func (m bench) measure(b testing.TB, clients int, another func() bool, write writer) figures {
	const (
		commits = `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::float8`
		size    = `SELECT sum(pg_total_relation_size(relid))::float8 FROM pg_stat_user_tables WHERE schemaname = current_schema()`
	)
	commitsBefore, sizeBefore := m.number(b, commits), m.number(b, size)
	botBefore, postgresBefore, ownBefore := m.cpu(b)
	took := make([][]time.Duration, clients)
	group, ctx := errgroup.WithContext(b.Context())
	began := time.Now()
	for client := range clients {
		group.Go(func() error {
			for another() {
				started := time.Now()
				if err := write(ctx, client, uuid.NewString()); err != nil {
					return err
				}
				took[client] = append(took[client], time.Since(started))
			}
			return nil
		})
	}
	check(b, group.Wait())
	elapsed := time.Since(began)
	bot, postgres, own := m.cpu(b)
	all := slices.Sorted(slices.Values(slices.Concat(took...)))
	n := float64(len(all))
	return figures{
		PerSecond: n / elapsed.Seconds(), MedianMs: all[len(all)/2].Seconds() * 1000,
		Commits: (m.number(b, commits) - commitsBefore) / n, Bytes: (m.number(b, size) - sizeBefore) / n, PeakMB: m.megabytes(b, "VmHWM"),
		CPU: (bot - botBefore) / n, PostgresCPU: (postgres - postgresBefore) / n, LoadCPU: (own - ownBefore) / n,
	}
}

// report measures b.N writes.
func (m bench) report(b *testing.B, clients int, write writer) {
	f := m.measure(b, clients, times(b.N), write)
	for unit, value := range map[string]float64{
		"ns/op": 0, "writes/s": f.PerSecond, "median-ms": f.MedianMs, "commits/write": f.Commits, "bytes/write": f.Bytes, "peak-MB": f.PeakMB,
		"bot-cpu-ms": f.CPU, "postgres-cpu-ms": f.PostgresCPU, "load-cpu-ms": f.LoadCPU,
	} {
		b.ReportMetric(value, unit)
	}
}

func (m bench) reportAloneAndBusy(b *testing.B, write writer) {
	for _, clients := range []int{1, 32} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) { m.report(b, clients, write) })
	}
}

// cpu is the milliseconds used so far by the bot, by Postgres, and by this process with its clients and stubs.
func (m bench) cpu(b testing.TB) (bot, postgres, own float64) {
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
	server := pgtest.Own(b)
	if *langGraphDir != "" {
		pgtest.Exec(b, server.URL, `ALTER SYSTEM SET shared_preload_libraries = 'pg_stat_statements'`)
		check(b, server.Restart(b.Context()))
		runLangGraph(b, server.URL)
	}
	m, write := httpBench(b, server.URL)
	m.reportAloneAndBusy(b, write)
	filled := false
	b.Run("million-stored", func(b *testing.B) {
		if !filled {
			check(b, m.overHTTP(b.Context(), 0, uuid.NewString()))
			for _, statement := range []string{fill, "VACUUM ANALYZE", "CHECKPOINT"} {
				must(m.db.Exec(b.Context(), statement))(b)
			}
			filled = true
		}
		m.report(b, 32, write)
	})
}

func BenchmarkSlackWrite(b *testing.B) {
	m, write := slackBench(b, pgtest.Own(b).URL)
	m.reportAloneAndBusy(b, write)
}

func BenchmarkDiscordWrite(b *testing.B) {
	m, write := discordBench(b, pgtest.Own(b).URL)
	m.reportAloneAndBusy(b, write)
}

func BenchmarkStart(b *testing.B) {
	m := newBench(b, pgtest.Own(b).URL, &stub{})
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
	m := newBench(b, pgtest.Own(b).URL, &stub{beforeModel: func(*http.Request) {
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
