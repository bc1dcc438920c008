package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/publicnet"
	"github.com/countersign-bot/countersign/internal/retry"
)

// failure is an error with what the provider said about trying again.
type failure struct {
	*model.Error
	// attempts is how many are worth making in all.
	attempts int
	wait     time.Duration
}

func attemptsIf(temporary bool) int {
	if temporary {
		return maxAttempts
	}
	return 1
}

// Fail returns an error that has no HTTP status.
func Fail(kind model.ErrorKind, detail string) *model.Error {
	return &model.Error{Kind: kind, Detail: detail}
}

// Stopped returns the error that a reason for stopping stands for, or nil for a finished reply.
// The providers' words do not clash, so one table serves all.
func Stopped(reason string) error {
	switch strings.ToLower(reason) {
	case "length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded":
		return Fail(model.Truncated, "the reply was cut off ("+reason+"): raise max_tokens")
	case "content_filter", "refusal":
		return Fail(model.Refused, "the model declined to answer ("+reason+")")
	case "error", "timeout", "load", "unload":
		return Fail(model.Unavailable, "the model did not finish ("+reason+")")
	}
	return nil
}

// ErrNoReply is for a body that is JSON but holds no reply.
var ErrNoReply = errors.New("the answer holds no reply")

func unreachable(err error) *failure {
	return &failure{Error: Fail(model.Unavailable, err.Error()), attempts: attemptsIf(!errors.Is(err, publicnet.ErrPrivate))}
}

// unfinished explains a 2xx that gave no reply. Gateways report their upstream's errors that way.
func unfinished(err error, body []byte) *failure {
	known, ok := errors.AsType[*model.Error](err)
	if message := errorMessage(body); !ok && message != "" {
		known = Fail(model.Unavailable, message)
	} else if !ok {
		known = Fail(model.Malformed, err.Error())
	}
	return &failure{Error: known, attempts: attemptsIf(known.Kind == model.Unavailable)}
}

var (
	quotaSigns = []string{
		"insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit_exceeded", "billing_error",
		"credit balance is too low", "specified api usage limits", "calls / month",
	}
	lengthSigns = []string{
		"context_length_exceeded", "prompt is too long", "too_many_tokens", "context length", "context window", "context size",
	}
	// emptySigns say that the request was good, and that the model wrote nothing usable.
	emptySigns = []string{
		"no_valid_response_generated", "no_tool_call_or_response_generated", "invalid_tool_generation",
		"no valid response generated", "no valid tool call or response generated",
	}
)

func classify(answer *http.Response, body []byte) *failure {
	status, text := answer.StatusCode, strings.ToLower(string(body))
	says := func(signs []string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
	}
	kind := model.BadRequest
	switch {
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusConflict:
		kind = model.Unavailable
	case status == http.StatusPaymentRequired || says(quotaSigns):
		kind = model.QuotaExhausted
	case status == http.StatusTooManyRequests:
		kind = model.RateLimited
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		kind = model.Unauthorized
	case status == http.StatusRequestEntityTooLarge || says(lengthSigns):
		kind = model.PromptTooLong
	case says(emptySigns):
		kind = model.Malformed
	}
	attempts := attemptsIf(kind == model.Unavailable || kind == model.RateLimited)
	if answer.Header.Get("X-Should-Retry") == "false" {
		attempts = 1
	} else if kind == model.Malformed {
		attempts = 2 // Another sample often does better, but each is paid for.
	}
	return &failure{
		Error:    &model.Error{Kind: kind, Status: status, Detail: cmp.Or(errorMessage(body), http.StatusText(status))},
		attempts: attempts,
		wait:     retry.System.After(answer.Header),
	}
}

// errorMessage finds the words in any provider's error body.
func errorMessage(body []byte) string {
	var value any
	_ = json.Unmarshal(body, &value) // A proxy's HTML page has no message.
	return messageIn(value)
}

func messageIn(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		if len(value) > 0 {
			return messageIn(value[0])
		}
	case map[string]any:
		return cmp.Or(messageIn(value["error"]), messageIn(value["message"]), messageIn(value["detail"]), messageIn(value["msg"]))
	}
	return ""
}
