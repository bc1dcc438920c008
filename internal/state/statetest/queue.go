package statetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

var queueTests = map[string]func(*rig){
	"JobsArriveWholeAndOnce":        jobsArriveWholeAndOnce,
	"LanesKeepOrderAcrossReplicas":  lanesKeepOrderAcrossReplicas,
	"WaitingLaneHoldsUpNoOther":     waitingLaneHoldsUpNoOther,
	"FailingJobIsSetAside":          failingJobIsSetAside,
	"ConcurrencyIsBounded":          concurrencyIsBounded,
	"StoppingLetsJobsInHandFinish":  stoppingLetsJobsInHandFinish,
	"SweepsKeepComingAfterFailures": sweepsKeepComing,
}

const queue = "slack_events"

func job(lane, payload string) state.Job {
	return state.Job{Queue: queue, Lane: lane, Payload: []byte(payload)}
}

func (r *rig) enqueue(job state.Job) bool {
	r.Helper()
	stored, err := r.store.Enqueue(r.Context(), job)
	r.ok(err)
	return stored
}

// work works a queue until the test ends.
func (r *rig) work(store state.Store, name string, worker state.Worker) {
	done := make(chan error, 1)
	go func() { done <- store.Work(r.Context(), name, worker) }()
	r.Cleanup(func() { r.ok(receive(r, done)) })
}

// record works the queue, and reports each call as "payload#attempt" or "payload given up".
func (r *rig) record(store state.Store, attempts int, handle func(payload string, attempt int) error) <-chan string {
	calls := make(chan string, 1000)
	r.work(store, queue, state.Worker{
		Concurrency: 8, Attempts: attempts,
		Handle: func(_ context.Context, job state.Job, attempt int) error {
			calls <- fmt.Sprintf("%s#%d", job.Payload, attempt)
			if handle == nil {
				return nil
			}
			return handle(string(job.Payload), attempt)
		},
		GiveUp: func(_ context.Context, job state.Job) {
			calls <- string(job.Payload) + " given up"
			panic("not even this stops the lane")
		},
	})
	return calls
}

func (r *rig) expect(calls <-chan string, want ...string) {
	r.Helper()
	for _, call := range want {
		equal(r, "call", receive(r, calls), call)
	}
}

func jobsArriveWholeAndOnce(r *rig) {
	worked := func() bool {
		worked, err := r.store.Worked(r.Context(), queue)
		r.ok(err)
		return worked
	}
	first := state.Job{Queue: queue, ID: awkward, Lane: longKey(), Payload: binary}
	equal(r, "stored", r.race(func(ctx context.Context, s state.Store) (int, error) { return count(s.Enqueue(ctx, first)) }), 1)
	equal(r, "the same id on another queue", r.enqueue(state.Job{Queue: "other", ID: awkward, Lane: first.Lane}), true)
	equal(r, "worked before Work", worked(), false)

	jobs := make(chan state.Job, 32)
	r.work(r.Open(), queue, state.Worker{Concurrency: 4, Attempts: 1, Handle: func(_ context.Context, job state.Job, _ int) error {
		jobs <- job
		return nil
	}})
	equal(r, "job", receive(r, jobs), first)
	equal(r, "worked", worked(), true)
	equal(r, "a repeat after the job is done", r.enqueue(first), false)
	first.Payload = []byte("Commit ignores ids")
	r.commit(state.Change{Jobs: []state.Job{first}})
	equal(r, "next job", receive(r, jobs), first)
	r.enqueue(job("", "no lane"))
	equal(r, "last job", receive(r, jobs), job("", "no lane"))
}

func lanesKeepOrderAcrossReplicas(r *rig) {
	const lanes, each = 6, 40
	var (
		stores   = []state.Store{r.store, r.Open()}
		next     [lanes]atomic.Int64
		busy     [lanes]atomic.Bool
		finished = make(chan struct{}, lanes*each)
	)
	for _, store := range stores {
		r.work(store, queue, state.Worker{Concurrency: 8, Attempts: 1, Handle: func(ctx context.Context, job state.Job, _ int) error {
			lane, _ := strconv.Atoi(job.Lane)
			overlap := busy[lane].Swap(true)
			if want := strconv.FormatInt(next[lane].Add(1)-1, 10); overlap || want != string(job.Payload) {
				r.Errorf("lane %d ran job %s, want %s alone", lane, job.Payload, want)
			}
			err := store.Ping(ctx)
			busy[lane].Store(false)
			finished <- struct{}{}
			return err
		}})
	}
	var senders sync.WaitGroup
	defer senders.Wait()
	for pair := range lanes / 2 {
		senders.Go(func() {
			for i := range each {
				jobs := []state.Job{job(strconv.Itoa(2*pair), strconv.Itoa(i)), job(strconv.Itoa(2*pair+1), strconv.Itoa(i))}
				if err := stores[i%2].Commit(r.Context(), state.Change{Jobs: jobs}); err != nil {
					r.Error(err)
				}
			}
		})
	}
	for range lanes * each {
		receive(r, finished)
	}
}

func waitingLaneHoldsUpNoOther(r *rig) {
	var waits atomic.Int64
	r.commit(state.Change{Jobs: []state.Job{job("slow", "tomorrow"), job("slow", "behind")}})
	calls := r.record(r.store, 1, func(payload string, _ int) error {
		switch {
		case payload == "tomorrow":
			return state.Later{Wait: day}
		case payload == "soon" && waits.Add(1) < 3:
			return fmt.Errorf("rate limited: %w", state.Later{Wait: time.Millisecond})
		}
		return nil
	})
	r.expect(calls, "tomorrow#1")
	r.commit(state.Change{Jobs: []state.Job{job("quick", "soon"), job("quick", "last")}})
	r.expect(calls, "soon#1", "soon#1", "soon#1", "last#1")
}

func failingJobIsSetAside(r *rig) {
	r.commit(state.Change{Jobs: []state.Job{job("lane", "bad"), job("lane", "flaky"), job("lane", "good")}})
	calls := r.record(r.store, 2, func(payload string, attempt int) error {
		switch {
		case payload == "flaky" && attempt == 1:
			panic("once")
		case payload == "bad":
			return errors.New(string(binary))
		}
		return nil
	})
	r.expect(calls, "bad#1", "bad#2", "bad given up", "flaky#1", "flaky#2", "good#1")
}

func concurrencyIsBounded(r *rig) {
	const limit = 100
	var (
		running          atomic.Int64
		started, proceed = make(chan struct{}, 2*limit), make(chan struct{})
	)
	r.commit(state.Change{Jobs: slices.Repeat([]state.Job{job("", "")}, 2*limit)})
	r.work(r.store, queue, state.Worker{Concurrency: limit, Attempts: 1, Handle: func(context.Context, state.Job, int) error {
		defer running.Add(-1)
		if n := running.Add(1); n > limit {
			r.Errorf("%d jobs ran at once", n)
		}
		started <- struct{}{}
		select {
		case <-proceed:
		case <-r.Context().Done():
		}
		return nil
	}})
	for i := range 2 * limit {
		if i == limit {
			// No running job may be keeping a connection from this.
			r.ok(r.store.Ping(r.Context()))
			close(proceed)
		}
		receive(r, started)
	}
}

func stoppingLetsJobsInHandFinish(r *rig) {
	var (
		ctx, stop = context.WithCancel(r.Context())
		finished  atomic.Bool
	)
	defer stop()
	r.commit(state.Change{Jobs: []state.Job{job("lane", "in hand"), job("lane", "left")}})
	r.ok(r.store.Work(ctx, queue, state.Worker{Concurrency: 4, Attempts: 1, Handle: func(ctx context.Context, _ state.Job, _ int) error {
		stop()
		err := r.store.Commit(ctx, state.Change{Session: &state.Session{ID: "s"}})
		finished.Store(err == nil)
		return err
	}}))
	equal(r, "finished before Work returned", finished.Load(), true)
	r.expect(r.record(r.store, 1, nil), "left#1")
}

func sweepsKeepComing(r *rig) {
	r.enqueue(job("", "another queue was first"))
	receive(r, r.record(r.store, 1, nil))
	attempts := make(chan int, 100)
	r.work(r.store, state.SweepQueue, state.Worker{Concurrency: 1, Attempts: 5, Handle: func(_ context.Context, _ state.Job, attempt int) error {
		attempts <- attempt
		return errors.New("failed")
	}})
	equal(r, "attempts", []int{receive(r, attempts), receive(r, attempts)}, []int{1, 1})
}
