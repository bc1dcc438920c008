package postgres

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	beatEvery = time.Second
	// deadAfter is how long a replica may be silent before the others take it for dead.
	deadAfter = 5 * time.Second
	// beatTimeout leaves time to beat on a new connection before the lease ends.
	beatTimeout    = 2 * time.Second
	reconnectAfter = 200 * time.Millisecond
)

const (
	joinReplicas = `INSERT INTO replicas (id, tools) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET tools = $2, seen_at = now()`
	// A beat waits for no ping or claim that has the row, and leaves alone the tools, which a claim may just have changed.
	renewReplica = `
		WITH renewed AS (UPDATE replicas SET seen_at = now() WHERE id = (SELECT id FROM replicas WHERE id = $1 FOR UPDATE SKIP LOCKED))
		INSERT INTO replicas (id, tools) SELECT $1, $2 WHERE NOT EXISTS (SELECT FROM replicas WHERE id = $1) ON CONFLICT DO NOTHING`
	renewWorker = `INSERT INTO workers (id, queue) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET seen_at = now()`
)

// replica is this process's row among the replicas.
type replica struct {
	id string
	// tools are those of its last claim.
	tools atomic.Pointer[[]string]
	// unnamed is whether that claim had the default name. displaced means that another such bot took its place while it was silent.
	unnamed, displaced atomic.Bool
	// lastBeat belongs to the goroutine that beats.
	lastBeat time.Time

	mu       sync.Mutex
	endRound context.CancelFunc
}

func (r *replica) claimedTools() []string {
	if tools := r.tools.Load(); tools != nil {
		return *tools
	}
	return nil
}

// nextRound returns a context that ends when it is time for the beat after the coming one.
func (r *replica) nextRound(life context.Context) (round context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	round, r.endRound = context.WithTimeout(life, beatEvery)
	return round
}

func (r *replica) beatNow() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.endRound != nil {
		r.endRound()
	}
}

// stayAlive beats until the store is closed, and then leaves, so that nobody has to wait for its row to age.
func (s *store) stayAlive() {
	for failing := false; s.life.Err() == nil; {
		round := s.replica.nextRound(s.life)
		if s.replica.tools.Load() == nil && len(s.queues.all()) == 0 {
			<-round.Done()
			continue
		}
		beaten, err := s.beatAndListen()
		if (beaten || !failing) && s.life.Err() == nil {
			s.logger.Warn("cannot tell the database that this process is alive", "error", err)
		}
		failing = true
		_ = s.pause(s.life, reconnectAfter)
	}
	ctx, cancel := context.WithTimeout(context.Background(), beatEvery)
	defer cancel()
	_ = s.exec(ctx, `DELETE FROM replicas WHERE id = $1`, s.replica.id)
}

// beatAndListen goes on until its connection fails. That is not the pool's, so a busy replica does not look dead.
// Each beat also shows that it can still hear wake-ups, and that its server still takes writes.
func (s *store) beatAndListen() (beaten bool, err error) {
	conn, err := s.connectAlone()
	if err != nil {
		return false, err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.Background(), reconnectAfter)
		defer cancel()
		_ = conn.Close(ctx)
	}()
	for s.life.Err() == nil {
		round := s.replica.nextRound(s.life)
		if err := s.beat(conn); err != nil {
			return beaten, err
		}
		beaten = true
		if err := s.hearWakeups(round, conn); err != nil {
			return beaten, err
		}
	}
	return beaten, nil
}

func (s *store) connectAlone() (*pgx.Conn, error) {
	config := s.pool.Config()
	conn, err := pgx.ConnectConfig(s.life, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(s.life, deadAfter)
	defer cancel()
	if err = config.AfterConnect(ctx, conn); err == nil {
		// A beat waits for no disk or standby. If a crash loses one, jobs that had succeeded run again.
		_, err = conn.Exec(ctx, `SET synchronous_commit = off; LISTEN `+s.wakeupChannel())
	}
	if err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

// beat also records the jobs that have succeeded with none behind them, which so cost no commit.
func (s *store) beat(conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(s.life, beatTimeout)
	defer cancel()
	if err := s.checkNotDisplaced(ctx, conn); err != nil {
		return err
	}
	batch := &pgx.Batch{}
	batch.Queue(renewReplica, s.replica.id, s.replica.claimedTools())
	dispatchers := s.queues.all()
	succeeded := make([][]*job, len(dispatchers))
	for i, d := range dispatchers {
		batch.Queue(renewWorker, d.id, d.queue)
		if succeeded[i] = d.takeSucceeded(everyJob); len(succeeded[i]) > 0 {
			batch.Queue(deleteJobs, d.rowsOf(succeeded[i])...)
		}
	}
	sent := time.Now()
	err := conn.SendBatch(ctx, batch).Close()
	if err == nil {
		s.replica.lastBeat = sent
	}
	for i, d := range dispatchers {
		if d.reportRecorded(succeeded[i], err); err == nil {
			d.renew(sent)
		}
	}
	return err
}

// lookForRestores is for an idle bot, which would otherwise not tell people of one.
func (s *store) lookForRestores() {
	for s.pause(s.life, beatEvery) == nil {
		if s.replica.tools.Load() != nil {
			ctx, cancel := context.WithTimeout(s.life, deadAfter)
			_ = s.noticeRestore(ctx, false) // Calls report a database that is away.
			cancel()
		}
	}
}
