package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/countersign-bot/countersign/core/model"
)

// shop is the API. It honours no idempotency key, so every repeat would do harm.
type shop map[string]ticket

type ticket struct {
	Total int  `json:"total"`
	Paid  bool `json:"paid"`
}

// network is the API as one replica reaches it.
type network struct{ *replica }

func (n network) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // It is in memory.
	}
	write := request.Method != http.MethodGet
	return remote(ctx, n.replica, call{what: taskOf(ctx) + request.URL.Path, point: write}, func(d dice) (*http.Response, error) {
		if request.URL.Path == "/ledger" {
			return n.receive(d, request.Header.Get("Webhook-Id"), body), nil
		}
		if write {
			return response(n.take(d, written{task: taskOf(ctx), path: request.URL.Path, key: request.Header.Get("Idempotency-Key"), body: string(body)}), ticket{}), nil
		}
		id := path.Base(request.URL.Path)
		found := n.shop[id]
		if d.fault(0.05) {
			found.Total++
			n.shop[id] = found
		}
		return response(http.StatusOK, found), nil
	})
}

// take answers a write. A 5xx hides whether it was done.
func (n network) take(d dice, write written) (status int) {
	var fields struct {
		Ticket string
		Amount int
	}
	if err := json.Unmarshal([]byte(write.body), &fields); err != nil {
		panic(err)
	}
	write.ticket, write.amount = fields.Ticket, fields.Amount
	switch {
	case d.fault(0.3):
		status, write.applied = http.StatusServiceUnavailable, d.chance(0.6)
	case d.fault(0.1):
		status = http.StatusUnprocessableEntity
	default:
		status, write.applied = oneOf(d, http.StatusOK, http.StatusOK, http.StatusAccepted), true
	}
	if write.applied {
		n.shop[write.ticket] = ticket{Total: n.shop[write.ticket].Total, Paid: true}
	}
	n.history.add(write)
	return status
}

func response(status int, body ticket) *http.Response {
	return answer(status, fmt.Sprintf(`{"total":%d,"paid":%t}`, body.Total, body.Paid))
}

func answer(status int, text string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(text))}
}

// router is the model. It reads "TOOL TICKET AMOUNT", or a tool and its arguments in JSON.
type router struct{ *replica }

func (router) Capabilities() model.Capabilities { return model.Capabilities{Tools: true} }

func (r router) Generate(ctx context.Context, request model.Request) (model.Response, error) {
	return remote(ctx, r.replica, call{what: taskOf(ctx) + "model"}, func(dice) (model.Response, error) {
		words := strings.Fields(request.Messages[len(request.Messages)-1].Text)
		if last := len(words) - 1; len(request.Tools) > 0 && last > 0 && strings.HasPrefix(words[last], "{") {
			return model.Response{Calls: []model.Call{{Name: words[last-1], Args: []byte(words[last])}}}, nil
		}
		if len(request.Tools) == 0 || len(words) < 3 {
			return model.Response{Text: "Noted."}, nil
		}
		words = words[len(words)-3:]
		return model.Response{Calls: []model.Call{{Name: words[0], Args: fmt.Appendf(nil, `{"ticket":%q,"amount":%s}`, words[1], words[2])}}}, nil
	})
}
