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
	"JobsArriveWholeAndOnce":               jobsArriveWholeAndOnce,
	"LanesKeepOrderAcrossReplicas":         lanesKeepOrderAcrossReplicas,
	"WaitingLaneHoldsUpNoOther":            waitingLaneHoldsUpNoOther,
	"FailingJobIsSetAside":                 failingJobIsSetAside,
	"ConcurrencyIsBounded":                 concurrencyIsBounded,
	"StoppingLetsJobsInHandFinish":         stoppingLetsJobsInHandFinish,
	"ProvisionalJobGivesWayUntilItStarts":  provisionalJobGivesWay,
	"NoteIsStoredWithItsJob":               noteIsStoredWithItsJob,
	"JobKnowsItsEpoch":                     jobKnowsItsEpoch,
	"RetryKnowsWhenTheFirstAttemptBegan":   retryKnowsWhenTheFirstBegan,
	"JobThatIsPutOffReachesAnotherProcess": putOffJobReachesAnother,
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

// work works the queue until the test ends.
func (r *rig) work(store state.Store, worker state.Worker) {
	done := make(chan error, 1)
	go func() { done <- store.Work(r.Context(), queue, worker) }()
	r.Cleanup(func() { r.ok(receive(r, done)) })
}

// record works the queue, and reports each call as "payload#attempt" or "payload given up".
func (r *rig) record(store state.Store, attempts int, handle func(payload string, attempt int) error) <-chan string {
	calls := make(chan string, 1000)
	r.work(store, state.Worker{
		Concurrency: 8, Attempts: attempts,
		Handle: func(_ context.Context, attempt state.Attempt) error {
			calls <- fmt.Sprintf("%s#%d", attempt.Payload, attempt.Number)
			if handle == nil {
				return nil
			}
			return handle(string(attempt.Payload), attempt.Number)
		},
		GiveUp: func(_ context.Context, payload []byte) {
			calls <- string(payload) + " given up"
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

	jobs := make(chan []byte, 32)
	r.work(r.Open(), state.Worker{Concurrency: 4, Attempts: 1, Handle: func(_ context.Context, job state.Attempt) error {
		jobs <- job.Payload
		return nil
	}})
	equal(r, "job", receive(r, jobs), first.Payload)
	equal(r, "worked", worked(), true)
	equal(r, "a repeat after the job is done", r.enqueue(first), false)
	first.Payload = []byte("Commit ignores ids")
	r.commit(state.Change{Jobs: []state.Job{first}})
	equal(r, "next job", receive(r, jobs), first.Payload)
	r.enqueue(job("", "no lane"))
	equal(r, "last job", receive(r, jobs), []byte("no lane"))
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
		r.work(store, state.Worker{Concurrency: 8, Attempts: 1, Handle: func(ctx context.Context, job state.Attempt) error {
			lane, place := job.Payload[0], int64(job.Payload[1])
			overlap := busy[lane].Swap(true)
			if want := next[lane].Add(1) - 1; overlap || want != place {
				r.Errorf("lane %d ran job %d, want %d alone", lane, place, want)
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
				var jobs []state.Job
				for _, lane := range []int{2 * pair, 2*pair + 1} {
					jobs = append(jobs, job(strconv.Itoa(lane), string([]byte{byte(lane), byte(i)})))
				}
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
	r.work(r.store, state.Worker{Concurrency: limit, Attempts: 1, Handle: func(context.Context, state.Attempt) error {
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
	r.ok(r.store.Work(ctx, queue, state.Worker{Concurrency: 4, Attempts: 1, Handle: func(ctx context.Context, _ state.Attempt) error {
		stop()
		err := r.store.Commit(ctx, state.Change{Session: &state.Session{ID: "s"}})
		finished.Store(err == nil)
		return err
	}}))
	equal(r, "finished before Work returned", finished.Load(), true)
	r.expect(r.record(r.store, 1, nil), "left#1")
}

func provisional(lane, payload string) state.Job {
	j := job(lane, payload)
	j.Provisional = true
	return j
}

func provisionalJobGivesWay(r *rig) {
	r.enqueue(state.Job{Queue: queue, ID: "seen", Payload: []byte("first")})
	r.commit(state.Change{Jobs: []state.Job{provisional("lane", "replaced"), provisional("lane", "kept")}})
	r.enqueue(state.Job{Queue: queue, ID: "seen", Lane: "lane", Payload: []byte("a repeat")})
	calls := r.record(r.store, 2, func(payload string, attempt int) error {
		if payload == "kept" && attempt == 1 {
			_, err := r.store.Enqueue(r.Context(), job("lane", "too late"))
			return errors.Join(err, errors.New("failed"))
		}
		return nil
	})
	r.expect(calls, "first#1", "kept#1", "kept#2", "too late#1")
	r.commit(state.Change{Jobs: []state.Job{provisional("lane", "replaced"), job("lane", "last")}})
	r.expect(calls, "last#1")
}

func noteIsStoredWithItsJob(r *rig) {
	noting := func(id, text string) state.Job {
		return state.Job{Queue: queue, ID: id, Note: state.Note{Key: "key", Text: text}}
	}
	noted := func(want string) {
		r.Helper()
		got, err := r.store.Posted(r.Context(), "key")
		r.ok(err)
		equal(r, "note", got, want)
	}
	r.enqueue(noting("id", awkward))
	r.enqueue(noting("id", "a repeat"))
	r.conflict("a stale session", state.Change{Session: &state.Session{ID: "s", Version: 7}, Jobs: []state.Job{noting("", "undone")}})
	noted(awkward)
	r.enqueue(noting("other", "second"))
	noted("second")
	r.commit(state.Change{Jobs: []state.Job{noting("", "third")}})
	noted("third")
}

func jobKnowsItsEpoch(r *rig) {
	first := r.load(state.Query{}).Epoch
	r.enqueue(job("lane", ""))
	r.ok(r.store.MarkRestored(r.Context()))
	restored := r.load(state.Query{}).Epoch
	r.enqueue(job("lane", ""))
	epochs := make(chan *state.Epoch, 3)
	r.work(r.store, state.Worker{Concurrency: 2, Handle: func(ctx context.Context, _ state.Attempt) error {
		epochs <- state.QueuedIn(ctx)
		return nil
	}})
	equal(r, "before the restore", receive(r, epochs), &first)
	equal(r, "after it", receive(r, epochs), &restored)
	r.enqueue(job("", ""))
	equal(r, "while the queue is worked", receive(r, epochs), &restored)
}

func retryKnowsWhenTheFirstBegan(r *rig) {
	type run struct {
		state.Attempt
		at time.Time
	}
	runs, answers := make(chan run, 5), make(chan error, 5)
	for _, answer := range []error{state.Later{}, errors.New("failed"), state.Later{}, errors.New("failed"), nil} {
		answers <- answer
	}
	r.enqueue(job("", ""))
	r.work(r.store, state.Worker{Attempts: 3, Handle: func(ctx context.Context, attempt state.Attempt) error {
		loaded, err := r.store.Load(ctx, state.Query{})
		runs <- run{attempt, loaded.Now}
		return errors.Join(err, <-answers)
	}})
	putOff, first := receive(r, runs), receive(r, runs)
	equal(r, "in a first attempt", []time.Time{putOff.FirstBegan, first.FirstBegan}, []time.Time{{}, {}})
	for _, number := range []int{2, 2, 3} {
		if retry := receive(r, runs); retry.Number != number || retry.FirstBegan.Before(putOff.at) || retry.FirstBegan.After(first.at) {
			r.Errorf("got %+v, want attempt %d and a time from %s to %s", retry, number, putOff.at, first.at)
		}
	}
}

func putOffJobReachesAnother(r *rig) {
	outdated := r.record(r.store, 1, func(string, int) error { return state.Later{Wait: 30 * time.Millisecond} })
	r.enqueue(job("lane", "click"))
	r.expect(outdated, "click#1")
	r.expect(r.record(r.Open(), 1, nil), "click#1")
}
