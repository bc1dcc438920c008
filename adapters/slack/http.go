package slack

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"

	"github.com/slack-go/slack"
)

const maxBody = 1 << 20

var kindByRoute = map[string]string{
	"events":       kindEvent,
	"interactions": kindInteraction,
	"commands":     kindCommand,
}

// ServeHTTP takes POST /slack/events, /slack/interactions and /slack/commands; it
// looks only at the path's last segment. It answers 404 without a signing secret,
// 413 past 1 MiB, 401 to a bad or old signature, and 503 if the event cannot be stored.
func (a *Adapter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	kind := kindByRoute[path.Base(r.URL.Path)]
	if kind == "" || a.options.SigningSecret == "" {
		http.NotFound(w, r)
		return
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "Only POST is taken here.", http.StatusMethodNotAllowed)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "The body is larger than 1 MiB.", http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil || !a.signed(r.Header, body) {
		http.Error(w, "The signature is wrong, or more than five minutes old.", http.StatusUnauthorized)
		return
	}
	if challenge := challengeIn(body); challenge != "" {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, challenge)
		return
	}
	a.servePayload(w, r, kind, payloadIn(kind, body))
}

func (a *Adapter) servePayload(w http.ResponseWriter, r *http.Request, kind string, encoded []byte) {
	acknowledged := false
	if in := a.intake.Load(); in != nil {
		payload, err := in.self.decode(kind, encoded)
		if err != nil {
			http.Error(w, "The body is not one that Slack sends here.", http.StatusBadRequest)
			return
		}
		in.take(r.Context(), payload, func(answer *slack.ViewSubmissionResponse) error {
			acknowledged = true
			return writeAck(w, answer)
		})
	}
	if !acknowledged {
		http.Error(w, "The event was not stored. Send it again.", http.StatusServiceUnavailable)
	}
}

func (a *Adapter) signed(header http.Header, body []byte) bool {
	verifier, err := slack.NewSecretsVerifier(header, a.options.SigningSecret)
	if err != nil {
		return false
	}
	_, _ = verifier.Write(body) // A hash takes every write.
	return verifier.Ensure() == nil
}

// challengeIn returns what Slack wants echoed when it verifies a request URL.
func challengeIn(body []byte) string {
	var verification struct {
		Type      string `json:"type"`
		Challenge string `json:"challenge"`
	}
	if json.Unmarshal(body, &verification) != nil || verification.Type != "url_verification" {
		return ""
	}
	return verification.Challenge
}

// payloadIn gives a body as the JSON that Socket Mode would carry, or nil for a malformed form.
func payloadIn(kind string, body []byte) []byte {
	if kind == kindEvent {
		return body
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil
	}
	if kind == kindInteraction {
		return []byte(form.Get("payload"))
	}
	fields := map[string]string{}
	for name := range form {
		fields[name] = form.Get(name)
	}
	encoded, _ := json.Marshal(fields)
	return encoded
}

// writeAck completes the response at once, since the handler may go on to open a modal.
func writeAck(w http.ResponseWriter, answer *slack.ViewSubmissionResponse) (err error) {
	var body []byte
	if answer != nil {
		w.Header().Set("Content-Type", "application/json")
		if body, err = json.Marshal(answer); err != nil {
			return err
		}
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, err = w.Write(body)
	_ = http.NewResponseController(w).Flush() // Otherwise it goes when the handler returns.
	return err
}
