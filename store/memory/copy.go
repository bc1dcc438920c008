package memory

import (
	"bytes"
	"encoding/json"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
)

// The store shares no memory with its callers, as a database would not.

func copyFact(fact state.Fact) state.Fact {
	fact.ReadAt, fact.ExpiresAt = instant(fact.ReadAt), instant(fact.ExpiresAt)
	fact.Data = bytes.Clone(fact.Data)
	return fact
}

func copyConfirmation(c state.Confirmation) state.Confirmation {
	c.CreatedAt, c.ExpiresAt = instant(c.CreatedAt), instant(c.ExpiresAt)
	c.Proposal = bytes.Clone(c.Proposal)
	c.Status = copyStatus(c.Status)
	return c
}

// copyStatus goes through JSON as Postgres does, so that a new field needs no line here.
func copyStatus(status state.Status) state.Status {
	copied := state.Status{Phase: status.Phase, Due: instant(status.Due)}
	_ = json.Unmarshal(jsonvalue.Encode(status), &copied) // It was just encoded.
	return copied
}

func copyEvent(event state.AuditEvent) state.AuditEvent {
	event.At = instant(event.At)
	event.Detail = bytes.Clone(event.Detail)
	event.Hash = bytes.Clone(event.Hash)
	return event
}
