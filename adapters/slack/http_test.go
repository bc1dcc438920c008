package slack

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func TestHTTPRefusals(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overHTTP, standin.Options{})
	r := w.listen(nil)
	const message = `{"type":"event_callback","event":{"type":"message","user":"U01","channel":"D1","ts":"1.000001","text":"hello"}}`
	for name, c := range map[string]struct {
		method, path, body, signed, secret string
		age                                time.Duration
		unsigned                           bool
		want                               int
	}{
		"no signature":         {unsigned: true, want: 401},
		"another secret":       {secret: "other", want: 401},
		"another body":         {signed: "{}", want: 401},
		"old":                  {age: 6 * time.Minute, want: 401},
		"from the future":      {age: -6 * time.Minute, want: 401},
		"unsigned click":       {path: "/slack/interactions", unsigned: true, want: 401},
		"unsigned command":     {path: "/slack/commands", unsigned: true, want: 401},
		"unsigned challenge":   {body: `{"type":"url_verification","challenge":"c"}`, unsigned: true, want: 401},
		"oversized":            {body: message + strings.Repeat(" ", maxBody), want: 413},
		"not JSON":             {body: "hello", want: 400},
		"click with no form":   {path: "/slack/interactions", want: 400},
		"malformed command":    {path: "/slack/commands", body: "text=%zz", want: 400},
		"a browser's prefetch": {method: http.MethodGet, want: 405},
		"another path":         {path: "/slack/other", want: 404},
	} {
		body := cmp.Or(c.body, message)
		request := httptest.NewRequest(cmp.Or(c.method, http.MethodPost), cmp.Or(c.path, "/slack/events"), strings.NewReader(body))
		if !c.unsigned {
			standin.Sign(request.Header, cmp.Or(c.secret, standin.SigningSecret), cmp.Or(c.signed, body), time.Now().Add(-c.age))
		}
		response := httptest.NewRecorder()
		if w.adapter.ServeHTTP(response, request); response.Code != c.want {
			t.Errorf("%s: status %d, want %d", name, response.Code, c.want)
		}
	}
	if events := r.taken(); len(events) > 0 {
		t.Errorf("stored %+v", events)
	}
	if response := signedPost(w.adapter, standin.SigningSecret, message); response.Code != http.StatusOK || len(r.taken()) != 1 {
		t.Errorf("the same message, well signed, got status %d", response.Code)
	}
}

func signedPost(a *Adapter, secret, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/slack/events", strings.NewReader(body))
	standin.Sign(request.Header, secret, body, time.Now())
	response := httptest.NewRecorder()
	a.ServeHTTP(response, request)
	return response
}

func TestBeforeListeningOnlyVerificationIsAnswered(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overHTTP, standin.Options{})
	if got := signedPost(w.adapter, standin.SigningSecret, `{"type":"url_verification","challenge":"abc"}`); got.Code != 200 || got.Body.String() != "abc" {
		t.Errorf("verification got %d %q", got.Code, got.Body)
	}
	if got := signedPost(w.adapter, standin.SigningSecret, `{"type":"event_callback"}`); got.Code != http.StatusServiceUnavailable {
		t.Errorf("an event got %d", got.Code)
	}
}

func TestHTTPIsOffWithoutASigningSecret(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	if got := signedPost(w.adapter, "", `{"type":"url_verification","challenge":"abc"}`); got.Code != http.StatusNotFound {
		t.Errorf("a request signed with the empty secret got %d", got.Code)
	}
}

func TestNewNamesTheVariableAtFault(t *testing.T) {
	t.Parallel()
	for want, options := range map[string]Options{
		"SLACK_BOT_TOKEN is not set": {AppToken: "xapp-1"},
		"SLACK_SIGNING_SECRET":       {BotToken: "xoxb-1"},
		"starts with xoxb-":          {BotToken: "xapp-1", AppToken: "xoxb-1"},
		"SLACK_API_URL":              {BotToken: "xoxb-1", AppToken: "xapp-1", APIURL: "127.0.0.1:1/api/"},
	} {
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOptionsAreTakenAsPasted(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	w.adapter = must(New(Options{BotToken: standin.BotToken + "\r\n", AppToken: " " + standin.AppToken, APIURL: strings.TrimSuffix(w.APIURL(), "/")}))(t)
	w.listen(nil)
	w.acknowledged(w.ann.Tell("hello"))
}
