package core_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/state"
)

// fixtureClock is the process's clock, made to agree with the store's. Nothing in a test waits on it.
type fixtureClock struct {
	clock.Clock
	f *fixture
}

func (c fixtureClock) Now() time.Time { return time.Unix(0, c.f.clock.Load()) }

func TestSameSeedGivesTheSameRun(t *testing.T) {
	t.Parallel()
	api, key := newShopAPI(t), keyring.Generate()
	play := func(seed uint64) string {
		f := newFixture(t, func(f *fixture) {
			f.api, f.options.CredentialKeys = api, key
			f.options.Catalog = f.compile()
			backend.HiddenIn(&f.options).Sources = backend.Sources{Clock: fixtureClock{clock.System, f}, Random: random.Seeded(seed)}
		})
		dana := f.user("dana")
		menu := dana.invoke("refund_order", kimsRefund).menu()
		first := dana.sent(dana.edit(dana.pick(menu, "Mouse").card(), `{"amount":6}`).card(), http.StatusUnprocessableEntity)
		dana.retry(first)
		f.sweepAfter(5 * time.Hour)
		history := []any{menu}
		for event, err := range backend.Of(f.Engine).Store.Audit(t.Context(), state.AuditFilter{}) {
			history = append(history, event, err)
		}
		return jsonvalue.Text(history)
	}
	if first, again, other := play(1), play(1), play(2); first != again || first == other || !strings.Contains(first, `"expired"`) {
		t.Errorf("one seed gave\n%s\n%s\nand another\n%s", first, again, other)
	}
}
