package adapters

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

var errNotConnected = errors.New("not connected")

// settings are what a hub runs on.
type settings struct {
	backend.Parts
	log    *slog.Logger
	timing timing
}

// timing holds what tests must shorten.
type timing struct {
	eventAttempts, deliveryAttempts int
	// slow is how long work may take before it shows progress.
	slow time.Duration
}

// With the queue's backoff, an event is tried for about four minutes and a delivery for six hours.
var defaultTiming = timing{eventAttempts: 12, deliveryAttempts: 370, slow: 3 * time.Second}

// A waiting event costs only a goroutine, so conversations behind a slow model leave room for clicks.
const (
	eventConcurrency    = 2048
	deliveryConcurrency = 256
)

// bridge puts the parts together for one platform, starts and stops them, and knows whether
// the platform is healthy. A part uses only those after it: [intake], [worker], [outbox], and
// then [notes], [eventQueue] and [layout].
type bridge struct {
	platform Platform
	traits   Traits
	store    state.Store
	log      *slog.Logger
	timing   timing
	health   atomic.Pointer[error]

	intake *intake
	worker *worker
	outbox *outbox
}

func newBridge(engine *core.Engine, with settings, platform Platform, traits Traits) *bridge {
	name, log := traits.Name, with.log.With("platform", traits.Name)
	notes := notes{platform: name, store: with.Store, keys: with.Keys, clock: with.Clock}
	events := eventQueue{name: state.EventQueue(name), store: with.Store, keys: with.Keys}
	layout := layout{platform: name, limits: traits.Limits, markup: platform.Markup, showsIDs: traits.ChosenNames, assistant: func() *catalog.Assistant {
		return &with.Catalog().Assistant
	}}

	b := &bridge{platform: platform, traits: traits, store: with.Store, log: log, timing: with.timing}
	b.outbox = &outbox{
		name: name, command: traits.Command, platform: platform, engine: engine, store: with.Store, keys: with.Keys,
		notes: notes, events: events, layout: layout, clock: with.Clock, log: log, panicAttempts: with.timing.eventAttempts,
		hears: traits.Hears, doubleClick: traits.DoubleClick,
	}
	b.worker = &worker{
		name: name, platform: platform, engine: engine, outbox: b.outbox,
		notes: notes, events: events, layout: layout, clock: with.Clock, log: log, slow: with.timing.slow,
	}
	b.intake = &intake{
		name: name, engine: engine, worker: b.worker,
		notes: notes, events: events, layout: layout, clock: with.Clock, random: with.Random, log: log,
	}
	b.health.Store(&errNotConnected)
	return b
}

// start stops deliveries last, so that the answers to events in hand can still go out.
func (b *bridge) start(ctx context.Context, group *errgroup.Group) {
	var incoming sync.WaitGroup
	incoming.Add(1)
	incoming.Go(func() { b.listen(ctx) })
	group.Go(func() error {
		defer incoming.Done()
		return b.store.Work(ctx, state.EventQueue(b.traits.Name), state.Worker{
			Concurrency: eventConcurrency, Attempts: b.timing.eventAttempts, Handle: b.worker.handle, GiveUp: b.worker.giveUp,
		})
	})
	delivering, stop := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error {
		incoming.Wait()
		b.intake.whenIdle(stop)
		return nil
	})
	group.Go(func() error {
		return b.store.Work(delivering, state.DeliveryQueue(b.traits.Name), state.Worker{
			Concurrency: deliveryConcurrency, Attempts: b.timing.deliveryAttempts, Handle: b.outbox.handle, GiveUp: b.outbox.giveUp,
		})
	})
}

func (b *bridge) listen(ctx context.Context) {
	err := cmp.Or(b.platform.Listen(ctx, &Inlet{b}), errNotConnected)
	if ctx.Err() == nil {
		b.log.Error("stopped listening", "error", err)
	} else {
		err = errNotConnected
	}
	b.health.Store(&err)
}
