package playground

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/catalog"
)

// act is one thing that a person did, and what the engine did about it. Who is empty for what the bot or a hook did.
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
	// form is the one that it opened.
	channel, form string
}

// label recalls an act, as in Picked and the option's words.
type label struct {
	Did   string `json:"did"`
	Words string `json:"words"`
}

func (r *room) begin(a *act) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if opener := r.lastAct(func(b *act) bool { return b.form != "" && b.form == a.control }); opener != nil {
		a.control = opener.control
	}
	r.acts = newest(append(r.acts, a), mostActs)
}

func (r *room) noteForm(id, form string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a := r.lastAct(func(a *act) bool { return a.ID == id }); a != nil {
		a.form = form
	}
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
	if r.lastOn(trace.Confirmation) != nil {
		prepared = nil
	}
	a.story = a.ID
	if earlier := r.continued(a, trace); earlier != nil {
		a.story = earlier.story
	}
	if at := r.cardAt(trace.Confirmation); at >= 0 && r.cards[at].State == core.StateAccepted && trace.Status == core.StatusCompleted {
		trace.Status = core.StatusExecuting // A 202 completes the call, and not the write.
	}
	a.turn = turnOf(trace, prepared)
	r.announce()
}

// starts are the calls that never answer a question.
var starts = []string{"invoke", "offer", "help"}

// continued finds an earlier act of the request that an act goes on with, if there is one.
func (r *room) continued(a *act, trace core.Trace) *act {
	replaced := r.lastAct(func(b *act) bool {
		if b.turn == nil || trace.Confirmation == "" {
			return false
		}
		at := r.cardAt(b.confirmation)
		return at >= 0 && r.cards[at].successor == trace.Confirmation
	})
	sameTask := r.lastAct(func(b *act) bool { return b.turn != nil && b.task != "" && b.task == trace.Task })
	if known := cmp.Or(r.lastOn(trace.Confirmation), r.lastOn(r.cardIn(a.control)), sameTask, replaced); known != nil {
		return known
	}
	// A menu of tools has no task yet, and an answer that cancels one, or will not do, names none.
	before := r.lastAct(func(b *act) bool { return b.turn != nil && b.Who == a.Who && b.channel == a.channel })
	asked := before != nil && (before.Status == core.StatusNeedsInput || before.Status == core.StatusNeedsSelection)
	if asked && (before.task == "" || trace.Task == "") && len(trace.Shortlist) == 0 && !slices.Contains(starts, trace.Call) {
		return before
	}
	return nil
}

// lastOn is the last act on a confirmation.
func (r *room) lastOn(confirmation string) *act {
	return r.lastAct(func(a *act) bool { return a.turn != nil && confirmation != "" && a.confirmation == confirmation })
}

// mostOwnCalls bounds the calls of a long plan, or of a status that is read again and again.
const mostOwnCalls = 50

// noteBackground adds what the bot did by itself: a plan's steps, a timed request or a status read.
func (r *room) noteBackground(trace core.Trace) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.announce()
	t, last := turnOf(trace, nil), r.lastOn(trace.Confirmation)
	// The press that set it going may have no turn yet.
	pressed := r.lastAct(func(a *act) bool { return a == last || r.cardIn(a.control) == trace.Confirmation })
	if last == nil || last != pressed || last.Who != "" || len(last.APIs) == 0 {
		r.addOwnAct(label{Did: "The bot went on"}, t)
		return
	}
	t.APIs, t.Millis = newest(slices.Concat(last.APIs, t.APIs), mostOwnCalls), last.Millis+t.Millis
	last.turn = t
}

func (r *room) addOwnAct(did label, t *turn) {
	id := newID()
	a := &act{ID: id, label: did, turn: t, story: id}
	if earlier := r.lastOn(t.confirmation); earlier != nil {
		a.story = earlier.story
	}
	r.acts = newest(append(r.acts, a), mostActs)
}

// traceOf gives a card the last act on its confirmation.
func (r *room) traceOf(m message) string {
	if a := cmp.Or(r.lastOn(m.Card), r.lastAct(func(a *act) bool { return a.turn != nil && a.ID == m.act })); a != nil {
		return a.ID
	}
	return ""
}

// story is one request: its acts in order, and how its last card stands now.
type story struct {
	Steps []act `json:"steps"`
	Card  *card `json:"card"`
}

// story tells of the request that an act is part of.
func (r *room) story(id string) story {
	r.mu.Lock()
	defer r.mu.Unlock()
	told := story{Steps: []act{}}
	chosen := r.lastAct(func(a *act) bool { return a.ID == id })
	for _, a := range r.acts {
		if chosen != nil && a.turn != nil && a.story == chosen.story {
			told.Steps, told.Card = append(told.Steps, *a), cmp.Or(r.latestOf(a.confirmation), told.Card)
		}
	}
	return told
}
