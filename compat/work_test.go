package compat

import (
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// work is what a release stored that had yet to be decided, sent or posted.
type work struct {
	// Grant has a timed undo that waits. Staged has the vote of its first stage. Asked is a hook's card.
	Plan, Grant, Scheduled, Staged, Gate, Asked *core.Confirmation
	Event                                       core.Event
	// Publication is what that release would have posted first.
	Publication string
	AuditEvents int
}

func (w work) cards() []*core.Confirmation {
	return []*core.Confirmation{w.Plan, w.Grant, w.Scheduled, w.Staged, w.Gate, w.Asked}
}

// asStored leaves out the indentation of a recording, and the actions, which change as a timer comes due.
var asStored = cmp.Options{
	cmpopts.IgnoreFields(core.Confirmation{}, "Actions"),
	cmp.Transformer("compact", func(value json.RawMessage) string {
		compact, _ := json.Marshal(value)
		return string(compact)
	}),
}

// directory is the API and the subscription's receiver, with no network.
type directory struct {
	mu            sync.Mutex
	writes, posts []string
}

func (d *directory) RoundTrip(request *http.Request) (*http.Response, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if id := request.Header.Get("webhook-id"); id != "" {
		body, _ := io.ReadAll(request.Body)
		d.posts = append(d.posts, id+" "+string(body))
	} else {
		d.writes = append(d.writes, request.Method+" "+request.URL.Path)
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Request: request, Body: io.NopCloser(strings.NewReader(`{"id":7}`))}, nil
}

// wantWrites compares those since its last call, in any order.
func (d *directory) wantWrites(t *testing.T, want ...string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	if slices.Sort(d.writes); !slices.Equal(d.writes, want) {
		t.Errorf("sent %q, want %q", d.writes, want)
	}
	d.writes = nil
}

func TestReleasedWorkGoesOn(t *testing.T) {
	t.Parallel()
	folders, _ := filepath.Glob("testdata/*/work")
	if len(folders) == 0 {
		t.Fatal("no recorded work was found")
	}
	for _, folder := range folders {
		t.Run(folder, func(t *testing.T) {
			ctx, url, api := t.Context(), restore(t, folder), &directory{}
			// These two are kept for 30 days, which no key lengthens.
			pgtest.Exec(t, url, `UPDATE hook_events SET keep_until = now() + interval '1 day'; UPDATE publications SET stored_at = now()`)
			engine := openEngine(t, folder, url, api)
			var then work
			check(t, json.Unmarshal([]byte(read(t, filepath.Join(folder, "recording.json"))), &then))
			waits, completes, fails := expecting(t, core.StatusNeedsConfirmation), expecting(t, core.StatusCompleted), expecting(t, core.StatusFailed)
			approve := func(name string, card *core.Confirmation) (core.Result, error) {
				return engine.Confirm(ctx, core.ConfirmRequest{Caller: user(name), Confirmation: card.ID})
			}

			if events := verifiedEvents(t, engine); events != then.AuditEvents {
				t.Errorf("%d audit events, and %d were stored", events, then.AuditEvents)
			}
			for _, card := range then.cards() {
				if diff := cmp.Diff(card, current(t, engine, card), cmpopts.EquateApproxTime(0), cmpopts.EquateEmpty(), asStored); diff != "" {
					t.Errorf("a card reads differently (-then +now):\n%s", diff)
				}
			}

			for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
				check(t, engine.Sweep(ctx))
				undo, scheduled := current(t, engine, then.Grant).Undo, current(t, engine, then.Scheduled)
				if undo.State == core.StateSucceeded && scheduled.State == core.StateSucceeded {
					break
				} else if time.Now().After(deadline) {
					t.Fatalf("the undo is %s, and the scheduled write %s: %s", undo.State, scheduled.State, scheduled.Note)
				}
			}
			api.wantWrites(t, "DELETE /admins/kim", "POST /accounts/lee/close")
			if len(api.posts) == 0 || api.posts[0] != then.Publication {
				t.Errorf("posted %q, want %q first", api.posts, then.Publication)
			}

			completes(approve("dana", then.Plan))
			api.wantWrites(t, "POST /accounts/ada", "PUT /teams/payments/members/7", "PUT /teams/support/members/7")

			for _, card := range []*core.Confirmation{then.Staged, then.Gate, then.Asked} {
				fails(approve("dana", card))
			}
			completes(approve("lea", then.Gate))
			api.wantWrites(t)
			completes(approve("sec", then.Staged))
			completes(approve("sec", then.Asked))
			api.wantWrites(t, "POST /accounts/eve/lock", "PUT /owners/max")

			events, err := engine.Events(ctx, user("dana"))
			if check(t, err); !slices.ContainsFunc(events, func(e core.Event) bool { return cmp.Equal(e, then.Event) }) {
				t.Errorf("the events are %+v, and one was %+v", events, then.Event)
			}
			completes(approve("dana", waits(engine.Offer(ctx, core.OfferRequest{Caller: user("dana"), Offer: then.Event.Offers[0].ID})).Confirmation))
			api.wantWrites(t, "POST /accounts/joe/lock")
			verifiedEvents(t, engine)
		})
	}
}

func TestRecordWorkOfThisRelease(t *testing.T) {
	ctx, folder, url, api := t.Context(), recordIn(t, "work"), pgtest.URL(t), &directory{}
	engine := openEngine(t, folder, url, api)
	waits, completes := expecting(t, core.StatusNeedsConfirmation), expecting(t, core.StatusCompleted)
	ask := func(caller core.Caller, tool string, args map[string]any) *core.Confirmation {
		return waits(engine.Invoke(ctx, core.InvokeRequest{Caller: caller, Tool: tool, Args: args})).Confirmation
	}
	approve := func(name string, card *core.Confirmation) (core.Result, error) {
		return engine.Confirm(ctx, core.ConfirmRequest{Caller: user(name), Confirmation: card.ID})
	}
	dana := user("dana")

	var now work
	completes(engine.Event(ctx, core.EventRequest{Hook: "suspicious", Body: []byte(`{"login":"joe"}`)}))
	events, err := engine.Events(ctx, dana)
	check(t, err)
	now.Event = events[0]
	completes(engine.Event(ctx, core.EventRequest{Hook: "leaked", Body: []byte(`{"login":"eve"}`)}))
	inbox, err := engine.Inbox(ctx, user("sec"))
	check(t, err)
	now.Asked = &inbox.Waiting[0]
	now.Plan = ask(dana, "onboard", map[string]any{"login": "ada", "teams": []any{"support", "payments"}})
	now.Gate = ask(core.Caller{Platform: core.AgentPlatform, User: "pipeline", Channel: "run"}, "release", map[string]any{"version": "1.2.3"})
	now.Staged = waits(approve("lea", ask(dana, "make_owner", map[string]any{"login": "max"}))).Confirmation
	now.Grant = completes(approve("dana", ask(dana, "grant_admin", map[string]any{"login": "kim"}))).Confirmation
	soon := time.Now().Add(5 * time.Second).Format(time.RFC3339)
	now.Scheduled = expecting(t, core.StatusScheduled)(approve("dana", ask(dana, "close_account", map[string]any{"login": "lee", "at": soon}))).Confirmation
	for _, card := range now.cards() {
		*card = *current(t, engine, card)
	}
	now.AuditEvents = verifiedEvents(t, engine)
	dump(t, url, folder)
	if api.wantWrites(t, "PUT /admins/kim"); len(api.posts) > 0 {
		t.Fatal("no publication waits in the dump")
	}

	check(t, engine.Sweep(ctx))
	now.Publication = api.posts[0]
	keep(t, folder, now)
}
