package httpapi

import (
	"encoding/json"
	"time"

	"github.com/countersign-bot/countersign/adapters/internal/bounded"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// agentAnswer names each thing that an agent may see, so that a result's later fields stay hidden from it.
type agentAnswer struct {
	Status       core.Status        `json:"status"`
	Text         string             `json:"text,omitempty"`
	Data         json.RawMessage    `json:"data,omitempty"`
	Missing      []core.Field       `json:"missing,omitempty"`
	Selection    *core.Selection    `json:"selection,omitempty"`
	Confirmation *agentConfirmation `json:"confirmation,omitempty"`
	Error        *core.Failure      `json:"error,omitempty"`
}

// agentConfirmation has no request, and none of the fields and notices that may quote one.
type agentConfirmation struct {
	ID           string              `json:"id"`
	State        core.State          `json:"state"`
	Tool         string              `json:"tool"`
	Summary      string              `json:"summary"`
	Gate         bool                `json:"gate,omitempty"`
	Agent        string              `json:"agent"`
	ApprovedBy   []string            `json:"approved_by"`
	Approvers    []core.Person       `json:"approvers,omitempty"`
	Waiting      []string            `json:"waiting,omitempty"`
	Actions      []core.Action       `json:"actions"`
	DecidedBy    *core.Person        `json:"decided_by,omitempty"`
	Note         string              `json:"note,omitempty"`
	Reason       string              `json:"reason,omitempty"`
	Successor    string              `json:"successor,omitempty"`
	ExpiresAt    time.Time           `json:"expires_at"`
	SendAt       time.Time           `json:"send_at,omitzero"`
	Steps        []bounded.AgentStep `json:"steps,omitempty"`
	StepsLeftOut int                 `json:"steps_left_out,omitempty"`
	EndsAt       time.Time           `json:"ends_at,omitzero"`
	Alarm        string              `json:"alarm,omitempty"`
	Undone       bool                `json:"undone,omitempty"`
	// Data is set where no answer stands around the confirmation, since the agent has no other way to a write's result.
	Data json.RawMessage `json:"data,omitempty"`
}

func shownToAgent(result core.Result) agentAnswer {
	shown := agentAnswer{Status: result.Status, Text: result.Text, Data: bounded.Data(result.Data), Missing: result.Missing, Error: result.Error}
	if result.Selection != nil {
		shown.Selection = bounded.Menu(*result.Selection)
	}
	c := result.Confirmation
	if c == nil {
		return shown
	}
	steps, leftOut := bounded.Steps(c.Steps)
	shown.Confirmation = &agentConfirmation{
		ID: c.ID, State: c.State, Tool: c.Tool, Summary: c.Summary, Gate: c.Gate, Agent: c.Agent,
		ApprovedBy: c.ApprovedBy, Approvers: c.Approvers, Waiting: c.Waiting, Actions: c.Actions,
		DecidedBy: c.DecidedBy, Note: c.Note, Reason: c.Reason, Successor: c.Successor, ExpiresAt: c.ExpiresAt, SendAt: c.SendAt,
		Steps: steps, StepsLeftOut: leftOut, EndsAt: c.EndsAt, Alarm: c.Alarm, Undone: c.Undone,
	}
	stands := messages.Text(c.Note)
	if c.State == core.StatePending {
		stands = messages.WaitingFor(messages.And(messages.Texts(c.Waiting)...))
	}
	shown.Text = messages.Lines(messages.Text(c.Summary), stands, messages.Text(c.Alarm)).String()
	return shown
}
