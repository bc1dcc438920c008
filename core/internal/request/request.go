// Package request turns checked values into an HTTP request, and that into an outcome.
// The same values always give the same bytes, a write is repeated only where its tool opts in,
// and no credential comes back in a result.
package request

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/retry"
)

// Outcome is what is known about a request.
type Outcome string

// The four outcomes.
const (
	NotSent Outcome = "not_sent"
	Refused Outcome = "refused"
	Done    Outcome = "done"
	Unknown Outcome = "unknown"
)

// Attempt is one try at sending. It is a stored format.
type Attempt struct {
	Outcome Outcome `json:"outcome"`
	Status  int     `json:"status,omitempty"`
	Millis  int64   `json:"ms"`
}

// Result is how a call ended.
type Result struct {
	Outcome Outcome
	// Status is the last answer's, or zero.
	Status int
	// Headers are in lower case, without cookies or credentials.
	Headers map[string]string
	// Body is free-form JSON, or a string for a text answer, with every known credential
	// removed and its private fields still in. Pages are merged into one. Only Done has one.
	Body any
	// Refusal is the body of an answer that is not a 2xx, without credentials or private fields. It is for a trace.
	Refusal any
	// More means that reading stopped before the list's end.
	More bool
	// Warning is a reason to doubt an answer that is Done and usable, so that a list in it may be cut.
	// It may hold the API's own redacted words.
	Warning messages.Message
	// Problem is one sentence for a person, with the API's own redacted message. It is
	// set for every outcome but Done, and for Done when the body was too large, unreadable or against its schema.
	Problem messages.Message
	// Cause is for the log. It holds no credential.
	Cause error
	// Unhealthy reports a fault that counts towards opening the circuit.
	Unhealthy bool
	// RetryAfter is the pause that a 429 asks for.
	RetryAfter time.Duration
	Attempts   []Attempt
}

// Usable reports whether the call was done and its answer could be read.
func (r Result) Usable() bool { return r.Outcome == Done && r.Problem.IsZero() }

// Call is a request to send.
type Call struct {
	Tool    *catalog.Tool
	Request Prepared
	// Token is the requester's own, for an API that takes one.
	Token string
	// Env holds the call's values, for the expressions that read the answer. It may be nil.
	Env *expr.Env
	// Public is Env with its secrets masked, for the wording of a refusal. It may be nil.
	Public *expr.Env
	// Masked are the values that Public masks, which a refusal's words must not repeat.
	Masked []string
}

// Client sends requests to a catalog's APIs. It is safe for concurrent use.
type Client struct {
	apis        map[string]*endpoint
	subscribers *network
	// secrets are the configured credentials, in every form that an API could echo.
	secrets []string
	pauses  retry.Pauses
}

// endpoint is what the calls to one API share.
type endpoint struct {
	*catalog.API
	network *network
	// tokens is nil unless the API uses OAuth2.
	tokens *tokenCache
}

// NewClient uses the network unless a transport is given. A given transport
// makes its own connections, so RootCAs and PublicOnly do not reach it.
func NewClient(c *catalog.Catalog, transport http.RoundTripper, pauses retry.Pauses) *Client {
	client := &Client{apis: make(map[string]*endpoint, len(c.APIs)), pauses: pauses}
	client.subscribers = newNetwork(&catalog.API{Timeout: subscriberDial}, c.PublicOnly, transport)
	for _, secret := range c.Secrets {
		client.secrets = append(client.secrets, echoes(secret)...)
	}
	for _, api := range c.APIs {
		e := &endpoint{API: api, network: newNetwork(api, c.PublicOnly, transport)}
		if api.Auth.Type == catalog.AuthOAuth2 {
			e.tokens = newTokenCache(api.Auth, e.tokenClient())
		}
		client.apis[api.Name] = e
		client.secrets = append(client.secrets, authEchoes(api.Auth)...)
	}
	slices.Sort(client.secrets)
	client.secrets = slices.Clip(slices.Compact(client.secrets))
	return client
}

// Send makes the call, with retries and, for a read, pages. No attempt starts after ctx ends.
func (c *Client) Send(ctx context.Context, call Call) Result {
	api, known := c.apis[call.Tool.Request.API.Name]
	if !known {
		return Result{Outcome: NotSent, Problem: messages.APIRemoved}
	}
	s := &sender{Call: call, api: api, secrets: c.secrets, pauses: c.pauses, write: call.Tool.Effect != catalog.Read}
	s.learn(call.Token)
	var last answer
	if call.Tool.Paginate != nil && !s.write {
		last = s.readPages(ctx)
	} else {
		last = s.send(ctx, call.Request.URL)
		// A read that follows no pages is cut short all the same, where the API says that it has another.
		_, linked := nextLink(last.header)
		last.More = linked && !s.write
	}
	if last.Attempts = s.attempts; last.Status == http.StatusTooManyRequests {
		last.RetryAfter = c.pauses.After(last.header)
	}
	return last.Result
}

// TokenClient is for the token endpoint of one of the catalog's APIs. It has the API's authorities, client
// certificate and timeout, keeps to public addresses where the catalog must, and follows no redirect.
func (c *Client) TokenClient(api *catalog.API) *http.Client {
	client := c.apis[api.Name].tokenClient()
	client.Timeout = api.Timeout
	return client
}

func (e *endpoint) tokenClient() *http.Client {
	return &http.Client{
		Transport:     e.network.reads,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// ToSubscribers is the transport for what may be sent twice, under the same guard as the APIs'.
func (c *Client) ToSubscribers() http.RoundTripper { return c.subscribers.reads }

// CloseIdle releases idle connections.
func (c *Client) CloseIdle() {
	c.subscribers.closeIdle()
	for _, api := range c.apis {
		api.network.closeIdle()
	}
}
