package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/store/internal/policy"
)

const (
	maxConvoy = 32
	// Two drivers keep the database busy while one of them waits for the disk.
	driversPerConvoy = 2
	convoyTimeout    = 30 * time.Second
	// A driver that waited for a lock could deadlock with the other, and would hold up every call behind it.
	giveWay          = `SELECT set_config('lock_timeout', '20ms', true)`
	lockNotAvailable = "55P03"
)

var errTravelAlone = errors.New("the convoy could not take this call")

// convoy lets calls that arrive together share one round trip and one transaction.
// A call never waits for company, so only a busy store forms one. Nobody is told
// of success before the whole transaction is durable.
type convoy struct {
	store   *store
	writes  bool
	members chan member
}

type member struct {
	queue func(*pgx.Batch)
	done  chan error
}

func (s *store) newConvoy(writes bool) *convoy {
	c := &convoy{store: s, writes: writes, members: make(chan member)}
	for range driversPerConvoy {
		s.background.Go(c.drive)
	}
	return c
}

// send runs the statements that queue adds, as store.send would. queue may be called
// twice, and its callbacks may still run after send has returned ctx's error.
func (c *convoy) send(ctx context.Context, queue func(*pgx.Batch)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	own := member{queue, make(chan error, 1)}
	select {
	case c.members <- own:
	case <-ctx.Done():
		return ctx.Err()
	case <-c.store.life.Done():
		return policy.ErrClosed
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-own.done:
		if !errors.Is(err, errTravelAlone) {
			return err
		}
	}
	batch := &pgx.Batch{}
	queue(batch)
	return c.store.send(ctx, batch)
}

func (c *convoy) drive() {
	for {
		select {
		case first := <-c.members:
			c.depart(c.gather(first))
		case <-c.store.life.Done():
			return
		}
	}
}

func (c *convoy) gather(first member) []member {
	members := []member{first}
	for len(members) < maxConvoy {
		select {
		case next := <-c.members:
			members = append(members, next)
		default:
			return members
		}
	}
	return members
}

func (c *convoy) depart(members []member) {
	batch := &pgx.Batch{}
	if c.writes {
		batch.Queue(giveWay)
	}
	for _, m := range members {
		m.queue(batch)
	}
	ctx, cancel := context.WithTimeout(c.store.life, convoyTimeout)
	defer cancel()
	err := c.store.send(ctx, batch)
	if sqlState(err) == lockNotAvailable || len(members) > 1 && c.mayRepeat(err) {
		err = errTravelAlone
	}
	for _, m := range members {
		m.done <- err
	}
}

// mayRepeat holds for writes only after a refusal by Postgres, which proves that nothing was stored.
func (c *convoy) mayRepeat(err error) bool {
	return err != nil && !connectionLost(err) && (!c.writes || sqlState(err) != "")
}
