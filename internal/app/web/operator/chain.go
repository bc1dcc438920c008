package operator

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/policy"
	"github.com/countersign-bot/countersign/internal/state"
)

// mostEvents bounds one timeline, with room for the longest plan and its undos.
// Past it, the latest event takes the place of the one before, unless that gave the confirmation its state.
const mostEvents = 8 * catalog.MaxRequests

// chain is one confirmation's events, in order.
type chain []event

type event struct {
	state.AuditEvent
	detail
	// Incidental means that the actor did not choose this: their action only led the bot to find the cause.
	Incidental bool
	// AfterGap means that events before it are left out.
	AfterGap bool
}

// detail is what the view reads of the engine's stored format.
type detail struct {
	Name, Agent, Channel   string
	Hook                   string
	Words, Summary, Note   string
	Predecessor, Successor string
	Fields                 []core.Detail
	Request                *core.Request
	Changes                []string
	SendAt                 time.Time `json:"send_at"`
	Arguments              map[string]json.RawMessage
	Automatic              bool
	Rules                  []rule
	RequesterToo           bool `json:"requester_too"`
	Steps                  []line
	Undo                   *line
	OnFailure              string `json:"on_failure"`
	Undoes                 string
	// Step counts from 0. StepTool is that step's, or its undo's. Positions are for an event of several steps.
	Step      *int
	StepTool  string `json:"tool"`
	Positions []int
	Attempts  []struct {
		Outcome    string
		Status, MS int
	}
}

type rule struct {
	Roles         []string
	People        []struct{ Name string }
	Quorum, Stage int
}

// Demand is as in "2 from finance".
func (r rule) Demand() string {
	var voters []string
	for _, person := range r.People {
		voters = append(voters, person.Name)
	}
	return policy.Rule{Quorum: r.Quorum, Stage: r.Stage, Approvers: append(voters, r.Roles...)}.Demand()
}

// ArgumentValues are the arguments as people read them.
func (d detail) ArgumentValues() values { return argumentValues(d.Arguments) }

// Who is empty for the bot's own doing.
func (e event) Who() string {
	parts := strings.SplitN(e.Actor, ":", 3)
	return cmp.Or(e.Name, parts[len(parts)-1])
}

// incidentalAfter tells what the bot did on finding something from an edit, a withdrawal or a press of Try again.
func (e event) incidentalAfter(previous event) bool {
	switch state.Phase(e.Kind) {
	case state.Superseded:
		return previous.Kind != "edited"
	case state.Cancelled:
		return (previous.Kind == "approved" || previous.Kind == "overridden") && previous.Actor == e.Actor
	default:
		return e.Automatic
	}
}

func (c chain) First() event { return c[0] }

// Gate holds for what was asked for with neither a request nor steps.
func (c chain) Gate() bool {
	return c[0].Kind == "requested" && c[0].Summary != "" && c[0].Request == nil && len(c[0].Steps) == 0
}

var laterPhases = []state.Phase{
	state.Scheduled, state.Executing, state.Accepted, state.Succeeded, state.Failed, state.Unknown,
	state.Rejected, state.Cancelled, state.Expired, state.Superseded,
}

// State is the last phase that the chain records.
func (c chain) State() string {
	for _, e := range slices.Backward(c) {
		if slices.Contains(laterPhases, state.Phase(e.Kind)) {
			return e.Kind
		}
	}
	return string(state.Pending)
}

// Approvers leaves out those whose approval was dropped.
func (c chain) Approvers() (approvals []event) {
	for _, e := range c {
		switch e.Kind {
		case "approved", "overridden":
			approvals = append(approvals, e)
		case "vote_dropped":
			approvals = slices.DeleteFunc(approvals, func(vote event) bool { return vote.Actor == e.Actor })
		}
	}
	return approvals
}

// uses takes in a plan's steps, and the undos that an approval covers.
func (c chain) uses(tool string) bool {
	return c[0].Tool == tool || slices.ContainsFunc(append([]line{c[0].line()}, c[0].Steps...), func(l line) bool {
		return l.Tool == tool || l.Undo != nil && l.Undo.Tool == tool
	})
}

func (c chain) with(e event) chain {
	if len(c) == 0 {
		return chain{e}
	}
	last := c[len(c)-1]
	if e.Incidental = e.incidentalAfter(last); len(c) >= mostEvents && !slices.Contains(laterPhases, state.Phase(last.Kind)) {
		c, e.AfterGap = c[:len(c)-1], true
	}
	return append(c, e)
}

func (v *view) chains(ctx context.Context, filter state.AuditFilter) iter.Seq2[chain, error] {
	return func(yield func(chain, error) bool) {
		var current chain
		c := v.Catalog()
		for stored, err := range v.Store.Audit(ctx, filter) {
			if err != nil {
				yield(nil, err)
				return
			}
			if len(current) > 0 && current[0].Confirmation != stored.Confirmation {
				if !yield(current, nil) {
					return
				}
				current = nil
			}
			e := event{AuditEvent: stored}
			// An earlier release kept these secrets in the trail.
			if json.Unmarshal(audit.WithoutPathSecrets(c, stored.Detail), &e.detail) != nil {
				e.Note = "This event cannot be read. Check the trail with bot audit verify."
			}
			if name, isHook := strings.CutPrefix(e.Actor, string(catalog.UserRef(catalog.HookPlatform, ""))); isHook {
				e.Name, e.Agent = "the hook "+name, ""
			}
			e.Name = cmp.Or(e.Name, c.PersonOf[catalog.Ref(e.Actor)])
			current = current.with(e)
		}
		if len(current) > 0 {
			yield(current, nil)
		}
	}
}

// chain is empty if there is none.
func (v *view) chain(ctx context.Context, id state.ConfirmationID) (chain, error) {
	for c, err := range v.chains(ctx, state.AuditFilter{Confirmation: id}) {
		return c, err
	}
	return nil, nil
}
