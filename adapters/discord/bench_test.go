package discord

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
	"github.com/countersign-bot/countersign/store/postgres"
)

type slowModel struct{ calls atomic.Int32 }

func (*slowModel) Capabilities() model.Capabilities { return model.Capabilities{Tools: true} }

func (m *slowModel) Generate(ctx context.Context, _ model.Request) (model.Response, error) {
	m.calls.Add(1)
	select {
	case <-time.After(10 * time.Second):
	case <-ctx.Done():
	}
	return model.Response{Text: "Hello."}, ctx.Err()
}

// BenchmarkAcknowledgement sends 50 commands a second, each from a different person, to a bot
// whose model takes 10 s. Run it with -benchtime 1500x for half a minute of load.
func BenchmarkAcknowledgement(b *testing.B) {
	r, slow := newRig(b, standin.Options{}), &slowModel{}
	store := must(postgres.Open(b.Context(), pgtest.URL(b), postgres.Options{}))
	b.Cleanup(func() { _ = store.Close() })
	r.ctx, r.store.Store, r.models.Routing = b.Context(), state.Unseal((*state.Sealed)(store)), slow
	r.start(r.adapter())
	r.until(func() bool { return len(r.Commands()) > 0 })

	var (
		mu   sync.Mutex
		took []time.Duration
		all  sync.WaitGroup
	)
	for i, tick := 0, time.Tick(time.Second/50); b.Loop(); i++ {
		<-tick
		all.Go(func() {
			response, err := r.Join(fmt.Sprint(1000+i), "person").Command(r.ctx, standin.General, "/countersign ask how are things?")
			if err != nil {
				b.Error(err)
			}
			mu.Lock()
			defer mu.Unlock()
			took = append(took, response.Took)
		})
	}
	all.Wait()
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(slow.calls.Load()), "model-calls")
	for name, percent := range map[string]int{"p50-ms": 50, "p99-ms": 99, "max-ms": 100} {
		b.ReportMetric(took[(len(took)*percent-1)/100].Seconds()*1000, name)
	}
}
