package approval

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

const maxQuotedBytes = 300

// Proposal is all that an approval is bound to. The hash is over its stored
// bytes, so no later change to this struct can void an open card. It is a stored format.
type Proposal struct {
	// Binding ties the proposal to its row: its id, session, requester and expiry.
	Binding   string           `json:"binding"`
	Context   jsonvalue.Object `json:"context,omitempty"`
	Operation flow.Operation   `json:"operation"`
	// Facts holds a digest of each lookup's value.
	Facts       map[string]string `json:"facts,omitempty"`
	Fingerprint string            `json:"fingerprint"`
	// Configured is when the replica that made the card loaded its configuration.
	Configured time.Time `json:"configured"`
	// Prepared is now() for the request and the card.
	Prepared time.Time `json:"prepared"`
	PreparedWrite
	Title    string `json:"title"`
	Editable bool   `json:"editable,omitempty"`
	// Masked means that the card hides something that an approver may reveal.
	Masked bool   `json:"masked,omitempty"`
	Origin Origin `json:"lineage,omitzero"`
}

// PreparedWrite is what is sent and what the card says of it. It must still be the same at the deciding vote.
type PreparedWrite struct {
	// Request is empty where there are Steps, and for a Gate.
	Request request.Prepared `json:"request"`
	// Shown is the request with its secrets masked, if it has any.
	Shown   *request.Prepared `json:"shown,omitempty"`
	Steps   []Step            `json:"steps,omitempty"`
	Plan    *Plan             `json:"plan,omitempty"`
	Gate    bool              `json:"gate,omitempty"`
	Blanks  expr.Blanks       `json:"blanks,omitempty"`
	Schemas Schemas           `json:"schemas,omitempty"`
	// Undo is what a press of Undo makes a card for.
	Undo *flow.Call `json:"undo,omitempty"`

	Destructive bool     `json:"destructive,omitempty"`
	Summary     string   `json:"summary"`
	Details     []Detail `json:"details,omitempty"`
	// Arguments are all that the tool was given, whether or not the request uses them.
	Arguments []Argument `json:"arguments,omitempty"`
	Rules     Rules      `json:"rules,omitempty"`
	// Overriders are the roles that may send without the votes of the tool's own rules.
	Overriders []string `json:"overriders,omitempty"`
	// StepOverriders are the same for the tools of its steps.
	StepOverriders map[string][]string `json:"step_overriders,omitempty"`
	// RequesterToo means that some request has no rule of its own, beside others that have.
	RequesterToo bool     `json:"requester_too,omitempty"`
	Schedule     Schedule `json:"schedule,omitzero"`
	// VotesOn is the one platform that takes its votes.
	VotesOn string `json:"votes_on"`
}

// Detail is one named value on a card.
type Detail struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Argument is one of a tool's, masked if it is secret.
type Argument struct {
	Name  string          `json:"name"`
	Title string          `json:"title"`
	Value json.RawMessage `json:"value"`
}

// Text is the value as a card shows it.
func (a Argument) Text() string {
	var text string
	if json.Unmarshal(a.Value, &text) != nil || text == "" {
		text = string(a.Value)
	}
	return visible.Text(text)
}

// ArgumentValues are the arguments by name. For a card of a release that stored none, they are the requester's, unless any is secret.
func (p Proposal) ArgumentValues() map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for _, argument := range p.Arguments {
		values[argument.Name] = argument.Value
	}
	if p.Arguments == nil && !p.Masked {
		for name, value := range p.Operation.Args {
			values[name] = jsonvalue.Encode(value)
		}
	}
	return values
}

// NeedsRequester reports whether the write needs its requester's own Approve.
func (w PreparedWrite) NeedsRequester() bool { return len(w.Rules) == 0 || w.RequesterToo }

// same decides whether an approval of w holds for other.
func (w PreparedWrite) same(other PreparedWrite) bool {
	return w.Summary == other.Summary && slices.Equal(w.Details, other.Details) && w.Step(0).same(other.Step(0)) &&
		w.sameSteps(other) && w.sameRules(other) && w.sameArguments(other) && w.Schedule.At.Equal(other.Schedule.At)
}

// sameArguments lets pass a card of a release that showed none.
func (w PreparedWrite) sameArguments(other PreparedWrite) bool {
	return w.Arguments == nil || reflect.DeepEqual(w.Arguments, other.Arguments)
}

func (w PreparedWrite) sameRules(other PreparedWrite) bool {
	return w.VotesOn == other.VotesOn && w.RequesterToo == other.RequesterToo && slices.EqualFunc(w.Rules, other.Rules, Rule.Same)
}

// Changes words what differs in a later write, without any secret. It decides nothing.
func (w PreparedWrite) Changes(later PreparedWrite) []messages.Message {
	var changes differences
	if w.Plan != nil {
		changes.ofCard(Step{Summary: w.Summary, Details: w.Details}, Step{Summary: later.Summary, Details: later.Details})
	}
	changes = append(changes, w.stepChanges(later)...)
	for i, argument := range later.Arguments[:min(len(w.Arguments), len(later.Arguments))] {
		if len(changes) == 0 { // Otherwise it is the same change again.
			changes.compare(messages.Text(argument.Title), w.Arguments[i].Text(), argument.Text())
		}
	}
	if !w.Schedule.At.Equal(later.Schedule.At) {
		changes = append(changes, messages.Changed(messages.PartTime))
	}
	if !w.sameRules(later) {
		changes = append(changes, messages.RulesChanged)
	}
	return changes
}

type differences []messages.Message

func (d *differences) compare(what messages.Message, was, is string) {
	if was != is {
		*d = append(*d, Change(what, was, is))
	}
}

func (d *differences) ofCard(was, is Step) {
	d.compare(messages.PartSummary, was.Summary, is.Summary)
	for i, detail := range is.Details[:min(len(was.Details), len(is.Details))] {
		d.compare(messages.Text(detail.Name), was.Details[i].Value, detail.Value)
	}
}

// changes words how a step of w differs from its like in a later write.
func (s Step) changes(other Step, w, later PreparedWrite) []messages.Message {
	var changes differences
	changes.ofCard(s, other)
	ofCard, was, is := len(changes), w.labelled(s.visible()), later.labelled(other.visible())
	changes.compare(messages.PartAddress, was.URL, is.URL)
	names := slices.AppendSeq(slices.Collect(maps.Keys(was.Headers)), maps.Keys(is.Headers))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		changes.compare(messages.Text(name), was.Headers[name], is.Headers[name])
	}
	changes.compare(messages.PartBody, was.Body, is.Body)
	if len(changes) == ofCard && !s.Request.Equal(other.Request) {
		changes = append(changes, messages.MaskedValueChanged)
	}
	return changes
}

// Change words one difference, and quotes both sides where that helps.
func Change(what messages.Message, was, is string) messages.Message {
	if len(was) > maxQuotedBytes || len(is) > maxQuotedBytes || OneLine(was) == OneLine(is) {
		return messages.Changed(what)
	}
	quoted := func(value string) messages.Message {
		if value == "" {
			return messages.Nothing
		}
		return messages.Quoted(OneLine(value))
	}
	return messages.ChangedFromTo(what, quoted(was), quoted(is))
}

// OneLine keeps a value from posing as another line of the card.
func OneLine(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(visible.Text(text)), "\n", " ⏎ ")
}
