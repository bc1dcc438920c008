package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/retry"
)

const (
	callTimeout = 15 * time.Second
	// lookupTimeout bounds a call that a person's message waits for.
	lookupTimeout = 3 * time.Second
)

// rest calls Discord once: it never sleeps and never tries again.
type rest struct {
	token, origin string
	client        *http.Client
	session       *discordgo.Session
	health        atomic.Pointer[health]
}

func newREST(token string, origin *url.URL, host *discordgo.Session) *rest {
	r := &rest{token: token, origin: origin.String()}
	r.client = &http.Client{Timeout: callTimeout, Transport: &transport{origin: origin, next: baseTransport(host)}}
	r.session = r.newSession()
	return r
}

// newSession turns off the library's retries, reconnects, logging and cache.
func (r *rest) newSession() *discordgo.Session {
	session, _ := discordgo.New("Bot " + r.token) // it cannot fail
	session.Client = r.client
	session.LogLevel = discordgo.LogError - 1
	session.MaxRestRetries, session.ShouldRetryOnRateLimit, session.ShouldReconnectOnError = 0, false, false
	session.StateEnabled, session.Compress, session.SyncEvents = false, false, true
	session.Identify.Intents = Intents
	return session
}

func (r *rest) get(ctx context.Context, path string, answer any) error {
	return r.call(ctx, http.MethodGet, path, nil, answer)
}

// call sends body and decodes into answer; either may be nil.
func (r *rest) call(ctx context.Context, method, path string, body, answer any) error {
	payload, kind, err := encodeBody(body)
	if err != nil {
		return err
	}
	// A shared bucket would queue calls, and sleep through a limit whatever the context says.
	bucket := discordgo.NewRatelimiter().LockBucket("")
	data, err := r.session.RequestWithLockedBucket(method, discordgo.EndpointAPI+path, kind, payload, bucket, 0, discordgo.WithContext(ctx))
	if h := r.health.Load(); h != nil && !byInteraction(path) {
		if err == nil {
			h.setToken(nil)
		} else if tokenRefused(err) {
			h.setToken(errBadToken)
		}
	}
	if err != nil {
		return r.explain(err, path)
	}
	if answer == nil {
		return nil
	}
	if err := json.Unmarshal(data, answer); err != nil {
		return fmt.Errorf("reading Discord's answer: %w", err)
	}
	return nil
}

func encodeBody(body any) (payload []byte, mediaType string, err error) {
	switch body := body.(type) {
	case nil:
	case attached:
		return body.encode()
	default:
		payload, err = json.Marshal(body)
	}
	return payload, "application/json", err
}

// explain gives an error the kind that the hub acts on, and takes tokens out of it.
func (r *rest) explain(err error, path string) error {
	if limited, ok := errors.AsType[*adapters.RateLimitError](err); ok {
		return limited
	}
	secrets := []string{r.token}
	if steps := strings.Split(path, "/"); byInteraction(path) && len(steps) > 2 {
		secrets = append(secrets, steps[2])
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		refused.Message = redact.Text(refused.Message, secrets)
		return refused.classify()
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return errors.New("calling Discord: " + redact.Text(err.Error(), secrets))
}

// byInteraction reports whether a path holds an interaction's token, which then authorises the call.
func byInteraction(path string) bool {
	return strings.HasPrefix(path, "interactions/") || strings.HasPrefix(path, "webhooks/")
}

// route joins the steps of a path, so that no id can change its shape.
func route(steps ...string) string {
	for i, step := range steps {
		steps[i] = url.PathEscape(step)
	}
	return strings.Join(steps, "/")
}

// persist calls try until it succeeds, fails for good or runs out of time.
func persist(ctx context.Context, try func() error) error {
	const longestPause = 8 * time.Second
	for tried := 1; ; tried++ {
		err := try()
		if err == nil || permanent(err) {
			return err
		}
		pause := min(retry.System.Backoff(250*time.Millisecond, tried), longestPause)
		if limited, ok := errors.AsType[*adapters.RateLimitError](err); ok {
			pause = limited.Wait
		}
		if !retry.System.Wait(ctx, pause) {
			return err
		}
	}
}

// within returns a client for calls that the library makes with no context.
func (r *rest) within(ctx context.Context) *http.Client {
	return &http.Client{Transport: bound{ctx, r.client.Transport}}
}

type bound struct {
	ctx  context.Context
	next http.RoundTripper
}

func (b bound) RoundTrip(request *http.Request) (*http.Response, error) {
	return b.next.RoundTrip(request.WithContext(b.ctx))
}
