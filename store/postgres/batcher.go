package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/store/internal/policy"
)

const (
	maxCallsPerBatch = 32
	// Two senders keep the database busy while one of them waits for the disk.
	sendersPerBatcher = 2
	// A sender that waited for a lock could deadlock with the other, and would hold up every call behind it.
	setLockTimeout   = `SELECT set_config('lock_timeout', '20ms', true)`
	lockNotAvailable = "55P03"
)

var errSendAlone = errors.New("the shared batch failed, so this call must be sent alone")

// batcher lets calls that arrive together share one round trip and one transaction.
// A call never waits for others, so only a busy store shares a batch. Nobody is told
// of success before the whole transaction is durable.
type batcher struct {
	store  *store
	writes bool
	calls  chan batchedCall
}

type batchedCall struct {
	queue func(*pgx.Batch)
	done  chan error
}

func (s *store) newBatcher(writes bool) *batcher {
	b := &batcher{store: s, writes: writes, calls: make(chan batchedCall)}
	for range sendersPerBatcher {
		s.background.Go(b.runSender)
	}
	return b
}

// send runs the statements that queue adds, as store.send would. queue may be called
// twice, and its callbacks may still run after send has returned ctx's error.
func (b *batcher) send(ctx context.Context, queue func(*pgx.Batch)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := b.store.bounded(ctx)
	defer cancel()
	own := batchedCall{queue, make(chan error, 1)}
	select {
	case b.calls <- own:
	case <-ctx.Done():
		return ctx.Err()
	case <-b.store.life.Done():
		return policy.ErrClosed
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-own.done:
		if !errors.Is(err, errSendAlone) {
			return err
		}
	}
	batch := &pgx.Batch{}
	queue(batch)
	return b.store.send(ctx, batch)
}

func (b *batcher) runSender() {
	for {
		select {
		case first := <-b.calls:
			b.sendTogether(b.takeWaiting(first))
		case <-b.store.life.Done():
			return
		}
	}
}

func (b *batcher) takeWaiting(first batchedCall) []batchedCall {
	calls := []batchedCall{first}
	for len(calls) < maxCallsPerBatch {
		select {
		case next := <-b.calls:
			calls = append(calls, next)
		default:
			return calls
		}
	}
	return calls
}

func (b *batcher) sendTogether(calls []batchedCall) {
	batch := &pgx.Batch{}
	if b.writes {
		batch.Queue(setLockTimeout)
	}
	for _, call := range calls {
		call.queue(batch)
	}
	err := b.store.send(b.store.life, batch)
	if sqlState(err) == lockNotAvailable || len(calls) > 1 && b.mayRepeat(err) {
		err = errSendAlone
	}
	for _, call := range calls {
		call.done <- err
	}
}

// mayRepeat holds for writes only after a refusal by Postgres, which proves that nothing was stored.
func (b *batcher) mayRepeat(err error) bool {
	return err != nil && !connectionLost(err) && (!b.writes || sqlState(err) != "")
}
