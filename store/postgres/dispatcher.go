package postgres

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

// dispatcher is one call of Work, and a row of the table workers.
type dispatcher struct {
	store   *store
	id      int64
	queue   string
	worker  state.Worker
	stopped <-chan struct{}
	// nextFetch fires at fetchAt.
	nextFetch *time.Timer
	// busy counts the open offers and the running jobs.
	busy sync.WaitGroup

	mu      sync.Mutex
	lease   *lease
	fetchAt time.Time
	// room is how many more jobs may be offered for.
	room int
	// backlog means that stored jobs may be waiting for room, which new ones must not take from them.
	backlog    bool
	lastTicket int64
	// wokenAt is what lastTicket was at the last wake-up, which may have been about a job that an open offer gets.
	wokenAt int64
	offers  map[int64]struct{}
	// inHand holds a job until its end is recorded.
	inHand map[*job]struct{}
	// succeeded are those that no transaction is recording yet.
	succeeded []*job
}

// job is a row of the table jobs that this process owns.
type job struct {
	id, ticket int64
	lane       []byte
	epoch      state.Epoch
	attempt    state.Attempt
	// awaited means that another may be waiting behind it. It and over are guarded by the dispatcher's mutex.
	awaited, over bool
}

func (s *store) newDispatcher(queue string, worker state.Worker, stopped <-chan struct{}) *dispatcher {
	worker.Attempts = max(worker.Attempts, 1)
	return &dispatcher{
		store: s, id: rand.Int64(), queue: queue, worker: worker, stopped: stopped,
		nextFetch: time.NewTimer(pollEvery), fetchAt: time.Now().Add(pollEvery),
		room: max(worker.Concurrency, 1), backlog: true, offers: map[int64]struct{}{}, inHand: map[*job]struct{}{},
	}
}

// offer is room that is set aside for the jobs which one statement may make this process's own.
// Their rows get its ticket, so that they can be found if the statement's answer is lost.
type offer struct {
	ticket int64
	room   int
	lease  *lease
}

// offerForNew has no room if a new job has to wait its turn.
func (d *dispatcher) offerForNew() offer {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.backlog {
		return offer{}
	}
	return d.offer(1)
}

func (d *dispatcher) offer(most int) offer {
	if d.room == 0 || !d.lease.holds() || d.stopping() {
		return offer{}
	}
	d.lastTicket++
	o := offer{ticket: d.lastTicket, room: min(most, d.room), lease: d.lease}
	d.room -= o.room
	d.offers[o.ticket] = struct{}{}
	d.busy.Add(1)
	return o
}

func (d *dispatcher) stopping() bool {
	select {
	case <-d.stopped:
		return true
	default:
		return d.store.life.Err() != nil
	}
}

// accept closes an offer, and starts the jobs that it got.
func (d *dispatcher) accept(o offer, jobs ...*job) {
	if o.room == 0 {
		return
	}
	defer d.busy.Done()
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.offers, o.ticket)
	if !o.lease.holds() {
		jobs = nil // Another process may have them by now. If not, they are found as lost.
	}
	for _, j := range jobs {
		j.ticket, j.awaited = o.ticket, j.awaited || o.ticket <= d.wokenAt
		d.inHand[j] = struct{}{}
		d.busy.Add(1)
		go d.run(o.lease.ctx, j)
	}
	d.giveRoom(o.room - len(jobs))
}

func (d *dispatcher) giveRoom(room int) {
	if d.room += room; d.backlog && room > 0 {
		d.fetchWithin(0)
	}
}

// release frees a job's room once its handler is over. Any end but success has been dealt with by then.
func (d *dispatcher) release(j *job, succeeded bool) {
	defer d.busy.Done()
	d.store.queues.ended.Add(1)
	d.mu.Lock()
	defer d.mu.Unlock()
	if j.over = true; succeeded {
		d.succeeded = append(d.succeeded, j)
	} else {
		delete(d.inHand, j)
	}
	if j.awaited || !succeeded {
		d.fetchWithin(0)
	}
	d.giveRoom(1)
}

// takeSucceeded hands over the jobs whose success is to be recorded. The caller must report back.
func (d *dispatcher) takeSucceeded(which func(*job) bool) (taken []*job) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.succeeded = slices.DeleteFunc(d.succeeded, func(j *job) bool {
		take := which(j)
		if take {
			taken = append(taken, j)
		}
		return take
	})
	return taken
}

func everyJob(*job) bool { return true }

// reportRecorded takes the answer to a transaction that had jobs from takeSucceeded.
func (d *dispatcher) reportRecorded(jobs []*job, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, j := range jobs {
		if err == nil {
			delete(d.inHand, j)
		} else {
			d.succeeded = append(d.succeeded, j)
		}
		if j.awaited {
			d.fetchWithin(0)
		}
	}
}

// wake is for a job that was stored with no owner. It reports whether the job's lane is in hand
// here, so that no other process need be told. With no lane, it may be behind any job or none.
func (d *dispatcher) wake(lane []byte) (inHand bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	running := false
	for j := range d.inHand {
		same := len(lane) > 0 && slices.Equal(j.lane, lane)
		j.awaited = j.awaited || same || lane == nil
		inHand, running = inHand || same, running || same && !j.over
	}
	if !inHand {
		d.wokenAt = d.lastTicket
	}
	if !running {
		d.fetchWithin(0)
	}
	return inHand
}

func (d *dispatcher) expectWithin(wait time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fetchWithin(wait)
}

func (d *dispatcher) fetchWithin(wait time.Duration) {
	if at := time.Now().Add(wait); at.Before(d.fetchAt) {
		d.fetchAt = at
		d.nextFetch.Reset(wait)
	}
}

// accountedFor describes the rows that are rightly this process's: those with these ids, or with that ticket or a later one.
func (d *dispatcher) accountedFor() (ids []int64, ticket int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	ids = make([]int64, 0, len(d.inHand))
	for j := range d.inHand {
		ids = append(ids, j.id)
	}
	return ids, slices.Min(append(slices.Collect(maps.Keys(d.offers)), d.lastTicket+1))
}

// finish waits for what is in hand and records it, so that no other process does it again.
func (d *dispatcher) finish() {
	// An offer that began before the stop has been counted once the mutex is free.
	d.mu.Lock()
	d.nextFetch.Stop()
	d.mu.Unlock()
	d.busy.Wait()

	ctx, cancel := context.WithTimeout(context.Background(), deadAfter)
	defer cancel()
	d.mu.Lock()
	jobs := slices.Collect(maps.Keys(d.inHand))
	d.mu.Unlock()
	if len(jobs) > 0 {
		if err := d.store.exec(ctx, deleteJobs, d.rowsOf(jobs)...); err != nil {
			d.store.logger.WarnContext(ctx, "cannot record the end of some jobs, so they will run again", "queue", d.queue, "error", err)
		}
	}
	d.store.wakeups.add(d.queue)
}
