//go:build linux

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/app/ask"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	slack "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func pipelineBench(b *testing.B, env ...string) bench {
	database := pgtest.Own(b).URL
	db := must(pgxpool.New(b.Context(), database))(b)
	b.Cleanup(db.Close)
	return bench{bot: startBot(b, pipelineConfig, pipelineEnv(database, append(env, "BOT_CREDENTIAL_KEYS="+keyring.Generate())...)), db: db}
}

// BenchmarkHookEvents sends b.N different events at 500 a second, whatever the answers do. Each is timed from when it was due.
func BenchmarkHookEvents(b *testing.B) {
	const every = time.Second / 500
	workspace := newSlack(b)
	workspace.SetChannel(slack.Channel{ID: "CALERTS"})
	m := pipelineBench(b, workspace.env()...)
	took := make([]time.Duration, b.N)
	var group errgroup.Group
	botBefore, postgresBefore, _ := m.cpu(b)
	began := time.Now()
	for i := range b.N {
		due := began.Add(time.Duration(i) * every)
		time.Sleep(time.Until(due))
		group.Go(func() error {
			status, err := m.sendAlert(b.Context(), i)
			if took[i] = time.Since(due); err == nil && status != http.StatusAccepted {
				return fmt.Errorf("an event was answered with %d", status)
			}
			return err
		})
	}
	check(b, group.Wait())
	elapsed, n := time.Since(began), float64(b.N)
	bot, postgres, _ := m.cpu(b)
	slices.Sort(took)
	for unit, value := range map[string]float64{
		"ns/op": 0, "events/s": n / elapsed.Seconds(), "median-ms": took[b.N/2].Seconds() * 1000, "p99-ms": took[b.N*99/100].Seconds() * 1000,
		"bot-cpu-ms": (bot - botBefore) / n, "postgres-cpu-ms": (postgres - postgresBefore) / n,
	} {
		b.ReportMetric(value, unit)
	}
}

// BenchmarkWaitingAsks runs the client of `bot ask` in this process. The bot is restarted under the waiting
// runs, so that its pool holds only what they need, and they all come back at once.
func BenchmarkWaitingAsks(b *testing.B) {
	for _, runs := range []int{1, 1000} {
		b.Run(fmt.Sprint("runs=", runs), func(b *testing.B) {
			m, most := pipelineBench(b), 0.0
			for b.Loop() {
				most = max(most, m.connectionsForAsks(b, runs))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(most, "connections")
			b.ReportMetric(m.megabytes(b, "VmHWM"), "peak-MB")
		})
	}
}

func (m bench) connectionsForAsks(b *testing.B, runs int) (most float64) {
	const open = `FROM confirmation_statuses WHERE NOT finished`
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	var group errgroup.Group
	for range runs {
		group.Go(func() error {
			if outcome := ask.Run(ctx, ask.Request{
				URL: &url.URL{Scheme: "http", Host: m.address}, Token: nightlyToken, Tool: "release", Typed: map[string]string{"version": "1"},
				Wait: patience, Patience: patience, Progress: io.Discard,
			}); outcome.Exit != ask.ExitSucceeded {
				return fmt.Errorf("a run exited with %d: %s", outcome.Exit, outcome.Text)
			}
			return nil
		})
	}
	check(b, eventually(patient(b), 50*time.Millisecond, func() bool { return m.number(b, `SELECT count(*)::float8 `+open) == float64(runs) }))
	m.stop()
	m.start()
	m.waitReady()
	for goOn := lasting(10 * time.Second); goOn(); time.Sleep(50 * time.Millisecond) {
		most = max(most, m.number(b, `SELECT count(*)::float8 FROM pg_stat_activity WHERE application_name = 'countersign'`))
	}
	for _, id := range must(pgx.CollectRows(must(m.db.Query(b.Context(), `SELECT id `+open))(b), pgx.RowTo[string]))(b) {
		m.expect(core.StatusCompleted, "confirm", call{User: "lea", Confirmation: id})
	}
	check(b, group.Wait())
	return most
}
