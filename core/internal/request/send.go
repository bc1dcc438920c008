package request

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/handshake"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/publicnet"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/retry"
)

const (
	firstBackoff = 200 * time.Millisecond
	// maxWait is the longest pause between attempts. An API that asks for more is not tried again.
	maxWait = 10 * time.Second
)

// sender carries one call through its attempts and pages.
type sender struct {
	Call
	api      *endpoint
	pauses   retry.Pauses
	write    bool
	secrets  []string
	attempts []Attempt
}

// answer is a Result with what retries and pagination need to know.
type answer struct {
	Result
	// temporary means that the same request may fare better later.
	temporary bool
	// header is as it came, with any credential still in.
	header http.Header
	size   int
}

// Budget is the longest that Send takes for a write by this tool.
func Budget(tool *catalog.Tool) time.Duration {
	attempts := time.Duration(allowedAttempts(tool))
	return attempts*timeout(tool) + (attempts-1)*maxWait
}

func timeout(tool *catalog.Tool) time.Duration {
	return cmp.Or(tool.Request.Timeout, tool.Request.API.Timeout)
}

func allowedAttempts(tool *catalog.Tool) int {
	policy := tool.Request.API.Retry
	if tool.Effect == catalog.Read || policy.Writes && tool.Request.IdempotencyHeader != "" {
		return max(policy.Attempts, 1)
	}
	return 1
}

// send asks for one address, as often as the tool may.
func (s *sender) send(ctx context.Context, address string) answer {
	if ctx.Err() != nil {
		return answer{Result: Result{Outcome: NotSent, Problem: messages.StoppedUnsent, Cause: ctx.Err()}}
	}
	allowed, mayRefresh := allowedAttempts(s.Tool), s.api.tokens != nil && !s.write
	var last answer
	for tried := 1; ; tried++ {
		started := s.pauses.Clock.Now()
		next := s.attempt(ctx, address)
		s.attempts = append(s.attempts, Attempt{next.Outcome, next.Status, clock.Since(s.pauses.Clock, started).Milliseconds()})
		if s.write && last.Outcome == Unknown && next.Outcome != Done {
			// The earlier attempt may have taken effect, whatever became of this one.
			next.Outcome, next.Problem = Unknown, last.Problem
			if next.Status == 0 {
				next.Status = last.Status
			}
		}
		last = next
		if mayRefresh && last.Status == http.StatusUnauthorized && ctx.Err() == nil {
			mayRefresh = false
			allowed++
			continue
		}
		if !last.temporary || tried >= allowed || !s.pause(ctx, tried, last.header) {
			return last
		}
	}
}

func (s *sender) pause(ctx context.Context, tried int, header http.Header) bool {
	asked := s.pauses.After(header)
	return asked <= maxWait && s.pauses.Wait(ctx, max(asked, min(s.pauses.Backoff(firstBackoff, tried), maxWait)))
}

// attempt is one exchange, under one timeout from fetching a token to the body's last byte.
func (s *sender) attempt(parent context.Context, address string) answer {
	ctx, cancel := s.pauses.Clock.WithTimeout(parent, timeout(s.Tool))
	defer cancel()

	request, err := s.build(ctx, address)
	if err != nil {
		return s.failure(NotSent, messages.AddressForeign, err)
	}
	secret, err := s.credential(ctx)
	if err != nil {
		failed := s.networkFailure(parent, err, false)
		failed.Problem = messages.Sentences(messages.SignInFailed, s.handshakeFault(err))
		return failed
	}
	if !attach(request, s.api.Auth, secret) {
		return s.failure(NotSent, messages.CredentialUnusable, errors.New("unusable credential"))
	}
	response, left, err := s.api.network.roundTrip(request, s.write)
	if err != nil {
		return s.networkFailure(parent, err, left)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized && s.api.tokens != nil {
		s.api.tokens.forget(ctx, secret)
	}
	return s.read(response)
}

func (s *sender) build(ctx context.Context, address string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, s.Request.Method, address, strings.NewReader(s.Request.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "countersign")
	// Accept is added here, not by Prepare, so that a stored request still equals one that is prepared anew.
	if s.Tool.Response.Format == catalog.JSON {
		request.Header.Set("Accept", "application/json")
	}
	for _, headers := range []map[string]string{s.Request.Headers, s.api.SecretHeaders} {
		for name, value := range headers {
			request.Header.Set(name, value)
		}
	}
	return request, checkOrigin(request.URL, s.api.API)
}

func (s *sender) networkFailure(parent context.Context, err error, left bool) answer {
	fault := s.handshakeFault(err)
	forbidden := errors.Is(err, publicnet.ErrPrivate)
	failed := s.failure(NotSent, messages.APIUnreachable, err)
	switch {
	case left && errors.Is(err, context.DeadlineExceeded):
		failed.Outcome, failed.Problem = Unknown, messages.APITimedOut
	case left:
		failed.Outcome, failed.Problem = Unknown, messages.APIHungUp
	case !fault.IsZero():
		failed.Problem = fault
	case forbidden:
		failed.Problem = messages.AddressPrivate
	}
	failed.temporary = (left || fault.IsZero()) && !forbidden && !errors.Is(err, errClientRefused)
	failed.Unhealthy = failed.temporary && parent.Err() == nil
	return failed
}

func (s *sender) handshakeFault(err error) messages.Message {
	return handshake.Fault(err, s.api.ClientCertificate != nil)
}

func (s *sender) failure(outcome Outcome, problem messages.Message, cause error) answer {
	return answer{Result: Result{Outcome: outcome, Problem: problem, Cause: s.scrub(cause)}}
}

// scrub keeps only an error's words, because a wrapped error may hold a URL with its key.
func (s *sender) scrub(err error) error { return errors.New(redact.Text(err.Error(), s.secrets)) }

// learn adds a credential that only this call knows.
func (s *sender) learn(secret string) {
	if secret != "" && !slices.Contains(s.secrets, secret) {
		s.secrets = slices.Concat(s.secrets, echoes(secret))
	}
}

func isTemporary(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
}
