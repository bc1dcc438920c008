package slack

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
	"github.com/countersign-bot/countersign/store/postgres"
)

// BenchmarkAcknowledgement sends 50 mentions a second, each from another person,
// to a bot whose model takes 10 s. Run it with -benchtime 1500x for half a minute.
func BenchmarkAcknowledgement(b *testing.B) {
	const thinking, interval = 10 * time.Second, time.Second / 50
	store := must(postgres.Open(b.Context(), pgtest.URL(b), postgres.Options{Logger: slog.New(slog.DiscardHandler)}))(b)
	b.Cleanup(func() { _ = store.Close() })
	slow := &bot{workspace: newWorkspace(b, overSocket, standin.Options{})}
	slow.think = func(ctx context.Context) {
		select {
		case <-time.After(thinking):
		case <-ctx.Done():
		}
	}
	slow.run(store)

	var sent []*standin.Delivery
	for began := time.Now(); b.Loop(); {
		time.Sleep(time.Until(began.Add(time.Duration(len(sent)) * interval)))
		sent = append(sent, slow.Person(fmt.Sprint("U1", len(sent))).Mention(general, "add a note").Delivery)
	}
	var waits []time.Duration
	for _, delivery := range sent {
		ack := must(delivery.Wait(slow.ctx))(b)
		waits = append(waits, ack.After+time.Duration(ack.Retries)*patience)
	}
	slices.Sort(waits)
	for unit, percent := range map[string]int{"p50-ms": 50, "p99-ms": 99, "max-ms": 100} {
		b.ReportMetric(waits[(len(waits)*percent+99)/100-1].Seconds()*1000, unit)
	}
	b.ReportMetric(float64(slow.turns.Load()), "model-calls")
}
