package state

import (
	"context"
	"time"
)

// Queue is durable work. A job runs at least once: it may run again even after it has succeeded,
// if its process dies before the store has recorded that.
type Queue interface {
	// Enqueue stores a job durably. It reports false, and stores nothing, if a
	// job with that ID was stored on that queue in the last two days.
	Enqueue(ctx context.Context, job Job) (bool, error)
	// Work runs a queue's jobs until ctx ends, then waits for those in hand, whose
	// contexts stay live. A process works each queue at most once at a time.
	Work(ctx context.Context, queue string, worker Worker) error
	// Worked reports whether some process has lately been working the queue.
	Worked(ctx context.Context, queue string) (bool, error)
}

// SweepEvery is the longest that a running engine goes without looking for confirmations that are due.
const SweepEvery = 2 * time.Second

// EventQueue holds what people did on a platform.
func EventQueue(platform string) string { return platform + "_events" }

// DeliveryQueue holds the replies and cards for a platform.
func DeliveryQueue(platform string) string { return platform + "_deliveries" }

// ProvisionalWait is how long a provisional job waits to be replaced.
const ProvisionalWait = 500 * time.Millisecond

// Job is one piece of work.
type Job struct {
	Queue string
	// ID, if set, makes Enqueue ignore repeats. Commit does not look at it.
	ID string
	// Lane, if set, orders the job: within one queue, the jobs of one lane run
	// one at a time, oldest first, and a lane that waits holds up no other.
	Lane string
	// Provisional means that any later job of its lane makes this one needless. It does
	// not start for [ProvisionalWait], and is dropped if one is stored before it has started.
	Provisional bool
	Payload     []byte
	// Note, if it has a key, is stored with the job as [Records.SetPosted] would store it.
	Note Note
}

// Note is what the hub remembers under a key.
type Note struct{ Key, Text string }

// Attempt is one run of a job.
type Attempt struct {
	Payload []byte
	// Number counts from 1. No earlier run of a first attempt got further than to return [Later].
	Number int
	// FirstBegan is when attempt 1 began, on the store's clock. It is zero during that attempt.
	FirstBegan time.Time
}

// Worker handles one queue's jobs.
type Worker struct {
	// Concurrency is the most jobs that this process runs at once.
	Concurrency int
	// Attempts is how often a job may fail, panic or lose its process.
	Attempts int
	// Handle does the job. After an error it is tried again with backoff, starting below a second.
	// Its context has [QueuedIn], and ends before another process may take the job.
	Handle func(ctx context.Context, attempt Attempt) error
	// GiveUp, if set, is called when a job has used its attempts. The job is then
	// set aside for an operator, and its lane moves on.
	GiveUp func(ctx context.Context, payload []byte)
}

// Later is returned by a handler to run the job again after a wait, using no attempt.
// Any process that works the queue may be the one to do so.
type Later struct{ Wait time.Duration }

func (l Later) Error() string { return "try again in " + l.Wait.String() }
