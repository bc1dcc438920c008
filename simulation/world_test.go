package simulation

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"time"
)

// world is one run, inside a synctest bubble. There the clock moves only when every goroutine
// waits, and no two waits here end at the same moment. So one thing happens at a time.
type world struct {
	story
	tasks sync.WaitGroup

	// mu guards all that follows, and is never held across a wait.
	mu        sync.Mutex
	calm      bool
	moments   map[time.Time]bool
	history   history
	replicas  []*replica
	database  *database
	shop      shop
	directory directory
	channels  channels
	// points counts the commits and sends so far, each once before and once after.
	points int
}

// story is all that decides a run.
type story struct {
	seed uint64
	// jobs means plans and grants, from testdata/jobs.yaml, in place of single writes.
	jobs bool
	// events means hooks and a subscription, from testdata/events.yaml.
	events bool
	// only, if set, is the tool of every job, and each is approved at once.
	only string
	// acts is how many things people do.
	acts int
	// trouble scales the odds of each fault. At zero there are none.
	trouble float64
	// crashAt, if positive, is the point at which a replica is killed.
	crashAt int
}

// dice decide the fate of one thing at one moment. Goroutines that start together cannot take
// each other's numbers, as they could from one shared stream.
type dice struct {
	*rand.Rand
	trouble float64
}

func (w *world) diceFor(what string) (d dice) {
	hash := fnv.New64a()
	fmt.Fprint(hash, time.Now().UnixNano(), what)
	d.Rand = rand.New(rand.NewPCG(hash.Sum64(), w.seed))
	w.locked(func() {
		if !w.calm {
			d.trouble = w.trouble
		}
	})
	return d
}

func (d dice) chance(odds float64) bool { return d.Float64() < odds }

func (d dice) fault(odds float64) bool { return d.chance(odds * d.trouble) }

func (d dice) upTo(limit time.Duration) time.Duration {
	return 1 + time.Duration(d.Int64N(int64(limit)))
}

// delay is a trip across the network, or a process that stalls.
func (d dice) delay() time.Duration {
	switch {
	case d.fault(0.002):
		return d.upTo(20 * time.Second)
	case d.fault(0.03):
		return d.upTo(time.Second)
	}
	return d.upTo(10 * time.Millisecond)
}

func oneOf[T any](d dice, items ...T) T { return items[d.IntN(len(items))] }

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// sleep ends at a moment of its own.
func (w *world) sleep(wait time.Duration) {
	end := time.Now().Add(wait)
	w.locked(func() {
		for w.moments[end] {
			end = end.Add(1)
		}
		w.moments[end] = true
	})
	time.Sleep(time.Until(end))
	w.locked(func() { delete(w.moments, end) })
}

var (
	errDead = errors.New("the process is dead")
	errLost = errors.New("the connection was lost")
)

// call is one request from a replica to anything outside it.
type call struct {
	// what differs between the calls that a replica can start at one moment.
	what string
	// point marks a commit or a send, where crashes matter most.
	point bool
	// store marks a call that fails while the database is down.
	store bool
	// leaves, if set, runs under the world's lock as the request leaves.
	leaves func()
}

func (w *world) cutOff(c call) (down bool) {
	w.locked(func() { down = c.store && time.Now().Before(w.database.downUntil) })
	return down
}

// remote makes a call, whose effect runs under the world's lock. The request or its answer may be
// late or lost, and the replica may die before or after. A request that has left arrives even then.
func remote[T any](ctx context.Context, r *replica, c call, effect func(dice) (T, error)) (T, error) {
	var none, value T
	d := r.diceFor(r.name + c.what)
	if err := errors.Join(r.mayCrash(d, c), ctx.Err()); err != nil {
		return none, err
	}
	if c.leaves != nil {
		r.locked(c.leaves)
	}
	answered, crashed := make(chan error, 1), r.dead
	r.tasks.Go(func() {
		err := errLost
		if r.sleep(d.delay()); !d.fault(0.005) && !r.cutOff(c) {
			r.locked(func() { value, err = effect(d) })
		}
		if r.sleep(d.delay()); d.fault(0.005) || r.cutOff(c) || r.mayCrash(d, c) != nil {
			err = errLost
		}
		answered <- err
	})
	select {
	case err := <-answered:
		if err != nil {
			return none, err
		}
		return value, nil
	case <-crashed:
		return none, errDead
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// remoteDo is [remote] for a call that answers nothing.
func remoteDo(ctx context.Context, r *replica, c call, effect func(dice) error) error {
	_, err := remote(ctx, r, c, func(d dice) (struct{}, error) { return struct{}{}, effect(d) })
	return err
}
