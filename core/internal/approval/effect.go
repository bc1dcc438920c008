package approval

import (
	"encoding/json"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Effect is something that must be done along with a change. They fall into four groups.
type Effect interface{ effect() }

// Questions come with no change. Their answers return as the next event.
type (
	// CheckVoters asks for the rights that the earlier voters have now, for [Voted.Earlier].
	CheckVoters struct{ Voters []state.Party }
	// Recheck asks for the write to be prepared again from fresh facts, for [Rechecked], [SendTimeCame] or [Voided].
	Recheck struct{}
	// ProposeSuccessor asks for a new card from the fresh facts, for [Voided].
	ProposeSuccessor struct{ Origin Origin }
)

// These are for the person who pressed.
type (
	// Remark comes before their answer.
	Remark struct{ Message messages.Message }
	// Unchanged tells them, in private, why nothing was recorded.
	Unchanged struct {
		Message messages.Message
		// AskAgain means that a second press, with [Voted.Sure], would count.
		AskAgain bool
	}
)

// These belong in one commit.
type (
	// Save stores the record, on condition that nobody else has changed it.
	Save struct{ Redraw bool }
	// Consume makes the commit fail once the record has expired, or the store has been restored.
	Consume struct{}
	// HoldGrant makes the record the one to send a timed undo, on condition that no other has become that.
	HoldGrant state.Grant
	// Audit appends to the record's chain.
	Audit struct {
		Kind   string
		Actor  *state.Party
		Detail AuditDetail
	}
	// TellApprovers notifies those who can vote under the rules, since a card that changes notifies nobody.
	TellApprovers struct {
		Rules []Rule
		// Except are rules whose people know already.
		Except []Rule
		Says   messages.Message
		// Again marks a reminder.
		Again bool
		// Urgent asks for no vote. It is also for those who have voted, whatever the rule's `notify`.
		Urgent bool
	}
	// TellRequester notifies the requester, unless the change is their own doing.
	TellRequester struct {
		Says messages.Message
		// Urgent is something that must be settled. It is said in all the card's conversations, whoever caused it.
		Urgent bool
	}
	// TellWithoutCard says something in all the conversations of a record whose card cannot be drawn.
	TellWithoutCard struct{ Says messages.Message }
	// DropFacts forgets the requester's lookups, which a write may have made untrue.
	DropFacts struct{}
	// Tell applies an event to another record, if that is still stored.
	Tell struct {
		ID    state.ConfirmationID
		Event Event
	}
)

// These may only happen once that commit has succeeded.
type (
	// Send lets a request leave. The answer returns as [Answered].
	Send struct {
		Step, Try int
		// Shown is Request with its secrets masked.
		Request, Shown request.Prepared
		// Values are empty for a write that has just been rechecked.
		Values flow.Kept
	}
	// ReadStatus asks the API how a request ended. The answer returns as [StatusRead].
	ReadStatus struct {
		Step int
		// Following means the tool's `follow` read, and otherwise it is its `settle` read.
		Following bool
	}
)

func (CheckVoters) effect()      {}
func (Recheck) effect()          {}
func (ProposeSuccessor) effect() {}
func (Remark) effect()           {}
func (Unchanged) effect()        {}
func (Save) effect()             {}
func (Consume) effect()          {}
func (HoldGrant) effect()        {}
func (Audit) effect()            {}
func (TellApprovers) effect()    {}
func (TellRequester) effect()    {}
func (TellWithoutCard) effect()  {}
func (DropFacts) effect()        {}
func (Tell) effect()             {}
func (Send) effect()             {}
func (ReadStatus) effect()       {}

// Find returns the first effect of a type.
func Find[E Effect](effects []Effect) (found E, ok bool) {
	for _, effect := range effects {
		if found, ok = effect.(E); ok {
			break
		}
	}
	return found, ok
}

// The kinds of audit event, besides the phases, each of which is also a kind. They are a stored format.
const (
	auditRequested   = "requested"
	auditApproved    = "approved"
	auditOverridden  = "overridden"
	auditEscalated   = "escalated"
	auditVoteDropped = "vote_dropped"
	auditEdited      = "edited"
	auditRevealed    = "revealed"
	auditReplaced    = "replaced"
	auditLateAnswer  = "late_answer"
	auditWithdrawn   = "withdrawn"
	auditEndedEarly  = "ended_early"
	// These two come before the kind of a step's or an undo's event, and the last two only after them.
	auditStep      = "step_"
	auditUndo      = "undo_"
	auditNotSent   = "not_sent"
	auditTakenOver = "taken_over"
)

// AuditDetail is what an event records, in English and with secrets masked. It is a stored format.
type AuditDetail struct {
	Name         string                     `json:"name,omitempty"`
	Agent        string                     `json:"agent,omitempty"`
	Hook         string                     `json:"hook,omitempty"`
	Channel      string                     `json:"channel,omitempty"`
	Words        string                     `json:"words,omitempty"`
	Summary      string                     `json:"summary,omitempty"`
	Fields       []Detail                   `json:"fields,omitempty"`
	Arguments    map[string]json.RawMessage `json:"arguments,omitempty"`
	Request      *request.Prepared          `json:"request,omitempty"`
	Rules        []Rule                     `json:"rules,omitempty"`
	RequesterToo bool                       `json:"requester_too,omitempty"`
	Hash         string                     `json:"hash,omitempty"`
	ExpiresAt    time.Time                  `json:"expires_at,omitzero"`
	SendAt       time.Time                  `json:"send_at,omitzero"`
	Predecessor  state.ConfirmationID       `json:"predecessor,omitempty"`
	Successor    state.ConfirmationID       `json:"successor,omitempty"`
	Changes      []string                   `json:"changes,omitempty"`
	// Automatic means that the bot made the Successor, and its actor had only pressed Approve.
	Automatic bool `json:"automatic,omitempty"`
	// Steps are a plan's, and Undo is a single write's timed undo.
	Steps     []Line `json:"steps,omitempty"`
	OnFailure string `json:"on_failure,omitempty"`
	Undo      *Line  `json:"undo,omitempty"`
	// Undoes is the confirmation that this one undoes.
	Undoes state.ConfirmationID `json:"undoes,omitempty"`
	// Step is a write's position, and Tool is its own or its undo's. Positions are for an event of several.
	Step      *int              `json:"step,omitempty"`
	Tool      string            `json:"tool,omitempty"`
	Positions []int             `json:"positions,omitempty"`
	Attempts  []request.Attempt `json:"attempts,omitempty"`
	Note      string            `json:"note,omitempty"`
}
