package approval

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// ErrAltered means that a row is not what was stored.
var ErrAltered = errors.New("a stored confirmation does not match its hash")

func (r Record) binding() string {
	return fmt.Sprintf("%s %s %s %s %d", r.ID, r.Session, r.Requester.Identity(), r.Requester.Agent, r.ExpiresAt.UnixMicro())
}

// fix binds the proposal to its row, and hashes it.
func (r *Record) fix() {
	r.Binding = r.binding()
	encoded := jsonvalue.Encode(r.Proposal)
	sum := sha256.Sum256(encoded)
	r.Hash, r.encoded = hex.EncodeToString(sum[:]), append(sum[:], encoded...)
}

// Opener remembers the last proposal that it has read. Reading a long plan's takes longer than one of its
// steps, so a Withdraw that read it at each try would lose every race. The zero value is ready.
type Opener struct {
	id       state.ConfirmationID
	sealed   []byte
	hash     string
	proposal Proposal
}

// Open reads a row. With an error, the record has no proposal and is good only for its timers.
func (o *Opener) Open(row state.Confirmation, keys *keyring.Keyring, people People) (Record, error) {
	r := Record{
		ID: row.ID, Session: row.Session, Tool: row.Tool, Requester: row.Requester,
		CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, People: people, status: row.Status,
	}
	stored := row.Status.Steps
	if stored == nil {
		stored = []state.Step{onlyStep(row.Status)}
	}
	for _, s := range stored {
		opened := stepState{Step: s}
		if len(s.Watch) > 0 && keys.OpenJSON(s.Watch, string(r.ID), &opened.check) != nil {
			opened.check = nil
		}
		opened.Repeats = 0
		r.steps = append(r.steps, slices.Repeat([]stepState{opened}, 1+min(max(s.Repeats, 0), 2*catalog.MaxRequests))...)
	}
	if row.Status.Timers == nil && !row.Status.Due.IsZero() {
		r.status.Timers = []state.Timer{onlyTimer(row.Status)}
	}
	if sealed := row.Status.Learned; len(sealed) > 0 {
		if err := keys.OpenJSON(sealed, learnedOwner(r.ID), &r.learned); err != nil {
			return r, err
		}
	}
	if err := o.read(row, keys); err != nil {
		return r, err
	}
	// Steps that were lost from the row must not be sent as if they were new.
	if p := o.proposal; p.Binding != r.binding() || p.Operation.Tool != r.Tool ||
		max(len(p.Steps), 1) != len(r.steps) || (len(p.Steps) > 0) != (r.status.Steps != nil) {
		return r, ErrAltered
	}
	r.Proposal, r.Hash = o.proposal, o.hash
	return r, nil
}

func learnedOwner(id state.ConfirmationID) string { return "learned " + string(id) }

func (o *Opener) read(row state.Confirmation, keys *keyring.Keyring) error {
	if o.proposal.Plan != nil && o.id == row.ID && bytes.Equal(o.sealed, row.Proposal) {
		return nil
	}
	opened, err := keys.Open(row.Proposal, string(row.ID))
	if err != nil {
		return err
	}
	if len(opened) < sha256.Size {
		return ErrAltered
	}
	hash, encoded := opened[:sha256.Size], opened[sha256.Size:]
	sum := sha256.Sum256(encoded)
	var proposal Proposal
	if !bytes.Equal(hash, sum[:]) || jsonvalue.Unmarshal(encoded, &proposal) != nil {
		return ErrAltered
	}
	*o = Opener{row.ID, row.Proposal, hex.EncodeToString(hash), proposal}
	return nil
}

// onlyStep reads the row of a single request, which keeps its step in the status itself.
func onlyStep(status state.Status) state.Step {
	// Schema 0002 did not note that an accepted write which a person marked as not done is in doubt.
	marked := status.Phase == state.Failed && status.DecidedBy != nil
	s := state.Step{Phase: status.Phase, WasUnknown: status.WasUnknown || marked, Watch: status.Watch}
	if status.Phase.Unsent() || status.Phase.EndedUnsent() {
		s.Phase = state.Waiting
	}
	return s
}

// onlyTimer reads a row that has a due time but no timers: its phase says what is due.
func onlyTimer(status state.Status) state.Timer {
	switch status.Phase {
	case state.Pending:
		return state.Timer{Kind: Expiry, At: status.Due}
	case state.Scheduled:
		return state.Timer{Kind: SendTime, At: status.Due}
	case state.Executing:
		return state.Timer{Kind: SendDeadline, At: status.Due}
	}
	return state.Timer{Kind: NextStatusRead, At: status.Due}
}

// Row is the inverse of [Opener.Open], apart from the version and the end of the audit chain, which are the caller's.
func (r Record) Row(keys *keyring.Keyring) state.Confirmation {
	row := state.Confirmation{
		ID: r.ID, Session: r.Session, Tool: r.Tool, Requester: r.Requester, CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, Status: r.status,
	}
	if r.encoded != nil {
		row.Proposal = keys.Seal(r.encoded, string(r.ID))
	}
	next, _ := r.NextTimer()
	row.Status.Due, row.Status.Steps = next.At, nil
	for _, s := range r.steps {
		if s.check != nil {
			s.Watch = keys.SealJSON(s.check, string(r.ID))
		}
		if last := len(row.Status.Steps) - 1; last >= 0 && repeats(row.Status.Steps[last], s.Step) {
			row.Status.Steps[last].Repeats++
		} else {
			row.Status.Steps = append(row.Status.Steps, s.Step)
		}
	}
	if row.Status.Learned == nil && r.learned != nil {
		row.Status.Learned = keys.SealJSON(r.learned, learnedOwner(r.ID))
	}
	if only := row.Status.Steps; len(r.Steps) == 0 && r.status.Steps == nil {
		row.Status.WasUnknown, row.Status.Watch, row.Status.Steps = only[0].WasUnknown, only[0].Watch, nil
	}
	return row
}

func repeats(a, b state.Step) bool {
	plain := func(s state.Step) bool { return s.Watch == nil && s.Undo == nil && s.Said.IsZero() }
	return a.Phase == b.Phase && a.WasUnknown == b.WasUnknown && plain(a) && plain(b)
}
