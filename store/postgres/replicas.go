package postgres

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	beatEvery = time.Second
	// deadAfter is how long a replica may be silent before the others take it for dead.
	deadAfter = 5 * time.Second
)

// replica is this process's row among the replicas.
type replica struct {
	id string
	// tools are those of its last claim.
	tools atomic.Pointer[[]string]
}

func (r *replica) claimedTools() []string {
	if tools := r.tools.Load(); tools != nil {
		return *tools
	}
	return nil
}

// stayAlive beats until the store is closed, and then leaves, so that nobody has to wait for its row to age.
func (s *store) stayAlive() {
	for s.pause(s.life, beatEvery) == nil {
		ctx, cancel := context.WithTimeout(s.life, deadAfter)
		if s.replica.tools.Load() != nil {
			_ = s.beat(ctx) // Calls report a database that is away, and the next beat tries again.
		}
		cancel()
	}
	ctx, cancel := context.WithTimeout(context.Background(), beatEvery)
	defer cancel()
	_ = s.exec(ctx, `DELETE FROM replicas WHERE id = $1`, s.replica.id)
}

// beat also looks for a restore, which an idle bot would otherwise not tell people of.
func (s *store) beat(ctx context.Context) error {
	tag, err := s.pool.Exec(ctx, `UPDATE replicas SET seen_at = now() WHERE id = $1`, s.replica.id)
	if err == nil && tag.RowsAffected() == 0 {
		_, err = s.pool.Exec(ctx, joinReplicas, s.replica.id, s.replica.claimedTools())
	}
	if err != nil {
		return s.noticeRestart(err)
	}
	return s.noticeRestore(ctx, false)
}

const joinReplicas = `INSERT INTO replicas (id, tools) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET tools = $2, seen_at = now()`
