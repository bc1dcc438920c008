package adapters

import (
	"context"

	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// eventQueue holds one platform's jobs, sealed, until a [worker] on any replica takes them.
// It takes each id once, and keeps the order within a job's lane.
type eventQueue struct {
	name  string
	store state.Store
	keys  *keyring.Keyring
}

// add reports false if a job with this id was added before. An empty id is always new.
func (q eventQueue) add(ctx context.Context, id string, j job) (bool, error) {
	return q.addWithNote(ctx, id, j, state.Note{})
}

// addWithNote stores a note in the same commit.
func (q eventQueue) addWithNote(ctx context.Context, id string, j job, note state.Note) (bool, error) {
	return q.store.Enqueue(ctx, state.Job{Queue: q.name, ID: id, Lane: j.lane(), Payload: q.keys.SealJSON(j, q.name), Note: note})
}

func (q eventQueue) read(payload []byte) (j job, err error) {
	err = q.keys.OpenJSON(payload, q.name, &j)
	return j, err
}
