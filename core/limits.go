package core

import (
	"context"
	"fmt"
	"maps"
	"math"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// The sizes past which input is refused at once.
const (
	maxMessageChars = 16_000
	maxArgsBytes    = 256 << 10
	maxContextBytes = 16 << 10
	maxReasonChars  = 1000
	maxSearchChars  = 200
	maxTokenBytes   = 8 << 10
)

const (
	// A replica takes a thousandth of a limit at a time. A high limit then costs few
	// commits, and one below 2,000 a minute is exact.
	blocksPerLimit = 1000
	maxBlocksHeld  = 10_000
)

// limit is one budget per minute.
type limit struct {
	key       string
	perMinute int
	// what names it to a person.
	what string
}

func messagesOf(c *catalog.Catalog, person string) limit {
	return limit{"messages:" + person, c.Limits.MessagesPerUser, "You have sent too many messages"}
}

func toolCalls(c *catalog.Catalog) limit {
	return limit{"tool_calls", c.Limits.ToolCalls, "The bot has made too many API calls"}
}

func modelCalls(c *catalog.Catalog) limit {
	return limit{"model_calls", c.Limits.ModelCalls, "The bot has made too many model calls"}
}

// limiter spends units that it has taken from the store, so replicas together never pass a limit.
type limiter struct {
	store  state.Controls
	mu     sync.Mutex
	blocks map[string]block
}

type block struct {
	left  int
	until time.Time
}

func newLimiter(store state.Controls) *limiter {
	return &limiter{store: store, blocks: map[string]block{}}
}

// charge spends one unit, or refuses.
func (l *limiter) charge(ctx context.Context, budget limit) error {
	if budget.perMinute == 0 || l.spendHeld(budget.key) {
		return nil
	}
	asked := time.Now()
	granted, left, err := l.store.Take(ctx, budget.key, budget.perMinute, max(1, budget.perMinute/blocksPerLimit))
	if err != nil {
		return fmt.Errorf("counting towards a limit: %w", err)
	}
	if granted == 0 {
		seconds := max(1, int(math.Ceil(left.Seconds())))
		refused := refuse(CodeRateLimited, "%s this minute. Try again in %d seconds.", budget.what, seconds)
		refused.RetryAfter = seconds
		return refused
	}
	if granted > 1 {
		l.hold(budget.key, block{granted - 1, asked.Add(left)})
	}
	return nil
}

func (l *limiter) spendHeld(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	held := l.blocks[key]
	if held.left == 0 || time.Now().After(held.until) {
		return false
	}
	held.left--
	l.blocks[key] = held
	return true
}

func (l *limiter) hold(key string, taken block) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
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

func (t *turn) checkOpenCards() error {
	if most := t.catalog.Limits.OpenConfirmations; most > 0 && t.snapshot.Pending >= most {
		return refuse(CodeRateLimited, "You already have %d requests waiting for approval, which is the most allowed. Withdraw one first.", most)
	}
	return nil
}

func checkArgsSize(bytes int) error {
	if bytes > maxArgsBytes {
		return refuse(CodeTooLarge, "The values may hold at most %d KiB.", maxArgsBytes>>10)
	}
	return nil
}

// countMessage charges the caller once for this call, however often its turn starts again.
func (c *call) countMessage(ctx context.Context) error {
	if c.counted {
		return nil
	}
	err := c.limiter.charge(ctx, messagesOf(c.catalog, string(catalog.UserRef(c.caller.Platform, c.caller.User))))
	c.counted = err == nil
	return err
}
