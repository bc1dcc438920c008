package core

import (
	"time"

	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/state"
)

// The kinds of audit event, besides the phases, each of which is also a kind.
const (
	eventRequested   = "requested"
	eventApproved    = "approved"
	eventVoteDropped = "vote_dropped"
	eventEdited      = "edited"
	eventRevealed    = "revealed"
	eventReplaced    = "replaced"
	eventLateAnswer  = "late_answer"
)

// auditDetail is what an event records, with secrets masked. It is a stored format.
type auditDetail struct {
	Name        string               `json:"name,omitempty"`
	Agent       string               `json:"agent,omitempty"`
	Channel     string               `json:"channel,omitempty"`
	Words       string               `json:"words,omitempty"`
	Summary     string               `json:"summary,omitempty"`
	Fields      []Detail             `json:"fields,omitempty"`
	Request     *request.Prepared    `json:"request,omitempty"`
	Rules       []requirement        `json:"rules,omitempty"`
	Hash        string               `json:"hash,omitempty"`
	ExpiresAt   time.Time            `json:"expires_at,omitzero"`
	Predecessor state.ConfirmationID `json:"predecessor,omitempty"`
	Successor   state.ConfirmationID `json:"successor,omitempty"`
	Changes     []string             `json:"changes,omitempty"`
	Attempts    []request.Attempt    `json:"attempts,omitempty"`
	Note        string               `json:"note,omitempty"`
}

// record appends to the card's chain, in the commit that changes the card.
func (t *turn) record(c *card, kind string, actor *state.Party, detail auditDetail) {
	event := state.AuditEvent{Confirmation: c.ID, Seq: c.Status.AuditSeq + 1, At: t.clock(), Kind: kind, Tool: c.Tool}
	if actor != nil {
		event.Actor, detail.Name, detail.Agent = actor.Identity(), actor.Name, actor.Agent
	}
	event.Detail = encode(detail)
	event.Hash = audit.Hash(c.Status.AuditHash, event)
	c.Status.AuditSeq, c.Status.AuditHash = event.Seq, event.Hash
	t.change.Audit = append(t.change.Audit, event)
	t.touch(c)
}
