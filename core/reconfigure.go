package core

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/internal/state"
)

const firstLookAgain = 10 * time.Second

// reconfiguration is when to look next for cards that the configuration in force has made void.
type reconfiguration struct {
	loaded, next time.Time
}

// voidReconfigured looks at once after a configuration is loaded, and then ever less often
// for as long as replicas with the one before may be making cards.
func (e *Engine) voidReconfigured(ctx context.Context) (err error) {
	due, now := e.reconfigured.Load(), e.services.Clock.Now()
	if e.visitor || due == nil || now.Before(due.next) {
		return nil
	}
	var again *reconfiguration
	if since := now.Sub(due.loaded); since < card.LongestDeploy {
		again = &reconfiguration{due.loaded, now.Add(max(since, firstLookAgain))}
	}
	if !e.reconfigured.CompareAndSwap(due, again) {
		return nil
	}
	defer func() {
		if err != nil {
			e.reconfigured.CompareAndSwap(again, due)
		}
	}()
	var spared []string
	if database, lasting := e.store.(state.Database); lasting {
		if spared, err = database.OthersTools(ctx); err != nil {
			return err
		}
	}
	in := e.invoke("sweep", Caller{})
	t, err := in.load(ctx, state.Query{})
	if err != nil {
		return err
	}
	ids, err := t.Reconfigured(ctx, spared)
	for _, id := range ids {
		if _, err := in.retryRaces(ctx, state.Query{Confirmation: id}, func(t *card.Manager) (Result, error) {
			if err := t.VoidReconfigured(ctx); err != nil {
				return Result{}, err
			}
			return Result{}, in.commit(ctx, t, state.Change{})
		}); err != nil {
			return err
		}
	}
	return err
}
