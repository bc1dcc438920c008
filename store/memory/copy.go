package memory

import (
	"bytes"
	"slices"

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

func copyStatus(status state.Status) state.Status {
	status.Due = instant(status.Due)
	status.Votes = slices.Clone(status.Votes)
	for i := range status.Votes {
		status.Votes[i].Rules = slices.Clone(status.Votes[i].Rules)
	}
	status.Places = slices.Clone(status.Places)
	if status.DecidedBy != nil {
		status.DecidedBy = new(*status.DecidedBy)
	}
	status.Data = bytes.Clone(status.Data)
	status.Watch = bytes.Clone(status.Watch)
	status.AuditHash = bytes.Clone(status.AuditHash)
	return status
}

func copyEvent(event state.AuditEvent) state.AuditEvent {
	event.At = instant(event.At)
	event.Detail = bytes.Clone(event.Detail)
	event.Hash = bytes.Clone(event.Hash)
	return event
}

func copyJob(job state.Job) state.Job {
	job.Payload = bytes.Clone(job.Payload)
	return job
}
