package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// Options adjust a [Hub]. The zero value is ready to use.
type Options struct {
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Hub joins an engine to chat platforms. Any number of replicas may share one store.
type Hub struct{ bridges []*bridge }

var platformName = regexp.MustCompile(`^[a-z][a-z0-9]{0,31}$`)

// New attaches the platforms to the engine. It fails only if their [Traits] are wrong.
func New(engine *core.Engine, options Options, platforms ...Platform) (*Hub, error) {
	hub, seen := &Hub{}, map[string]bool{}
	parts := backend.Of(engine)
	for _, platform := range platforms {
		traits := platform.Traits()
		if !platformName.MatchString(traits.Name) || seen[traits.Name] {
			return nil, fmt.Errorf("platform %q: a name must be lower-case letters and digits, and used once", traits.Name)
		}
		seen[traits.Name] = true
		limits, err := traits.Limits.withDefaults()
		if err != nil {
			return nil, fmt.Errorf("platform %s: %w", traits.Name, err)
		}
		b := &bridge{
			platform: platform,
			traits:   traits,
			engine:   engine,
			store:    parts.Store,
			keys:     parts.Keys,
			log:      cmp.Or(options.Logger, slog.Default()).With("platform", traits.Name),
			timing:   defaultTiming,
			layout: layout{platform: traits.Name, limits: limits, markup: platform.Markup, zone: func() *time.Location {
				return cmp.Or(parts.Catalog().Assistant.Timezone, time.UTC)
			}},
		}
		b.health.Store(&errNotConnected)
		hub.bridges = append(hub.bridges, b)
	}
	for _, b := range hub.bridges {
		engine.Attach(b.traits.Name, b.traits.Directory)
	}
	return hub, nil
}

// Run listens to each platform and works its queues until ctx ends, then finishes what
// is in hand and returns nil. A platform that stops listening does not end it, but
// shows in [Hub.Ready]. Call it once, beside [core.Engine.Run].
func (h *Hub) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		<-ctx.Done()
		return nil
	})
	for _, b := range h.bridges {
		b.start(ctx, group)
	}
	return group.Wait()
}

// Ready returns nil if every platform has reported itself healthy, and otherwise what is wrong.
func (h *Hub) Ready() error {
	var problems []error
	for _, b := range h.bridges {
		if err := *b.health.Load(); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", b.traits.Name, err))
		}
	}
	return errors.Join(problems...)
}

var errNotConnected = errors.New("not connected")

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

// bridge is the hub's work for one platform.
type bridge struct {
	platform Platform
	traits   Traits
	layout   layout
	engine   *core.Engine
	store    state.Store
	keys     *keyring.Keyring
	log      *slog.Logger
	timing   timing
	health   atomic.Pointer[error]
	// immediate is read-locked by each answer that bypasses the queue, so that shutdown can wait for them.
	immediate sync.RWMutex
}

// start stops deliveries last, so that the answers to events in hand can still go out.
func (b *bridge) start(ctx context.Context, group *errgroup.Group) {
	var intake sync.WaitGroup
	intake.Add(1)
	intake.Go(func() { b.listen(ctx) })
	group.Go(func() error {
		defer intake.Done()
		return b.store.Work(ctx, state.EventQueue(b.traits.Name), state.Worker{
			Concurrency: eventConcurrency, Attempts: b.timing.eventAttempts, Handle: b.handleEvent, GiveUp: b.giveUpEvent,
		})
	})
	delivering, stop := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error {
		intake.Wait()
		b.immediate.Lock()
		defer b.immediate.Unlock()
		stop()
		return nil
	})
	group.Go(func() error {
		return b.store.Work(delivering, state.DeliveryQueue(b.traits.Name), state.Worker{
			Concurrency: deliveryConcurrency, Attempts: b.timing.deliveryAttempts, Handle: b.handleDelivery, GiveUp: b.giveUpDelivery,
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
