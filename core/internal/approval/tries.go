package approval

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// One write can take several cards: Try again makes a new one, and an edit replaces that.
// At most one of them may be open, and none may be sent once another is done. So tries tell
// each other how they stand, in the commit that changes them:
//
//   - A try tells the earlier ones when it opens, is claimed, or ends unsent.
//   - A try tells the later ones when it turns out to be done, which ends a pending one.
//
// Both sides are stored in that commit, so a race between them is a conflict of versions.
// And each holds what it needs itself, so retention may remove any that is finished.

// Origin is what a card inherits from the one that it replaces. It is a stored format.
type Origin struct {
	Predecessor state.ConfirmationID `json:"predecessor,omitempty"`
	// Editors are the identities of everyone who has edited it.
	Editors []catalog.Ref `json:"editors,omitempty"`
	// Unaccepted means that the requester must accept someone else's edit.
	Unaccepted bool `json:"unaccepted,omitempty"`
	// Tries are the earlier tries at this write that were sent, oldest first. It is nil beside
	// a Predecessor only where schema 0002 stored it, and package card then works it out.
	Tries []state.ConfirmationID `json:"tries,omitzero"`
	// UnknownTries are those of them whose outcome was ever unknown.
	UnknownTries []state.ConfirmationID `json:"doubts,omitempty"`
	// Restored means that a restore may have erased an earlier try.
	Restored bool `json:"restored,omitempty"`
	// LostGrants are those that such a try may have made, and whose timers went with it.
	LostGrants []string `json:"lost_grants,omitempty"`
	// Notices are in English, for the audit trail and for an older replica. Said has their keys.
	Notices []string           `json:"notices,omitempty"`
	Said    []messages.Message `json:"said,omitempty"`
	// Language is that of every copy of the card.
	Language string `json:"language,omitempty"`
	// Undoes is the confirmation whose write this one reverses.
	Undoes state.ConfirmationID `json:"undoes,omitempty"`
	Event  EventRef             `json:"event,omitzero"`
}

// EventRef is the hook's event that a card was made for. It is a stored format.
type EventRef struct {
	ID    string `json:"id"`
	Hook  string `json:"hook"`
	Offer int    `json:"offer,omitempty"`
	Text  string `json:"text,omitempty"`
}

// InDoubt means that the write may already have happened, so its idempotency key must not change.
func (o Origin) InDoubt() bool { return len(o.UnknownTries) > 0 || o.Restored }

// AfterRestore is the origin for a request that was under way when the store was backed up.
func (o Origin) AfterRestore() Origin {
	if !o.Restored {
		o = o.Noting(messages.RestoredNotice)
		o.Restored = true
	}
	return o
}

// Noting adds to what the top of the card says.
func (o Origin) Noting(notices ...messages.Message) Origin {
	o.Said, o.Notices = slices.Concat(o.Noted(), notices), slices.Clone(o.Notices)
	for _, notice := range notices {
		o.Notices = append(o.Notices, notice.String())
	}
	return o
}

// Noted are the notices, by key unless another release stored them.
func (o Origin) Noted() []messages.Message {
	if len(o.Said) == len(o.Notices) && messages.Lines(o.Said...).Known() {
		return slices.Clip(o.Said)
	}
	return messages.Texts(o.Notices)
}

// Tries are those that a card in this one's place would follow: its own earlier ones, and itself if it was sent.
func (r Record) Tries() []state.ConfirmationID {
	tries := append([]state.ConfirmationID{}, r.Origin.Tries...)
	if !r.status.Phase.Unsent() && !r.status.Phase.EndedUnsent() {
		return append(tries, r.ID)
	}
	return tries
}

// LaterTries are those that are open or were sent.
func (r Record) LaterTries() []state.ConfirmationID { return slices.Clone(r.status.LaterTries) }

// NextOrigin is the origin of a card that takes this one's place.
func (r Record) NextOrigin(notices ...messages.Message) Origin {
	next := Origin{
		Predecessor: r.ID, Editors: slices.Clone(r.Origin.Editors),
		Unaccepted: r.Origin.Unaccepted && !r.requesterVoted(r.status.Votes),
		Tries:      r.Tries(), UnknownTries: slices.Clone(r.Origin.UnknownTries),
		Language: r.Origin.Language, Undoes: r.Origin.Undoes, Event: r.Origin.Event, LostGrants: r.lostGrants(),
	}.Noting(notices...)
	if slices.ContainsFunc(r.steps[:r.writes()], func(s stepState) bool { return s.WasUnknown && s.Phase != state.Succeeded }) {
		next.UnknownTries = append(next.UnknownTries, r.ID)
	}
	if r.Origin.Restored || r.status.Restored {
		return next.AfterRestore()
	}
	if next.InDoubt() {
		return next.Noting(messages.InDoubtNotice)
	}
	return next
}

func (r Record) lostGrants() []string {
	lost := slices.Clone(r.Origin.LostGrants)
	for i, step := range r.Steps {
		if u := step.Undoes; u != nil && u.Grant != "" && r.steps[u.Step].WasUnknown && r.steps[i].undo().At.IsZero() && !slices.Contains(lost, u.Grant) {
			lost = append(lost, u.Grant)
		}
	}
	return lost
}

// EditedOrigin is [Record.NextOrigin] for an edit. Someone else's takes their vote away, and needs the requester's.
func (r Record) EditedOrigin(by state.Party, changes []messages.Message) Origin {
	next := r.NextOrigin(append([]messages.Message{messages.EditedBy(by.DisplayName())}, changes...)...)
	if !r.IsRequester(by) {
		next.Unaccepted, next.Editors = true, append(next.Editors, catalog.Ref(by.Identity()))
	}
	return next
}

// Done reports whether the API has taken the record's write or, of a plan, a step that a later try would repeat.
func (r Record) Done() bool {
	return r.status.Phase == state.Succeeded || r.status.Phase == state.Accepted || r.status.Progress.DoneLate && len(r.status.LaterTries) > 0
}

// Stands reports whether a record is open, or any of its writes may have happened and has not been undone.
func Stands(r Record) bool {
	for i := range r.writes() {
		if phase := r.shownPhase(i); phase != state.Failed && phase != state.Skipped && phase != state.Undone {
			return true
		}
	}
	return false
}

// CheckRepeatable refuses unless the record is the last try at a write that is not known to be done.
func (r Record) CheckRepeatable() error {
	switch phase := r.status.Phase; {
	case phase != state.Failed && phase != state.Unknown:
		return r.Stale()
	case r.Plan != nil && !r.NeedsNewCard() && (phase == state.Unknown || r.anyStep(state.Executing, state.Accepted, state.Unknown) || r.allStand()):
		return r.Stale()
	case len(r.status.LaterTries) > 0:
		return refusal.New(refusal.Stale, messages.AlreadyRetried)
	case len(r.status.DoneTries) > 0:
		return refusal.New(refusal.Stale, messages.VoidedByEarlierTry)
	}
	return nil
}

func (r Record) allStand() bool {
	for i := range r.writes() {
		if r.shownPhase(i) != state.Succeeded {
			return false
		}
	}
	return true
}

// Retried names the new card that tries a write again.
type Retried struct {
	By        state.Party
	Successor state.ConfirmationID
	// Automatic means that By only pressed Approve, and the tool's `refresh_on` or a restore asked for the new card.
	Automatic bool
}

func (e Retried) apply(t *transition) error {
	err := t.guard(Retry, Rights{Who: e.By})
	if e.Automatic {
		err = t.CheckRepeatable()
	}
	if err != nil {
		return err
	}
	t.status.Successor, t.status.LaterTries, t.status.SuccessorEnded = e.Successor, []state.ConfirmationID{e.Successor}, false
	// A late answer must not start a rollback of what the new try does.
	t.status.Progress.Stopped, t.status.Progress.DoneLate = t.Plan != nil, false
	t.audit(auditReplaced, &e.By, AuditDetail{Successor: e.Successor, Automatic: e.Automatic})
	return nil
}

func (t *transition) tellOtherTries(before Record) {
	if before.status.Phase.Unsent() && t.status.Phase != before.status.Phase {
		t.tellEarlierTries(!t.status.Phase.EndedUnsent())
	}
	if before.Done() != t.Done() {
		for _, id := range t.status.LaterTries {
			t.emit(Tell{id, earlierTryChanged{t.ID, t.Done()}})
		}
	}
}

func (t *transition) tellEarlierTries(stands bool) {
	for _, id := range t.Origin.Tries {
		t.emit(Tell{id, laterTryChanged{t.ID, stands}})
	}
}

// laterTryChanged says whether a later try stands: it is open, or was sent.
type laterTryChanged struct {
	id     state.ConfirmationID
	stands bool
}

func (e laterTryChanged) apply(t *transition) error {
	// Even with nothing new it is stored, so that the later try's claim fails if this record has changed.
	t.changedQuietly()
	could := len(t.status.LaterTries) == 0
	t.status.LaterTries = withMember(t.status.LaterTries, e.id, e.stands)
	t.status.SuccessorEnded = len(t.status.LaterTries) == 0
	// A try that ends may already have been found over when this record was loaded, while its card still hides Try again.
	if could != t.status.SuccessorEnded || !e.stands {
		t.changed()
	}
	return nil
}

// earlierTryChanged says whether an earlier try is done. One that was accepted can still fail.
type earlierTryChanged struct {
	id   state.ConfirmationID
	done bool
}

func (e earlierTryChanged) apply(t *transition) error {
	if e.done && t.status.Phase.Unsent() {
		t.endUnsent(state.Superseded, messages.VoidedByEarlierTry, nil, nil)
		return nil
	}
	t.status.Progress.Stopped = t.status.Progress.Stopped || e.done && CanStop(t.Record)
	t.status.DoneTries = withMember(t.status.DoneTries, e.id, e.done)
	t.changed()
	return nil
}

func withMember(set []state.ConfirmationID, id state.ConfirmationID, member bool) []state.ConfirmationID {
	set = slices.DeleteFunc(slices.Clone(set), func(other state.ConfirmationID) bool { return other == id })
	if member {
		return append(set, id)
	}
	return set
}

// RestOf is what a further try at a plan is to make: the steps that do not stand.
func RestOf(r Record) (rest flow.Rest) {
	before := r.Operation.Rest
	rest.Seeds, rest.Learned = map[string]string{}, expr.Learned{Values: jsonvalue.Object{}, Private: slices.Clone(before.Learned.Private)}
	maps.Copy(rest.Learned.Values, before.Learned.Values)
	for i, step := range r.Steps[:r.writes()] {
		phase := r.shownPhase(i)
		if phase != state.Succeeded {
			rest.Only = append(rest.Only, step.Key)
			if phase != state.Undone && (step.InDoubt || r.steps[i].WasUnknown) {
				rest.Seeds[step.Key] = step.Values.Seed
			}
			continue
		}
		rest.Stand++
		for reference, value := range r.learned[i].Values {
			if !strings.HasPrefix(reference, expr.StepAnswer("")) {
				continue
			}
			if rest.Learned.Values[reference] = value; slices.Contains(r.learned[i].Private, reference) {
				rest.Learned.Private = append(rest.Learned.Private, reference)
			}
		}
	}
	if rest.Stand += before.Stand; rest.Stand == 0 {
		rest.Only = nil
	}
	return rest
}

// Stranded lists the steps that stand, though a step whose answer they used has been undone.
func Stranded(r Record) []messages.Message {
	var steps []messages.Message
	undone := func(index int) bool { return r.shownPhase(index) == state.Undone }
	for i, step := range r.Steps[:r.writes()] {
		if r.shownPhase(i) == state.Succeeded && slices.ContainsFunc(step.Needs, undone) {
			steps = append(steps, messages.StepNumbered(i+1, step.Named()))
		}
	}
	return someOf(steps)
}
