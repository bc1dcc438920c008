package ask

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

const (
	maxAnswerBytes = 16 << 20
	// callTimeout leaves time for a long poll, and for a request's lookups.
	callTimeout = time.Minute
)

// A redirect would turn a POST into a GET, or take the token elsewhere.
var client = &http.Client{Timeout: callTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// call is the body of a POST.
type call struct {
	Session      string              `json:"session"`
	RequestID    string              `json:"request_id"`
	Tool         string              `json:"tool,omitempty"`
	Typed        map[string]string   `json:"typed,omitempty"`
	Picks        map[string][]string `json:"picks,omitempty"`
	Confirmation string              `json:"confirmation,omitempty"`
}

// Answer is a result of the HTTP API, as an agent gets it.
type Answer struct {
	Status       core.Status     `json:"status"`
	Text         string          `json:"text,omitempty"`
	Data         json.RawMessage `json:"data,omitempty"`
	Missing      []core.Field    `json:"missing,omitempty"`
	Selection    *core.Selection `json:"selection,omitempty"`
	Confirmation *Card           `json:"confirmation,omitempty"`
	Error        *core.Failure   `json:"error,omitempty"`
}

// plausible tells the bot's answer from that of a server which says 200 to everything.
func (a Answer) plausible() bool {
	if c := a.Confirmation; c != nil {
		return c.ID != "" && c.State != ""
	}
	return a.Status == core.StatusCompleted || a.Status != "" && a.Text != ""
}

// Card is a confirmation. It is encoded as the bot sent it, whatever the bot's release.
type Card struct {
	core.Confirmation
	raw json.RawMessage
}

// UnmarshalJSON keeps the bytes too.
func (c *Card) UnmarshalJSON(data []byte) error {
	c.raw = bytes.Clone(data)
	return json.Unmarshal(data, &c.Confirmation)
}

// MarshalJSON gives those bytes.
func (c *Card) MarshalJSON() ([]byte, error) { return c.raw, nil }

// setback is a failure after which the same call may fare better.
type setback struct {
	error
	// harmless means that the call cannot have done anything.
	harmless bool
	// limited is how long a rate limit lasts.
	limited time.Duration
}

// stranger is an answer that is not the bot's.
type stranger struct{ status string }

func (s stranger) Error() string { return "the answer (" + s.status + ") is not the bot's" }

// send makes one try: a GET if body is nil. A refusal that will last is an Answer, and no error.
func (r *run) send(ctx context.Context, address *url.URL, body *call) (answer Answer, err error) {
	method, payload := http.MethodGet, io.Reader(nil)
	if body != nil {
		method, payload = http.MethodPost, bytes.NewReader(jsonvalue.Encode(body))
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), payload)
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+r.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return answer, unanswered(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil {
		return answer, setback{error: err}
	}
	status := response.StatusCode
	bare := body == nil && status == http.StatusOK
	if err = json.Unmarshal(data, &answer); bare && err == nil {
		answer.Confirmation = &Card{}
		err = json.Unmarshal(data, answer.Confirmation)
	}
	var problem error
	switch {
	case err == nil && status == http.StatusOK && answer.plausible():
		return answer, nil
	case err != nil || answer.Status != core.StatusFailed || answer.Error == nil:
		problem = stranger{response.Status}
	case status != http.StatusServiceUnavailable && status != http.StatusTooManyRequests:
		return answer, nil
	case status == http.StatusServiceUnavailable:
		return Answer{}, setback{error: errors.New(answer.Error.Message), harmless: response.Header.Get("Retry-After") == ""}
	default:
		problem = errors.New(answer.Error.Message)
	}
	if status == http.StatusTooManyRequests {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		return Answer{}, setback{problem, true, time.Duration(max(seconds, 1)) * time.Second}
	}
	// Once the address is known to be the bot's, whatever else answers there is a proxy that misses it.
	if status >= http.StatusInternalServerError || r.card != nil {
		return Answer{}, setback{error: problem}
	}
	return Answer{}, fmt.Errorf("check BOT_URL: %w", problem)
}

func unanswered(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("check BOT_URL: %w", err)
	}
	failed, ok := errors.AsType[*net.OpError](err)
	return setback{error: err, harmless: ok && failed.Op == "dial"}
}
