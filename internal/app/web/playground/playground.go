// Package playground serves a pretend team chat in which one person plays everybody.
//
// It has an engine and a memory store of its own. It stands in for platforms by their
// real names, so on a shared store it would take their jobs and cast real votes.
package playground

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/publicnet"
	"github.com/countersign-bot/countersign/store/memory"
)

// Options are what a [Playground] is made from.
type Options struct {
	Catalog *config.Catalog
	Models  core.Models
	// Address is where to listen. It must be loopback, and defaults to any free port.
	Address string
	// Suggestions are first messages for a newcomer. They default to the tools' hints.
	Suggestions []string
	// Notice is a sentence for the top of each channel, such as that its writes are real.
	Notice string
	// Live marks the page as calling real APIs.
	Live   bool
	Logger *slog.Logger
}

// Playground is listening, and answers once it runs.
type Playground struct {
	listener net.Listener
	site     *site
	engine   *core.Engine
	store    *core.Store
	hub      *adapters.Hub
	// reading lets one change at a time be read and noted.
	reading sync.Mutex
}

// Listen takes the address. Call [Playground.Run] next, which releases it.
func Listen(ctx context.Context, options Options) (*Playground, error) {
	address, err := Address(options.Address)
	if err != nil {
		return nil, err
	}
	p := &Playground{store: memory.New(memory.Options{})}
	p.site = newSite(newSetting(catalog.Unseal((*catalog.Sealed)(options.Catalog)), options))
	p.engine, err = core.New(ctx, core.Options{
		Catalog: options.Catalog, Models: options.Models, Store: p.store, CredentialKeys: keyring.Generate(),
		Hooks: core.Hooks{Turn: p.noteTurn, Changed: p.noteChange, Background: p.noteBackground}, Logger: options.Logger,
	})
	if err != nil {
		return nil, err
	}
	p.site.engine = p.engine
	var platforms []adapters.Platform
	for _, platform := range p.site.platforms {
		platforms = append(platforms, platform)
	}
	if p.hub, err = adapters.New(p.engine, adapters.Options{Logger: options.Logger}, platforms...); err != nil {
		return nil, err
	}
	if p.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err != nil {
		return nil, fmt.Errorf("the playground cannot listen: %w", err)
	}
	return p, nil
}

// Address completes HOST:PORT, :PORT or PORT, and refuses any that is not loopback.
func Address(address string) (string, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return "", errors.New("it must be a port, or a host and a port such as 127.0.0.1:8090")
	case host == "" || strings.EqualFold(host, "localhost"):
		host = "127.0.0.1"
	case !publicnet.IsLoopback(host):
		return "", fmt.Errorf("the playground lets its visitor approve as anyone, so it listens only on loopback, not on %s", host)
	}
	return net.JoinHostPort(host, port), nil
}

// URL is the address to open. It holds the token that admits a visitor.
func (p *Playground) URL() string {
	return "http://" + p.listener.Addr().String() + "/" + p.site.token + "/"
}

// Run serves until ctx ends, and then finishes the work in hand.
func (p *Playground) Run(ctx context.Context) error {
	defer p.store.Close()
	group, ctx := errgroup.WithContext(ctx)
	server := &http.Server{Handler: p.site.handler(), ReadTimeout: 2 * longPoll, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	group.Go(func() error { return p.engine.Run(ctx) })
	group.Go(func() error { return p.hub.Run(ctx) })
	group.Go(func() error {
		<-ctx.Done()
		return server.Close()
	})
	group.Go(func() error {
		if err := server.Serve(p.listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return group.Wait()
}

// noteTurn adds the requests that a new card holds, which a trace lacks until they are sent.
func (p *Playground) noteTurn(ctx context.Context, trace core.Trace) {
	var prepared []core.Request
	if trace.Status == core.StatusNeedsConfirmation {
		result, err := p.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: trace.Confirmation})
		if err == nil && result.Confirmation != nil {
			prepared = requestsOf(result.Confirmation)
		}
	}
	p.site.room.noteTrace(withoutSensitive(trace, p.site.setting.sensitive), prepared)
}

// noteChange reads the card afresh, since two changes can be reported out of order.
func (p *Playground) noteChange(ctx context.Context, changed core.Confirmation) {
	p.reading.Lock()
	defer p.reading.Unlock()
	result, _ := p.engine.Confirmation(context.WithoutCancel(ctx), core.ConfirmationRequest{Confirmation: changed.ID})
	p.site.room.noteCard(cmp.Or(result.Confirmation, &changed))
}

func (p *Playground) noteBackground(_ context.Context, trace core.Trace) {
	p.site.room.noteBackground(trace)
}

func newID() string { return strings.ToLower(rand.Text()) }
