package playground

import (
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/visible"
)

// mostTraceText bounds each prompt, reply and body that a trace keeps, in characters.
const mostTraceText = 20000

// act is one thing that a person did, and what the engine did about it.
type act struct {
	ID  string `json:"id"`
	Who string `json:"who"`
	label
	*turn

	// story is shared by the acts of one request, from its first words to its last approval.
	story string
	// started is zero while it waits in the queue.
	started time.Time
	// control is the button that was pressed. On a card it holds the confirmation's id.
	control string
}

// label recalls an act, as in Picked and the option's words.
type label struct {
	Did   string `json:"did"`
	Words string `json:"words"`
}

// turn is a [core.Trace] as the page shows it. It never changes.
type turn struct {
	Status    core.Status      `json:"status"`
	Code      core.Code        `json:"code"`
	Millis    float64          `json:"ms"`
	Shortlist []core.Candidate `json:"shortlist"`
	Models    []modelCall      `json:"models"`
	APIs      []apiCall        `json:"apis"`
	Prepared  []core.Request   `json:"prepared"`
	// Unlisted counts the prepared requests that are not kept.
	Unlisted int         `json:"unlisted"`
	Usage    model.Usage `json:"usage"`

	confirmation string
}

type modelCall struct {
	Purpose string      `json:"purpose"`
	Saw     string      `json:"saw"`
	Offered string      `json:"offered"`
	Answer  string      `json:"answer"`
	Failed  bool        `json:"failed"`
	Millis  float64     `json:"ms"`
	Usage   model.Usage `json:"usage"`
}

type apiCall struct {
	Purpose string       `json:"purpose"`
	Tool    string       `json:"tool"`
	Request core.Request `json:"request"`
	Outcome string       `json:"outcome"`
	Status  int          `json:"status"`
	Millis  float64      `json:"ms"`
}

func (r *room) begin(a *act) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.acts = newest(append(r.acts, a), mostActs)
}

// start keeps the acts in the order in which the engine takes them.
func (r *room) start(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := slices.IndexFunc(r.acts, func(a *act) bool { return a.ID == id }); at >= 0 {
		a := r.acts[at]
		a.started, r.acts = time.Now(), append(slices.Delete(r.acts, at, at+1), a)
	}
}

func (r *room) lastAct(fits func(*act) bool) *act {
	for _, a := range slices.Backward(r.acts) {
		if fits(a) {
			return a
		}
	}
	return nil
}

func (r *room) latestAct(who string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a := r.lastAct(func(a *act) bool { return a.Who == who && !a.started.IsZero() }); a != nil {
		return a.ID
	}
	return ""
}

// looks are the calls that the hub makes on the way to the one that an act is for.
var looks = []string{"check_form", "edit_form", "start_form", "prompt", "inbox", "tools", "reveal"}

// noteTrace gives a trace to the last of its caller's acts that started before it.
func (r *room) noteTrace(trace core.Trace, prepared []core.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	who := string(catalog.UserRef(trace.Caller.Platform, trace.Caller.User))
	a := r.lastAct(func(a *act) bool {
		return a.Who == who && a.turn == nil && !a.started.IsZero() && !a.started.After(trace.Started)
	})
	if a == nil || slices.Contains(looks, trace.Call) {
		return
	}
	a.story = a.ID
	sameCard := r.lastAct(func(b *act) bool {
		return b.turn != nil && b.confirmation != "" && (b.confirmation == trace.Confirmation || strings.Contains(a.control, b.confirmation))
	})
	before := r.lastAct(func(b *act) bool { return b.turn != nil && b.Who == a.Who })
	switch {
	case sameCard != nil:
		a.story = sameCard.story
		if sameCard.confirmation == trace.Confirmation {
			prepared = nil
		}
	case before != nil && (before.Status == core.StatusNeedsInput || before.Status == core.StatusNeedsSelection):
		a.story = before.story
	}
	a.turn = turnOf(trace, prepared)
	r.announce()
}

// traceOf gives a card the last act on its confirmation, whose id the card's buttons hold.
func (r *room) traceOf(m message) string {
	a := r.lastAct(func(a *act) bool {
		return a.turn != nil && (a.ID == m.act || a.confirmation != "" && strings.Contains(m.cardControl, a.confirmation))
	})
	if a == nil {
		return ""
	}
	return a.ID
}

// story lists, in order, the acts of the request that an act is part of.
func (r *room) story(id string) []act {
	r.mu.Lock()
	defer r.mu.Unlock()
	acts := []act{}
	chosen := r.lastAct(func(a *act) bool { return a.ID == id })
	for _, a := range r.acts {
		if chosen != nil && a.turn != nil && a.story == chosen.story {
			acts = append(acts, *a)
		}
	}
	return acts
}

// mostPrepared bounds what a trace keeps of a plan. Its card has all of it.
const mostPrepared = 20

func requestsOf(card *core.Confirmation) (requests []core.Request) {
	if len(card.Steps) == 0 && !card.Gate {
		return []core.Request{card.Request}
	}
	for _, step := range card.Steps {
		requests = append(requests, step.Request)
	}
	return requests
}

func turnOf(trace core.Trace, prepared []core.Request) *turn {
	t := &turn{
		Status: trace.Status, Code: trace.Code, Millis: millis(trace.Duration), Shortlist: trace.Shortlist,
		Usage: trace.Usage, confirmation: trace.Confirmation,
	}
	for _, request := range prepared[:min(len(prepared), mostPrepared)] {
		t.Prepared = append(t.Prepared, keptRequest(request))
	}
	t.Unlisted = len(prepared) - len(t.Prepared)
	for _, call := range trace.ModelCalls {
		t.Models = append(t.Models, modelCallOf(call))
	}
	for _, call := range trace.APICalls {
		t.APIs = append(t.APIs, apiCall{call.Purpose, call.Tool, keptRequest(call.Request), call.Outcome, call.HTTPStatus, millis(call.Duration)})
	}
	return t
}

func modelCallOf(call core.ModelCall) modelCall {
	saw, answer := []string{"[system]\n" + call.Request.System}, []string{call.Response.Text}
	var offered []string
	for _, message := range call.Request.Messages {
		saw = append(saw, "["+string(message.Role)+"]\n"+message.Text)
	}
	for _, tool := range call.Request.Tools {
		offered = append(offered, tool.Name+": "+tool.Description+"\n"+string(tool.Input))
	}
	for _, proposed := range call.Response.Calls {
		answer = append(answer, proposed.Name+" "+string(proposed.Args))
	}
	if call.Err != nil {
		answer = append(answer, call.Err.Error())
	}
	join := func(parts []string) string { return kept(strings.TrimSpace(strings.Join(parts, "\n\n"))) }
	return modelCall{call.Purpose, join(saw), join(offered), join(answer), call.Err != nil, millis(call.Duration), call.Response.Usage}
}

func keptRequest(request core.Request) core.Request {
	headers := map[string]string{}
	for name, value := range request.Headers {
		headers[name] = kept(value)
	}
	return core.Request{Method: request.Method, URL: kept(request.URL), Headers: headers, Body: kept(request.Body)}
}

func kept(text string) string { return visible.Text(visible.Cut(text, mostTraceText)) }

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
