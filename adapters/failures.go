package adapters

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// platformTimeout bounds each call to a platform, so that none can hold a lane for good.
const platformTimeout = 30 * time.Second

// withTimeout makes one call to a platform.
func withTimeout(ctx context.Context, c clock.Clock, call func(context.Context) error) error {
	ctx, cancel := c.WithTimeout(ctx, platformTimeout)
	defer cancel()
	return call(ctx)
}

var errPanic = errors.New("panic")

// catchPanic turns a panic into an error, as the queue does for the work that it runs.
func catchPanic(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPanic, cause)
		}
	}()
	return do()
}

func isPermanent(err error) bool {
	_, permanent := errors.AsType[*PermanentError](err)
	return permanent
}

// adviceOf is in the reader's language, where the platform is one of this module's.
func adviceOf(refused *PermanentError) messages.Message {
	if advised, ok := errors.AsType[messages.Advised](refused); ok {
		return advised.Advice
	}
	return messages.Text(refused.Advice)
}

// ifRetryable drops an error that another try would only meet again.
func ifRetryable(err error) error {
	if isPermanent(err) || errors.Is(err, ErrMessageGone) {
		return nil
	}
	return err
}

// queueError logs a job's error, and returns what tells the queue to retry, to wait or to drop the job.
func queueError(log *slog.Logger, err error, what string, attributes ...any) error {
	if err == nil {
		return nil
	}
	if limited, ok := errors.AsType[*RateLimitError](err); ok {
		return state.Later{Wait: max(limited.Wait, 50*time.Millisecond)}
	}
	if errors.Is(err, core.ErrOutdated) {
		// A replica with the newer configuration will take it, or this one once it has reloaded.
		return state.Later{Wait: time.Second}
	}
	if permanent, ok := errors.AsType[*PermanentError](err); ok {
		log.Error(what, append(attributes, "error", err, "advice", permanent.Advice)...)
		return nil
	}
	log.Warn(what, append(attributes, "error", err)...)
	return err
}
