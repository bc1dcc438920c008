// Package memory is a store that lives in one process and is lost with it.
// It suits tests and trials; a bot that people rely on uses store/postgres.
package memory

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

// Options configure a store. The zero value is ready to use.
type Options struct {
	injected
	// Now is the clock for records, limits and circuits. The default is [time.Now].
	// Waits between a job's attempts always take real time.
	Now func() time.Time
}

// injected lets this module time the queue's waits by another clock, and adds nothing to the API.
type injected = backend.Injected

// New returns an empty store.
func New(options Options) *core.Store {
	waits := cmp.Or(backend.HiddenIn(&options.injected).Clock, clock.System)
	if options.Now == nil {
		options.Now = waits.Now
	}
	return (*core.Store)(state.Seal(&store{
		clock:         options.Now,
		waits:         waits,
		closed:        make(chan struct{}),
		sessions:      map[state.SessionID]dated[state.Session]{},
		facts:         map[state.SessionID]map[string]state.Fact{},
		confirmations: map[state.ConfirmationID]dated[state.Confirmation]{},
		pending:       map[state.ConfirmationID]struct{}{},
		grants:        map[string]state.ConfirmationID{},
		events:        map[string]state.HookEvent{},
		publications:  map[string][]publication{},
		chains:        map[state.ConfirmationID][]state.AuditEvent{},
		receipts:      map[string]dated[[]byte]{},
		credentials:   map[credentialKey][]byte{},
		notes:         map[string]dated[string]{},
		windows:       map[string]window{},
		circuits:      map[string]circuit{},
		holds:         map[string]chan struct{}{},
		queues:        map[string]*queue{},
		jobIDs:        map[jobKey]time.Time{},
	}))
}

// dated is a value and when it was last written.
type dated[T any] struct {
	value T
	at    time.Time
}

type store struct {
	clock     func() time.Time
	waits     clock.Clock
	closed    chan struct{}
	closeOnce sync.Once

	mu            sync.Mutex
	restores      int
	restoredAt    time.Time
	grants        map[string]state.ConfirmationID
	sessions      map[state.SessionID]dated[state.Session]
	facts         map[state.SessionID]map[string]state.Fact
	confirmations map[state.ConfirmationID]dated[state.Confirmation]
	pending       map[state.ConfirmationID]struct{}
	chains        map[state.ConfirmationID][]state.AuditEvent
	checkpoints   checkpoints
	events        map[string]state.HookEvent
	publications  map[string][]publication
	published     int64
	receipts      map[string]dated[[]byte]
	credentials   map[credentialKey][]byte
	notes         map[string]dated[string]
	windows       map[string]window
	circuits      map[string]circuit
	holds         map[string]chan struct{}
	queues        map[string]*queue
	jobIDs        map[jobKey]time.Time
}

func (s *store) Ping(ctx context.Context) error {
	select {
	case <-s.closed:
		return policy.ErrClosed
	default:
		return ctx.Err()
	}
}

func (s *store) Close() error {
	s.closeOnce.Do(func() { close(s.closed) })
	return nil
}

// lock takes the mutex, unless a database would refuse the call.
func (s *store) lock(ctx context.Context) error {
	if err := s.Ping(ctx); err != nil {
		return err
	}
	s.mu.Lock()
	return nil
}

func (s *store) epoch() state.Epoch {
	if s.restores == 0 {
		return ""
	}
	return state.Epoch(strconv.Itoa(s.restores))
}

func (s *store) MarkRestored(ctx context.Context) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	s.restores, s.restoredAt = s.restores+1, s.now()
	for id, stored := range s.confirmations {
		if !stored.value.Status.Phase.Finished() {
			stored.value.Status.Due = s.now()
			s.confirmations[id] = stored
		}
	}
	return nil
}

func (s *store) now() time.Time { return instant(s.clock()) }

// instant keeps of a time what Postgres would.
func instant(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }
