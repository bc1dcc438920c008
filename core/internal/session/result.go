package session

import (
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/state"
)

const resultTTL = time.Hour

// Result is the read whose list can be paged through or exported. It holds none of the list. It is a stored format.
type Result struct {
	Operation flow.Operation `json:"operation"`
	// ID starts with the session's, as a prompt's does.
	ID string `json:"id"`
	// ReadAt is now() for its request.
	ReadAt time.Time `json:"read_at"`
	// Shown counts the records that its person has seen.
	Shown int `json:"shown"`
}

// KeepResult replaces the session's result with a read of this turn.
func (s *Session) KeepResult(op flow.Operation, shown int, asked state.Party, ids *random.Source) {
	s.Party, s.Result = asked, &Result{Operation: op.Clone(), ID: s.newID(ids), ReadAt: s.now, Shown: shown}
}

// Knows reports whether an id is that of a task's prompt, or of the result.
func (s *Session) Knows(id string) bool {
	return s.Task(id) != nil || s.Result != nil && s.Result.ID == id
}
