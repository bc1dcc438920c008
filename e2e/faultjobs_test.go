//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// job is a plan or a grant of testdata/faults.yaml. The API knows its writes as "NAME/0" and so on, and their undos as "undo NAME/0".
type job struct {
	name, tool string
	steps      int
	period     time.Duration

	// card is as it was last read.
	card core.Confirmation
	// doubted are the requests that the bot wanted someone's word on, and unheard the undos among them that had raised no alarm.
	doubted, unheard []string
}

// sending is one request of a job.
type sending struct {
	id              string
	step            int
	state           core.State
	undo, unsettled bool
}

func (j *job) id(step int) string { return fmt.Sprint(j.name, "/", step) }

// requests are in the order in which they may leave: the writes, and then their undos, last first.
func (j *job) requests() []sending {
	steps := j.card.Steps
	if len(steps) == 0 {
		steps = []core.Step{{State: j.card.State, Unsettled: j.card.State == core.StateUnknown, Undo: j.card.Undo}}
	}
	var writes, undos []sending
	for i, step := range steps {
		writes = append(writes, sending{j.id(i), i, step.State, false, step.Unsettled})
		if step.Undo != nil {
			undos = slices.Insert(undos, 0, sending{"undo " + j.id(i), i, step.Undo.State, true, step.Undo.Unsettled})
		}
	}
	return append(writes, undos...)
}

func (j *job) states() string {
	var states []string
	for _, r := range j.requests() {
		states = append(states, string(r.state))
	}
	return strings.Join(states, " ")
}

func (j *job) over() bool {
	return (j.card.State == core.StateSucceeded || j.card.State == core.StateFailed) && j.card.EndsAt.IsZero() && j.card.Alarm == ""
}

// propose gives the call that approves the job. It reports false if there is no card.
func (s *storm) propose(ctx context.Context, replica int, j *job) (call, bool) {
	var args struct {
		IDs    []string `json:"ids"`
		Period string   `json:"period,omitempty"`
	}
	for i := range j.steps {
		args.IDs = append(args.IDs, j.id(i))
	}
	if j.period > 0 {
		args.Period = j.period.String()
	}
	encoded, _ := json.Marshal(args) // It is only text.
	asked, _ := s.insist(ctx, replica, "invoke", call{User: j.name, Session: "s", RequestID: "ask", Tool: j.tool, Args: encoded})
	if asked.Confirmation == nil {
		s.t.Errorf("job %s got no card: %s", j.name, asked.Text)
		return call{}, false
	}
	j.card = *asked.Confirmation
	return call{User: j.name, RequestID: "approve", Confirmation: j.card.ID}, true
}

// read asks each replica in turn.
func (s *storm) read(ctx context.Context, j *job) bool {
	return slices.ContainsFunc(s.bots, func(b *bot) bool {
		var card core.Confirmation
		if exchange(ctx, http.MethodGet, "http://"+b.address+"/v1/confirmations/"+j.card.ID, httpToken, nil, &card) != nil || card.ID == "" {
			return false
		}
		j.card = card
		return true
	})
}

// seeThrough is a requester who looks in the API for each request in doubt, and says what they find, until the job is over.
func (s *storm) seeThrough(ctx context.Context, j *job) {
	// A job that never ends is reported by its check.
	_ = eventually(ctx, 250*time.Millisecond, func() bool {
		if !s.read(ctx, j) {
			return false
		}
		for _, r := range j.requests() {
			// An undo that has not left is tried again by itself.
			if !r.unsettled || r.state != core.StateUnknown && r.state != core.StateFailed {
				continue
			}
			if j.doubted = append(j.doubted, r.id); r.undo && j.card.Alarm == "" {
				j.unheard = append(j.unheard, r.id)
			}
			outcome := map[bool]core.State{true: core.StateSucceeded, false: core.StateFailed}[s.api.count(r.id) > 0]
			s.insist(ctx, r.step, "settle", call{User: j.name, RequestID: r.id, Confirmation: j.card.ID, Outcome: outcome, Step: &r.step, Undo: &r.undo})
		}
		return j.over()
	})
}

// refused is a write that the API turns down.
func refused(id string) bool { return id == "throttled/1" || id == "rolling-back/2" }

// jobFault names the first promise that a job shows to be broken.
func (s *storm) jobFault(j *job) string {
	if !j.over() {
		return "it never ended"
	} else if len(j.unheard) > 0 {
		return "nobody was told of " + j.unheard[0]
	}
	last, broken := 0, false
	for _, r := range j.requests() {
		count, done := s.api.count(r.id), r.state == core.StateSucceeded || r.state == core.StateUndone
		wanted := !broken || j.tool == "open_or_continue"
		if r.undo {
			wanted = s.api.count(j.id(r.step)) == 1 && !refused(j.id(r.step)) && (broken || j.period > 0)
		}
		// A grant that was ever in doubt is undone even if it then turns out not to have happened.
		allowed := wanted || r.undo && j.period > 0 && slices.Contains(j.doubted, j.id(0))
		switch {
		case count > 1:
			return r.id + " arrived twice"
		case done != (count == 1 && !refused(r.id)):
			return "the outcome of " + r.id + " is not what the API saw"
		case count == 1 && !allowed:
			return r.id + " should not have been sent"
		case count == 0 && wanted && r.state != core.StateFailed:
			return r.id + " was lost"
		case count == 1 && s.api.position(r.id) < last:
			return r.id + " arrived out of order"
		}
		last, broken = max(last, s.api.position(r.id)), broken || !r.undo && !done
	}
	return ""
}

func (s *storm) verifyJobs(jobs []*job) {
	for _, j := range jobs {
		if fault := s.jobFault(j); fault != "" {
			s.t.Errorf("job %s (%s): %s; it is %s, with its requests %s", j.name, j.tool, fault, j.card.State, j.states())
		}
	}
}

// The storm's faults land where they may. Here each job is brought to one moment, and the fault then meets them all.
func TestFaultsMeetPlansAndTimersAtEachMoment(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"bot", "postgres"} {
		t.Run(victim, func(t *testing.T) {
			t.Parallel()
			moments := []struct {
				*job
				// The API holds its answer to held. reached and ended are the states at the fault and in the end.
				held, reached, ended string
			}{
				{&job{name: "waiting", tool: "lend", steps: 1, period: 8 * time.Second}, "", "succeeded waiting", "succeeded succeeded"},
				{&job{name: "throttled", tool: "open_or_continue", steps: 3}, "", "succeeded failed waiting", "succeeded failed succeeded"},
				{&job{name: "ending", tool: "lend", steps: 1, period: time.Second}, "undo ending/0", "", "succeeded succeeded"},
				{&job{name: "granting", tool: "lend", steps: 1, period: time.Second}, "granting/0", "", "succeeded succeeded"},
				{&job{name: "stopping", tool: "open_or_stop", steps: 3}, "stopping/1", "", "succeeded succeeded succeeded"},
				{&job{name: "continuing", tool: "open_or_continue", steps: 3}, "continuing/1", "", "succeeded succeeded succeeded"},
				{&job{name: "rolling-back", tool: "open_or_undo", steps: 3}, "undo rolling-back/1", "", "undone undone failed skipped succeeded succeeded"},
			}
			holds := map[string]bool{}
			for _, m := range moments {
				holds[m.held] = true
			}
			ctx, struck := patient(t), make(chan struct{})
			s := &storm{t: t, postgres: pgtest.Own(t), api: startStub(t, &stub{afterWrite: holdUntil(struck, holds)})}
			env := append(s.api.env(), "DATABASE_URL="+s.postgres.URL)
			first := startBot(t, faultsConfig, env)
			s.bots = []*bot{first}

			var people sync.WaitGroup
			var jobs []*job
			for _, m := range moments {
				approval, proposed := s.propose(ctx, 0, m.job)
				if jobs = append(jobs, m.job); !proposed {
					t.FailNow()
				}
				people.Go(func() { _, _ = first.post(ctx, "confirm", approval) }) // The fault may take its answer.
				check(t, eventually(ctx, 10*time.Millisecond, func() bool {
					// A machine that stalls may go past the moment, which must do no harm either.
					return s.api.count(m.held) > 0 || s.read(ctx, m.job) && (m.states() == m.reached || m.over())
				}))
			}
			if victim == "bot" {
				first.kill()
				s.bots = []*bot{startBot(t, faultsConfig, env)}
			} else {
				check(t, s.postgres.Restart(ctx))
			}
			close(struck)
			for _, j := range jobs {
				people.Go(func() { s.seeThrough(ctx, j) })
			}
			people.Wait()

			s.verifyJobs(jobs)
			s.verifyAudit()
			for _, m := range moments {
				if m.states() != m.ended {
					t.Errorf("%s ended as %q, want %q", m.name, m.states(), m.ended)
				}
				if victim == "bot" && m.held != "" && !slices.Contains(m.doubted, m.held) {
					t.Errorf("%s was never answered, and was not called unknown", m.held)
				}
			}
		})
	}
}

func holdUntil(struck <-chan struct{}, holds map[string]bool) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		id := r.PathValue("ticket")
		switch {
		case holds[id]:
			select {
			case <-struck:
			case <-r.Context().Done():
			}
		case refused(id) && strings.HasPrefix(id, "throttled"):
			w.Header().Set("Retry-After", "6")
			w.WriteHeader(http.StatusTooManyRequests)
		case refused(id):
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
		return refused(id)
	}
}
