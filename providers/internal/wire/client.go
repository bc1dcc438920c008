// Package wire is what the providers share: one HTTP exchange with its retries
// and errors, and the parts of the chat format that several of them use.
// One timeout covers all the attempts of a call.
package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/modeltext"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/retry"
	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	defaultTimeout = time.Minute
	maxAttempts    = 3
	firstBackoff   = 400 * time.Millisecond
	// maxWait is the longest pause that a person in a chat is made to sit through.
	maxWait   = 20 * time.Second
	maxReply  = 4 << 20
	maxDetail = 500
	// maxPooled keeps one huge reply from staying in memory.
	maxPooled = 64 << 10
)

// Format is one provider's JSON.
type Format interface {
	// Encode returns the value to post.
	Encode(request model.Request) any
	// Decode reads a 2xx body, and keeps no reference to it. Beside an error, only the Usage counts.
	Decode(body []byte, request model.Request) (model.Response, error)
}

// Client is a [model.Model] over HTTP.
type Client struct {
	URL    string
	Header http.Header
	// Key is removed from errors.
	Key string
	// Timeout covers a whole Generate, retries included.
	Timeout   time.Duration
	Transport http.RoundTripper
	Format    Format
	NoTools   bool
	MaxTools  int

	headerValues []string
}

var (
	network http.RoundTripper = NewTransport()
	buffers                   = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

// NewTransport keeps enough connections for many turns at once.
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
		MaxIdleConnsPerHost: 1024,
		IdleConnTimeout:     time.Minute,
		TLSHandshakeTimeout: 10 * time.Second,
	}
}

// Endpoint joins a base URL, which may already end in the version, to a path.
func Endpoint(base, version, path string) string {
	return strings.TrimSuffix(strings.TrimRight(base, "/"), version) + version + path
}

// Header returns a JSON request's headers, with the key as a bearer token unless it is empty.
func Header(key string) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"countersign"}}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	return header
}

// SetHeaders adds headers to every request, in place of any of the same name, and keeps their values out of errors.
func (c *Client) SetHeaders(headers map[string]string) {
	for name, value := range headers {
		c.Header.Set(name, value)
		_, afterScheme, _ := strings.Cut(value, " ")
		c.headerValues = append(c.headerValues, value, afterScheme)
	}
}

// Capabilities implements [model.Model].
func (c *Client) Capabilities() model.Capabilities {
	return model.Capabilities{Tools: !c.NoTools, StructuredOutput: true, MaxTools: c.MaxTools}
}

// Generate implements [model.Model].
func (c *Client) Generate(parent context.Context, request model.Request) (model.Response, error) {
	payload, err := json.Marshal(c.Format.Encode(request))
	if err != nil {
		return model.Response{}, Fail(model.BadRequest, err.Error())
	}
	ctx, cancel := context.WithTimeout(parent, cmp.Or(c.Timeout, defaultTimeout))
	defer cancel()
	for tried := 1; ; tried++ {
		response, failed := c.attempt(ctx, payload, request)
		if failed == nil {
			return response, nil
		}
		if tried < failed.attempts && failed.wait <= maxWait &&
			retry.System.Wait(ctx, max(failed.wait, retry.System.Backoff(firstBackoff, tried))) {
			continue
		}
		failed.Detail = visible.Cut(redact.Text(failed.Detail, append([]string{c.Key}, c.headerValues...)), maxDetail)
		if parent.Err() != nil {
			return model.Response{}, errors.Join(failed.Error, parent.Err())
		}
		return model.Response{Usage: response.Usage}, failed.Error
	}
}

// attempt uses the transport directly, so that no redirect can take the key elsewhere.
func (c *Client) attempt(ctx context.Context, payload []byte, request model.Request) (model.Response, *failure) {
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(payload))
	if err != nil {
		return model.Response{}, &failure{Error: Fail(model.BadRequest, "the base URL is not valid")}
	}
	post.Header = c.Header.Clone()
	answer, err := cmp.Or(c.Transport, network).RoundTrip(post)
	if err != nil {
		return model.Response{}, unreachable(err)
	}
	defer answer.Body.Close()

	body := buffers.Get().(*bytes.Buffer)
	defer release(body)
	_, err = body.ReadFrom(io.LimitReader(answer.Body, maxReply+1))
	switch {
	case answer.StatusCode/100 != 2:
		return model.Response{}, classify(answer, body.Bytes())
	case err != nil:
		return model.Response{}, unreachable(err)
	case body.Len() > maxReply:
		return model.Response{}, &failure{Error: Fail(model.Malformed, "the reply is larger than 4 MiB")}
	}
	return c.decode(body.Bytes(), request)
}

func (c *Client) decode(body []byte, request model.Request) (model.Response, *failure) {
	response, err := c.Format.Decode(body, request)
	if err != nil {
		return response, unfinished(err, body)
	}
	response.Text = modeltext.WithoutReasoning(response.Text)
	if len(request.Output) > 0 {
		response.Text = unfenced(response.Text)
	}
	return response, nil
}

func release(buffer *bytes.Buffer) {
	if buffer.Cap() <= maxPooled {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

func unfenced(text string) string {
	inner, fenced := strings.CutPrefix(text, "```")
	if !fenced {
		return text
	}
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(inner, "json"), "```"))
}
