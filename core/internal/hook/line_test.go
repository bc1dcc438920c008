package hook

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/countersign-bot/countersign/internal/state"
)

func TestLineGoesOneAtATimeUntilTheQuotaIsSpent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lines Lines
		first, woken := lines.Of("alerts"), make(chan *Place, 3)
		if err := errors.Join(first.Wait(t.Context()), lines.Of("other").Wait(t.Context())); err != nil {
			t.Fatal(err)
		}
		for range cap(woken) {
			go func() {
				place := lines.Of("alerts")
				if err := place.Wait(t.Context()); !errors.Is(err, state.ErrConflict) {
					t.Errorf("a call that waited goes on with what it had loaded: %v", err)
				}
				woken <- place
			}()
		}
		wantWoken := func(want int) {
			t.Helper()
			if synctest.Wait(); len(woken) != want {
				t.Fatalf("%d calls go on, want %d", len(woken), want)
			}
		}
		wantWoken(0)
		first.Leave(false)
		wantWoken(1)
		(<-woken).Leave(true)
		wantWoken(2)
		if err := lines.Of("alerts").Wait(t.Context()); err != nil {
			t.Errorf("the front is not free: %v", err)
		}
	})
}
