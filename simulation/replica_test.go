package simulation

import (
	"context"
	"encoding/base64"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/state"
)

var (
	writesCatalog = sync.OnceValues(func() (*config.Catalog, error) { return config.Load("testdata/bot.yaml", config.Options{}) })
	jobsCatalog   = sync.OnceValues(func() (*config.Catalog, error) { return config.Load("testdata/jobs.yaml", config.Options{}) })
	eventsCatalog = sync.OnceValues(func() (*config.Catalog, error) {
		secret := "whsec_" + base64.StdEncoding.EncodeToString(make([]byte, 32))
		return config.Load("testdata/events.yaml", config.Options{LookupEnv: func(string) (string, bool) { return secret, true }})
	})
)

// replica is one process. Once it is dead its goroutines run on, but nothing that they do leaves it.
type replica struct {
	*world
	name string
	dead chan struct{}
	// These are set under the world's lock, as the process starts.
	engine  *core.Engine
	inlet   *adapters.Inlet
	workers map[string]state.Worker
}

// wrongClock is off by a fixed amount, as a machine's is. Durations that Go measures do not jump.
type wrongClock struct {
	clock.Clock
	by time.Duration
}

func (c wrongClock) Now() time.Time { return c.Clock.Now().Add(c.by) }

// keepRunning starts a replica, and another each time that one dies, until ctx ends.
func (w *world) keepRunning(ctx context.Context, machine int) {
	for life := 1; ctx.Err() == nil; life++ {
		r := &replica{world: w, name: fmt.Sprintf("replica %d.%d", machine, life), dead: make(chan struct{}), workers: map[string]state.Worker{}}
		d := w.diceFor(r.name)
		w.sleep(d.upTo(3 * time.Second))
		running, stop := context.WithCancel(ctx)
		if r.start(running, d) == nil {
			select {
			case <-r.dead:
			case <-ctx.Done():
			}
		}
		stop()
	}
}

func (r *replica) start(ctx context.Context, d dice) error {
	catalog, transport := writesCatalog, http.RoundTripper(network{r})
	if r.jobs {
		catalog, transport = jobsCatalog, directoryLink{r}
	} else if r.events {
		catalog = eventsCatalog
	}
	compiled, err := catalog()
	if err != nil {
		panic(err)
	}
	log := slog.New(slog.DiscardHandler)
	options := core.Options{
		Catalog: compiled, Store: (*core.Store)(state.Seal(connection{replica: r})),
		Models: core.Models{Routing: router{r}}, Transport: transport, Logger: log,
	}
	backend.HiddenIn(&options).Sources = backend.Sources{
		Clock: wrongClock{clock.System, d.upTo(2*time.Hour) - time.Hour}, Random: random.Seeded(d.Uint64()),
	}
	engine, err := core.New(ctx, options)
	if err != nil {
		return err
	}
	hub, err := adapters.New(engine, adapters.Options{Logger: log}, platform{r})
	if err != nil {
		panic(err)
	}
	r.locked(func() { r.engine, r.replicas = engine, append(r.replicas, r) })
	// They fail only as their store's Work does, which here is never.
	r.tasks.Go(func() { _ = engine.Run(ctx) })
	r.tasks.Go(func() { _ = hub.Run(ctx) })
	return nil
}

// mayCrash returns an error if the replica is dead, or dies here.
func (r *replica) mayCrash(d dice, c call) (err error) {
	r.locked(func() {
		odds := 0.0005
		if c.point && !isClosed(r.dead) {
			r.points, odds = r.points+1, 0.01
		}
		if d.fault(odds) || c.point && r.points == r.crashAt {
			r.kill()
		}
		if isClosed(r.dead) {
			err = errDead
		}
	})
	return err
}

func (r *replica) kill() {
	if !isClosed(r.dead) {
		close(r.dead)
		r.replicas = slices.DeleteFunc(r.replicas, func(other *replica) bool { return other == r })
		r.history.add(crashed{r.name})
	}
}

// anyReplica returns a live replica that can do something, or nil.
func (w *world) anyReplica(d dice, can func(*replica) bool) (chosen *replica) {
	w.locked(func() {
		if able := slices.DeleteFunc(slices.Clone(w.replicas), func(r *replica) bool { return !can(r) }); len(able) > 0 {
			chosen = oneOf(d, able...)
		}
	})
	return chosen
}
