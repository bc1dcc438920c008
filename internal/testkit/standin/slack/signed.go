package slackstandin

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// DeliverTo sends everything as signed HTTP from now on, to /slack/events,
// /slack/interactions and /slack/commands under the app's origin.
func (s *Server) DeliverTo(origin string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.appURL = origin
	s.queued.wake()
}

// Sign sets the headers by which an app knows that Slack sent body at that time.
func Sign(header http.Header, secret, body string, at time.Time) {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	_, _ = io.WriteString(mac, "v0:"+timestamp+":"+body)
	header.Set("X-Slack-Request-Timestamp", timestamp)
	header.Set("X-Slack-Signature", "v0="+hex.EncodeToString(mac.Sum(nil)))
}

func (s *Server) request(origin string, a *attempt, retries int) {
	answer, err := s.exchange(origin, a.delivery, retries)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.fail(a)
		delete(s.inFlight, a.id)
		return
	}
	s.acknowledge(a.id, answer)
}

func (s *Server) exchange(origin string, d *Delivery, retries int) ([]byte, error) {
	path, contentType, body := httpForm(d)
	request, err := http.NewRequestWithContext(s.ctx, http.MethodPost, origin+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	if retries > 0 {
		request.Header.Set("X-Slack-Retry-Num", strconv.Itoa(retries))
		request.Header.Set("X-Slack-Retry-Reason", "http_timeout")
	}
	Sign(request.Header, SigningSecret, body, time.Now())
	response, err := s.http.Client().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, ErrNotAcknowledged
	}
	return io.ReadAll(response.Body)
}

func httpForm(d *Delivery) (path, contentType, body string) {
	const formType = "application/x-www-form-urlencoded"
	switch d.kind {
	case KindInteraction:
		return "/slack/interactions", formType, url.Values{"payload": {string(encode(d.payload))}}.Encode()
	case KindCommand:
		form := url.Values{}
		for key, value := range d.payload {
			form.Set(key, fmt.Sprint(value))
		}
		return "/slack/commands", formType, form.Encode()
	}
	return "/slack/events", "application/json", string(encode(d.payload))
}
