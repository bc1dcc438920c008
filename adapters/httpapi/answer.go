package httpapi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// usualWait, in seconds, is for a limit that no clock lifts, such as that on open confirmations.
const usualWait = 60

// answer is a result, and what the listing routes add to it.
type answer struct {
	core.Result
	Tools  []core.Tool  `json:"tools,omitzero"`
	Events []core.Event `json:"events,omitzero"`
	*core.Inbox
	More bool `json:"more,omitempty"`
}

func answered(result core.Result, err error) (answer, error) { return answer{Result: result}, err }

func refusal(code core.Code, words messages.Message) answer {
	message := words.String()
	return answer{Result: core.Result{Status: core.StatusFailed, Text: message, Error: &core.Failure{Code: code, Message: message}}}
}

var statusOf = map[core.Code]int{
	core.CodeInvalidInput: http.StatusBadRequest,
	core.CodeForbidden:    http.StatusForbidden,
	core.CodeNotConnected: http.StatusForbidden,
	core.CodeNotFound:     http.StatusNotFound,
	core.CodeStale:        http.StatusConflict,
	core.CodeTooLarge:     http.StatusRequestEntityTooLarge,
	core.CodeRateLimited:  http.StatusTooManyRequests,
	core.CodeModelError:   http.StatusBadGateway,
	core.CodeAPIError:     http.StatusBadGateway,
}

func writeResult(w http.ResponseWriter, a answer) {
	a.Parts = nil // Text says the same.
	writeAs(w, a.Result, a)
}

// writeAs writes what is shown of a result, with the result's HTTP status.
func writeAs(w http.ResponseWriter, result core.Result, shown any) {
	status := http.StatusOK
	if result.Status == core.StatusFailed && result.Error != nil {
		status = cmp.Or(statusOf[result.Error.Code], http.StatusServiceUnavailable)
	}
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", strconv.Itoa(cmp.Or(result.Error.RetryAfter, usualWait)))
	}
	writeJSON(w, status, shown)
}

func refuseToken(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	writeJSON(w, http.StatusUnauthorized, refusal(core.CodeForbidden, messages.HTTPBadToken))
}

func refuseMethod(w http.ResponseWriter, allowed ...string) {
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	writeJSON(w, http.StatusMethodNotAllowed, refusal(core.CodeInvalidInput, messages.HTTPBadMethod(messages.Or(messages.Texts(allowed)...))))
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It fails only when the client has gone.
}
