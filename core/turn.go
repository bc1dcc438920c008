package core

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

// maxRaces bounds how often a turn starts again. Each lost race is another turn's progress.
const maxRaces = 200

// call is one use of an Engine method, across the turns that it takes.
type call struct {
	*Engine
	*setup
	caller Caller
	// party is the caller as the catalog knows them: an agent is the person that it acts for.
	party   state.Party
	tracer  *tracer
	receipt string
	// counted means that the message limit has been charged.
	counted bool
	// unlimited spares an evaluation the model limit.
	unlimited bool
}

// turn is one try at a call: load, work with nothing held, and commit against
// what was read. Until it commits it only reads, so it can start again.
type turn struct {
	*call
	// now is the store's clock at loadedAt.
	now      time.Time
	loadedAt time.Time
	snapshot state.Snapshot
	// requester is whose access, token and session the lookups use.
	requester member
	session   *session
	cards     []*card
	change    state.Change
	roles     map[roleQuery]bool
	doubts    map[roleQuery]error
	// notes come before the result's own words.
	notes []Part
	// write is the card whose approval this turn consumes, to be sent once it has committed.
	write *approvedWrite
}

// work is a turn's own part. A *refusal that it returns becomes the result, and
// whatever it changed before that is still committed.
type work func(ctx context.Context, t *turn) (Result, error)

// run performs a call that may change state.
func (e *Engine) run(ctx context.Context, name string, caller Caller, query state.Query, do work) (Result, error) {
	ctx, span := spans.Start(ctx, "countersign."+name)
	defer span.End()
	c := e.newCall(name, caller)
	result, err := c.complete(ctx, query, do)
	c.report(ctx, result, err)
	return result, err
}

// look performs a call that is answered on the spot: it leaves no receipt and queues no reply.
func (e *Engine) look(ctx context.Context, name string, caller Caller, query state.Query, do work) (Result, error) {
	caller.RequestID, caller.ReplyTo, caller.Context = "", "", nil
	return e.run(ctx, name, caller, query, do)
}

func (c *call) complete(ctx context.Context, query state.Query, do work) (Result, error) {
	if refused := c.identify(); refused != nil {
		return refused.result(), nil
	}
	query.Receipt = c.receipt
	if query.Session != "" && c.catalog.Limits.OpenConfirmations > 0 {
		query.PendingOf = c.party.Identity()
	}
	for race := range maxRaces {
		t, err := c.load(ctx, query)
		if err != nil {
			return Result{}, err
		}
		if t.snapshot.Receipt != nil {
			return t.replay(ctx)
		}
		result, err := t.perform(ctx, do)
		if !errors.Is(err, state.ErrConflict) {
			return result, err
		}
		if err := pause(ctx, rand.N(time.Duration(race+1)*time.Millisecond)); err != nil {
			return Result{}, err
		}
	}
	return Result{}, fmt.Errorf("gave up after %d tries: %w", maxRaces, state.ErrConflict)
}

func (c *call) load(ctx context.Context, query state.Query) (*turn, error) {
	loadedAt := time.Now()
	snapshot, err := c.store.Load(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("loading state: %w", err)
	}
	t := c.newTurn(snapshot.Now, loadedAt)
	t.snapshot = snapshot
	if query.Session != "" {
		t.session = t.openSession(snapshot)
	}
	return t, nil
}

func (c *call) newTurn(now, loadedAt time.Time) *turn {
	return &turn{call: c, now: now, loadedAt: loadedAt, requester: c.asMember(), roles: map[roleQuery]bool{}, doubts: map[roleQuery]error{}}
}

func (t *turn) perform(ctx context.Context, do work) (Result, error) {
	result, err := asResult(do(ctx, t))
	if err != nil {
		return Result{}, err
	}
	if t.write != nil {
		return t.claimAndSend(ctx)
	}
	result = result.after(t.notes...)
	t.answer(result, false)
	return result, t.commit(ctx)
}

// commit stores all that the turn has changed, and reports it to the host.
func (t *turn) commit(ctx context.Context) error {
	t.saveSession()
	for _, c := range t.cards {
		t.saveCard(c)
	}
	change, cards := t.change, t.cards
	t.change, t.cards = state.Change{}, nil
	if change.Session == nil && change.FactsOf == "" && change.Receipt == nil && len(change.Confirmations)+len(change.Jobs) == 0 {
		return nil
	}
	if err := t.store.Commit(ctx, change); err != nil {
		return fmt.Errorf("storing state: %w", err)
	}
	for _, c := range cards {
		c.Version++
		t.reportChange(ctx, c)
	}
	return nil
}

// clock is the store's time now, after whatever the turn has waited for.
func (t *turn) clock() time.Time {
	return t.now.Add(time.Since(t.loadedAt)).Truncate(time.Microsecond)
}

func (t *turn) note(format string, values ...any) {
	t.notes = append(t.notes, plain(format, values...))
}

func pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
