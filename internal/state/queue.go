package state

import (
	"context"
	"time"
)

// Queue is durable work. A job runs at least once.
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

// SweepQueue gets one empty job about every [SweepEvery], across all replicas,
// while it is being worked. A failed one is not tried again.
const (
	SweepQueue = "sweep"
	SweepEvery = 2 * time.Second
)

// EventQueue holds what people did on a platform.
func EventQueue(platform string) string { return platform + "_events" }

// DeliveryQueue holds the replies and cards for a platform.
func DeliveryQueue(platform string) string { return platform + "_deliveries" }

// Job is one piece of work.
type Job struct {
	Queue string
	// ID, if set, makes Enqueue ignore repeats. Commit does not look at it.
	ID string
	// Lane, if set, orders the job: within one queue, the jobs of one lane run
	// one at a time, oldest first, and a lane that waits holds up no other.
	Lane    string
	Payload []byte
}

// Worker handles one queue's jobs.
type Worker struct {
	// Concurrency is the most jobs that this process runs at once.
	Concurrency int
	// Attempts is how often a job may fail, panic or lose its process.
	Attempts int
	// Handle does the job; attempt counts from 1. After an error it is tried again
	// with backoff, starting below a second.
	Handle func(ctx context.Context, job Job, attempt int) error
	// GiveUp, if set, is called when a job has used its attempts. The job is then
	// set aside for an operator, and its lane moves on.
	GiveUp func(ctx context.Context, job Job)
}

// Later is returned by a handler to run the job again after a wait, using no attempt.
type Later struct{ Wait time.Duration }

func (l Later) Error() string { return "try again in " + l.Wait.String() }
