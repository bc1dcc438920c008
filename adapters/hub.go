package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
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
	return newHub(engine, settings{backend.Of(engine), cmp.Or(options.Logger, slog.Default()), defaultTiming}, platforms)
}

func newHub(engine *core.Engine, with settings, platforms []Platform) (*Hub, error) {
	hub, seen := &Hub{}, map[string]bool{}
	for _, platform := range platforms {
		traits := platform.Traits()
		if !platformName.MatchString(traits.Name) || seen[traits.Name] {
			return nil, fmt.Errorf("platform %q: a name must be lower-case letters and digits, and used once", traits.Name)
		}
		seen[traits.Name] = true
		var err error
		if traits.Limits, err = traits.Limits.withDefaults(); err != nil {
			return nil, fmt.Errorf("platform %s: %w", traits.Name, err)
		}
		hub.bridges = append(hub.bridges, newBridge(engine, with, platform, traits))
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
