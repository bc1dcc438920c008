package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	failTimeout = "timeout"
	failRefused = "refused"
)

// script stands in for every API, the models and the platforms' groups. Nothing reaches a network.
type script struct {
	catalog *catalog.Catalog
	mu      sync.Mutex
	// replies are searched from the end, so a later one overrides.
	replies []apiReply
	stepState
	// sending holds the cards that have a request on its way, and whether it has been noted: its repeats are one write.
	sending map[state.ConfirmationID]bool
}

// stepState is what is scripted for one step, and what happened in it.
type stepState struct {
	model       []modelReply
	explanation string
	reads       []string
	writes      []sentRequest
	told        []string
	modelSaw    string
	unexpected  []string
	// posted are hooks' messages, and asked are the cards that hooks have asked for.
	posted []core.Event
	asked  []string
}

type sentRequest struct {
	line    string
	headers http.Header
	body    string
}

func (r apiReply) target() (method string, target *url.URL, ok bool) {
	method, rest, _ := strings.Cut(strings.TrimSpace(r.Request), " ")
	target, err := url.Parse(strings.TrimSpace(rest))
	return strings.ToUpper(method), target, err == nil && strings.HasPrefix(target.Path, "/")
}

func (r apiReply) answers(method string, asked *url.URL) bool {
	ownMethod, own, _ := r.target()
	for key, values := range own.Query() {
		if !slices.Equal(asked.Query()[key], values) {
			return false
		}
	}
	return ownMethod == method && own.Path == asked.Path
}

// relative takes the base URL off an address, and with it any credential in the query.
func (s *script) relative(address string) *url.URL {
	base, credential := "", ""
	for _, api := range s.catalog.APIs {
		if strings.HasPrefix(address, api.BaseURL) && len(api.BaseURL) > len(base) {
			base, credential = api.BaseURL, ""
			if api.Auth.Type == catalog.AuthQuery {
				credential = api.Auth.Name
			}
		}
	}
	target, err := url.Parse(address[len(base):])
	if err != nil {
		return &url.URL{Opaque: address}
	}
	if query := target.Query(); query.Has(credential) {
		query.Del(credential)
		target.RawQuery = query.Encode()
	}
	return target
}

func (s *script) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		defer request.Body.Close()
		body, _ = io.ReadAll(request.Body) // It is in memory.
	}
	for _, api := range s.catalog.APIs {
		if api.Auth.TokenURL == request.URL.String() {
			return respond(request, apiReply{Body: &value{map[string]any{"access_token": "scripted-token", "token_type": "bearer"}}}), nil
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	target := s.relative(request.URL.String())
	line := request.Method + " " + target.String()
	if len(s.sending) == 0 {
		s.reads = append(s.reads, line)
	}
	for card, noted := range s.sending {
		if !noted {
			s.writes, s.sending[card] = append(s.writes, sentRequest{line, request.Header, string(body)}), true
		}
	}
	for _, reply := range slices.Backward(s.replies) {
		switch {
		case !reply.answers(request.Method, target):
		case reply.Fail == failTimeout:
			return nil, context.DeadlineExceeded
		case reply.Fail == failRefused:
			return nil, &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("connection refused")}
		default:
			return respond(request, reply), nil //nolint:bodyclose // It is returned, from within an iterator's loop.
		}
	}
	s.unexpected = append(s.unexpected, "no api reply is scripted for "+line)
	return respond(request, apiReply{Status: http.StatusNotFound}), nil
}

func respond(request *http.Request, reply apiReply) *http.Response {
	header := http.Header{"Content-Type": {"application/json"}}
	for name, text := range reply.Headers {
		header.Set(name, text)
	}
	return &http.Response{
		StatusCode: cmp.Or(int(reply.Status), http.StatusOK), Header: header, Request: request, ContentLength: -1,
		Body: io.NopCloser(strings.NewReader(jsonvalue.Text(reply.Body.get()))),
	}
}

// noteClaims tells writes from reads by when they leave, since a read can have any method.
func (s *script) noteClaims(change state.Change) {
	for _, c := range change.Confirmations {
		steps := c.Status.Steps
		if steps == nil {
			steps = []state.Step{{Phase: c.Status.Phase}}
		}
		if !slices.ContainsFunc(steps, func(step state.Step) bool { return step.Phase == state.Executing }) {
			delete(s.sending, c.ID)
		} else if change.Claims {
			s.sending[c.ID] = false
		}
	}
}

func (s *script) Capabilities() model.Capabilities { return model.Capabilities{Tools: true} }

func (s *script) Generate(_ context.Context, request model.Request) (model.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.modelSaw += request.System
	for _, message := range request.Messages {
		s.modelSaw += "\n" + message.Text
	}
	down := &model.Error{Kind: model.Unavailable, Detail: "scripted"}
	routing := len(request.Tools) > 0
	switch {
	case !routing && len(s.model) > 0:
		return model.Response{Text: s.model[0].Call}, nil // Recall over a large catalog finds what is about to be called.
	case !routing && s.explanation != "":
		return model.Response{Text: s.explanation}, nil
	case !routing:
		return model.Response{}, down
	case len(s.model) == 0:
		s.unexpected = append(s.unexpected, "the model was asked, but no reply is left under model")
		return model.Response{}, down
	}
	reply := s.model[0]
	if s.model = s.model[1:]; reply.Fail {
		return model.Response{}, down
	}
	response := model.Response{Text: reply.Text}
	if reply.Call != "" {
		response.Calls = []model.Call{{Name: reply.Call, Args: []byte(cmp.Or(jsonvalue.Text(reply.Args.get()), "{}"))}}
	}
	for _, name := range reply.Also {
		response.Calls = append(response.Calls, model.Call{Name: name, Args: []byte("{}")})
	}
	return response, nil
}

// listener is a store that notes what each commit lets leave and whom it would notify, and gives each sweep one card.
type listener struct {
	state.Store
	script *script
	keys   *keyring.Keyring
	// swept are the cards that the wait in hand has dealt with.
	swept map[state.ConfirmationID]bool
}

func (l *listener) Confirmations(ctx context.Context, filter state.Filter) ([]state.Confirmation, error) {
	found, err := l.Store.Confirmations(ctx, filter)
	if !filter.Due {
		return found, err
	}
	for _, due := range found {
		if !l.swept[due.ID] {
			l.swept[due.ID] = true
			return []state.Confirmation{due}, err
		}
	}
	return nil, err
}

func (l *listener) Commit(ctx context.Context, change state.Change) error {
	if err := l.Store.Commit(ctx, change); err != nil {
		return err
	}
	l.script.mu.Lock()
	defer l.script.mu.Unlock()
	l.script.noteClaims(change)
	for _, c := range change.Confirmations {
		if c.Requester.Platform == core.HookPlatform {
			l.script.asked = append(l.script.asked, string(c.ID))
		}
	}
	for _, job := range change.Jobs {
		var delivery state.Delivery
		if err := l.keys.OpenJSON(job.Payload, job.Queue, &delivery); err != nil {
			return err
		}
		var reply core.Result
		if json.Unmarshal(delivery.Result, &reply) == nil && reply.Event != nil {
			l.script.posted = append(l.script.posted, *reply.Event)
		}
		for _, notice := range delivery.Notices {
			l.script.told = append(l.script.told, mapped(notice.To, func(to state.Recipient) string { return to.Name })...)
		}
	}
	return nil
}

// directory is one platform's groups.
type directory struct {
	platform string
	groups   map[string]texts
}

func (d directory) GroupMembers(_ context.Context, group string) ([]string, bool, error) {
	key := func(kind string) string { return fmt.Sprintf("%s:%s:%s", d.platform, kind, group) }
	return slices.Concat(d.groups[key("group")], d.groups[key("role")]), true, nil
}

func (d directory) InGroup(ctx context.Context, query core.Membership) (bool, error) {
	users, _, err := d.GroupMembers(ctx, query.Group)
	return slices.Contains(users, query.User), err
}
