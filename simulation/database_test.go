package simulation

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/memory"
)

// database is a memory store with a clock that can jump, and a log from which an earlier state is rebuilt.
type database struct {
	store state.Store
	stop  context.CancelFunc
	// offset is how far its clock has jumped. It is read by the store, always under the world's lock.
	offset    time.Duration
	log       []logged
	restores  int
	downUntil time.Time
	// restoredAt is the last restore. It takes longer than a platform goes on repeating an event.
	restoredAt time.Time
	// jobs is how many have been numbered, and done says when each ended.
	jobs int
	done map[int]time.Time
}

type logged struct {
	at     time.Time
	offset time.Duration
	redo   func(context.Context, state.Store) error
}

// write changes the store and, if that works, logs it.
func (db *database) write(ctx context.Context, change func(context.Context, state.Store) error) error {
	err := change(ctx, db.store)
	if err == nil {
		db.remember(change)
	}
	return err
}

func (db *database) remember(change func(context.Context, state.Store) error) {
	db.log = append(db.log, logged{time.Now(), db.offset, change})
}

// open makes a store from the log, and starts to hand out its jobs.
func (w *world) open(ctx context.Context) {
	db := w.database
	ctx, db.stop = context.WithCancel(ctx)
	var replaying *logged
	db.store = state.Unseal((*state.Sealed)(memory.New(memory.Options{Now: func() time.Time {
		if replaying != nil {
			return replaying.at.Add(replaying.offset)
		}
		return time.Now().Add(db.offset)
	}})))
	for _, entry := range db.log {
		if replaying = &entry; entry.redo(ctx, db.store) != nil {
			panic("the log does not replay")
		}
	}
	replaying = nil
	store := db.store
	for _, queue := range []string{state.EventQueue(platformName), state.DeliveryQueue(platformName)} {
		w.tasks.Go(func() {
			_ = store.Work(ctx, queue, state.Worker{Concurrency: 1000, Attempts: 1000, Handle: func(jobCtx context.Context, attempt state.Attempt) error {
				return w.runJob(jobCtx, ctx.Done(), queue, attempt)
			}})
		})
	}
}

func (w *world) jump(offset time.Duration) {
	w.history.add(jumped{offset - w.database.offset})
	w.database.offset = offset
}

// restore goes back to an earlier moment, under the replicas that are running.
func (w *world) restore(ctx context.Context, to time.Time) {
	db := w.database
	db.stop()
	db.log = slices.DeleteFunc(db.log, func(entry logged) bool { return entry.at.After(to) })
	for job, at := range db.done {
		if at.After(to) {
			delete(db.done, job)
		}
	}
	// Each restore marks the store once more than all before it, so that no epoch comes twice.
	db.restores, db.restoredAt = db.restores+1, time.Now()
	for range 1 << db.restores {
		db.remember(func(ctx context.Context, s state.Store) error { return s.MarkRestored(ctx) })
	}
	w.open(ctx)
	w.history.add(restored{time.Since(to)})
}

// numbered tells a job from all others, also those with the same payload, and notes its event.
func (db *database) numbered(job state.Job, event string) state.Job {
	db.jobs++
	job.Payload = fmt.Appendf(nil, "%d/%s %s", db.jobs, event, job.Payload)
	return job
}

type (
	taskKey  struct{}
	eventKey struct{}
)

func eventOf(ctx context.Context) string {
	event, _ := ctx.Value(eventKey{}).(string)
	return event
}

func taskOf(ctx context.Context) string {
	task, _ := ctx.Value(taskKey{}).(string)
	return task
}

// runJob gives one attempt at a job to some replica. It is taken back a while after that one dies.
func (w *world) runJob(ctx context.Context, replaced <-chan struct{}, queue string, attempt state.Attempt) error {
	prefix, payload, _ := strings.Cut(string(attempt.Payload), " ")
	prefix, event, _ := strings.Cut(prefix, "/")
	number, _ := strconv.Atoi(prefix) // numbered wrote it.
	attempt.Payload = []byte(payload)
	var done bool
	if w.locked(func() { _, done = w.database.done[number] }); done {
		return nil
	}
	d := w.diceFor(queue + prefix)
	w.sleep(d.delay())
	var worker state.Worker
	r := w.anyReplica(d, func(r *replica) bool { return r.workers[queue].Handle != nil })
	if r == nil || isClosed(replaced) {
		return state.Later{Wait: time.Second}
	}
	w.locked(func() { worker = r.workers[queue] })
	ctx = context.WithValue(ctx, taskKey{}, fmt.Sprint(r.name, " ", queue, " ", number, " ", time.Now().UnixNano()))
	ctx = context.WithValue(ctx, eventKey{}, event)
	result := make(chan error, 1)
	w.tasks.Go(func() {
		err := worker.Handle(ctx, attempt)
		if err == nil {
			err = remoteDo(ctx, r, call{what: "finish" + prefix, point: true, store: true}, func(dice) error {
				if !isClosed(replaced) {
					w.database.done[number] = time.Now()
				}
				return nil
			})
		}
		result <- err
	})
	var err error
	select {
	case err = <-result:
	case <-r.dead:
	}
	if isClosed(r.dead) {
		w.sleep(d.upTo(8 * time.Second))
		return errDead
	}
	return err
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
