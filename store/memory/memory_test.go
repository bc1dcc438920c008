package memory_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/state/statetest"
	"github.com/countersign-bot/countersign/store/memory"
)

func TestConformance(t *testing.T) {
	statetest.Run(t, func(*testing.T) statetest.Subject {
		var ahead atomic.Int64
		store := memory.New(memory.Options{Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }})
		return statetest.Subject{
			Open: func() state.Store { return state.Unseal((*state.Sealed)(store)) },
			Age:  func(by time.Duration) { ahead.Add(int64(by)) },
		}
	})
}
