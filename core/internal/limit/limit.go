// Package limit holds the budgets per minute. A replica spends only units that it has
// taken from the store, so replicas together never pass a limit.
package limit

import (
	"context"
	"fmt"
	"maps"
	"math"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// A replica takes a thousandth of a limit at a time. A high limit then costs few
	// commits, and one below 2,000 a minute is exact.
	blocksPerLimit = 1000
	maxBlocksHeld  = 10_000
)

// Budget is one limit.
type Budget struct {
	key       string
	perMinute int
	spent     messages.Message
	// ahead is how many units its user will soon want.
	ahead int
}

// For is the budget of someone who is about to spend this many units, as a plan is. They take up to a tenth of the limit at once.
func (b Budget) For(units int) Budget {
	b.ahead = min(units, b.perMinute/10)
	return b
}

// Messages is what one account may send.
func Messages(c *catalog.Catalog, account catalog.Ref) Budget {
	return Budget{"messages:" + string(account), c.Limits.MessagesPerUser, messages.TooManyMessages, 0}
}

// Events is what one hook takes.
func Events(hook *catalog.Hook) Budget {
	return Budget{"hook:" + hook.Name, hook.Rate, messages.HookTooBusy, 0}
}

// APICalls is shared by everyone.
func APICalls(c *catalog.Catalog) Budget {
	return Budget{"tool_calls", c.Limits.ToolCalls, messages.TooManyAPICalls, 0}
}

// ModelCalls is shared by everyone.
func ModelCalls(c *catalog.Catalog) Budget {
	return Budget{"model_calls", c.Limits.ModelCalls, messages.TooManyModelCalls, 0}
}

// Limiter is safe for concurrent use.
type Limiter struct {
	store  state.Controls
	clock  clock.Clock
	mu     sync.Mutex
	blocks map[string]block
}

type block struct {
	left  int
	until time.Time
}

// New makes a replica's limiter.
func New(store state.Controls, c clock.Clock) *Limiter {
	return &Limiter{store: store, clock: c, blocks: map[string]block{}}
}

// Charge spends one unit, or refuses.
func (l *Limiter) Charge(ctx context.Context, budget Budget) error {
	if budget.perMinute == 0 || l.spendHeld(budget.key) {
		return nil
	}
	asked := l.clock.Now()
	granted, left, err := l.store.Take(ctx, budget.key, budget.perMinute, max(1, budget.ahead, budget.perMinute/blocksPerLimit))
	if err != nil {
		return fmt.Errorf("counting towards a limit: %w", err)
	}
	if granted == 0 {
		seconds := max(1, int(math.Ceil(left.Seconds())))
		return &refusal.Error{Code: refusal.RateLimited, Message: messages.Sentences(budget.spent, messages.TryAgainIn(seconds)), RetryAfter: seconds}
	}
	if granted > 1 {
		l.hold(budget.key, block{granted - 1, asked.Add(left)})
	}
	return nil
}

func (l *Limiter) spendHeld(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	held := l.blocks[key]
	if held.left == 0 || !l.clock.Now().Before(held.until) {
		return false
	}
	held.left--
	l.blocks[key] = held
	return true
}

func (l *Limiter) hold(key string, taken block) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.clock.Now()
	if held := l.blocks[key]; held.until.After(now) {
		taken.left += held.left
	}
	if len(l.blocks) >= maxBlocksHeld {
		maps.DeleteFunc(l.blocks, func(_ string, held block) bool { return held.until.Before(now) })
	}
	if len(l.blocks) >= maxBlocksHeld {
		clear(l.blocks) // Units that are forgotten only make the limit stricter.
	}
	l.blocks[key] = taken
}
