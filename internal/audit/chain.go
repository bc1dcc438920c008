// Package audit links a confirmation's events into a chain, and reads such chains.
// The hash never changes between releases, so a stored chain can always be verified.
package audit

import (
	"strconv"

	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/state"
)

// Hash covers an event and, through previous, every one before it. The first
// event has no previous. Stored chains depend on it, so it can never change.
func Hash(previous []byte, event state.AuditEvent) []byte {
	return digest.Sum(string(previous), string(event.Confirmation), strconv.Itoa(event.Seq),
		strconv.FormatInt(event.At.UnixMicro(), 10), event.Kind, event.Tool, event.Actor, string(event.Detail))
}
