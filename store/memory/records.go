package memory

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

func (s *store) Load(ctx context.Context, query state.Query) (state.Snapshot, error) {
	if err := s.lock(ctx); err != nil {
		return state.Snapshot{}, err
	}
	defer s.mu.Unlock()

	session := s.sessions[query.Session].value
	snapshot := state.Snapshot{
		Now:        s.now(),
		Epoch:      s.epoch(),
		RestoredAt: s.restoredAt,
		Session:    state.Session{ID: query.Session, Version: session.Version, Memory: bytes.Clone(session.Memory)},
	}
	for _, key := range slices.Sorted(maps.Keys(s.facts[query.Session])) {
		if fact := s.facts[query.Session][key]; fact.ExpiresAt.After(snapshot.Now) {
			snapshot.Facts = append(snapshot.Facts, copyFact(fact))
		}
	}
	if query.Grant != "" {
		query.Confirmation = s.grants[query.Grant]
	}
	if stored, ok := s.confirmations[query.Confirmation]; ok {
		snapshot.Confirmation = new(copyConfirmation(stored.value))
	}
	for _, key := range query.Receipts {
		if receipt, ok := s.receipts[key]; ok && snapshot.Receipt == nil {
			snapshot.Receipt = &state.Receipt{Key: key, Result: append([]byte{}, receipt.value...)}
		}
	}
	for _, key := range query.Events {
		if e, ok := s.events[key]; ok {
			snapshot.Events = append(snapshot.Events, copyHookEvent(e))
		}
	}
	if query.PendingOf != "" {
		snapshot.Pending = s.countPending(query.PendingOf, snapshot.Now)
	}
	snapshot.Troubled = slices.Sorted(maps.Keys(s.circuits))
	return snapshot, nil
}

func (s *store) countPending(identity string, now time.Time) (count int) {
	for id := range s.pending {
		if c := s.confirmations[id].value; c.Requester.Identity() == identity && c.ExpiresAt.After(now) {
			count++
		}
	}
	return count
}

func (s *store) Commit(ctx context.Context, change state.Change) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()

	now := s.now()
	if s.conflicts(change, now) {
		return state.ErrConflict
	}
	if session := change.Session; session != nil {
		next := state.Session{ID: session.ID, Version: session.Version + 1, Memory: bytes.Clone(session.Memory)}
		s.sessions[session.ID] = dated[state.Session]{next, now}
	}
	s.changeFacts(change)
	s.changeEvents(change)
	s.addPublications(change.Publications, now)
	for _, confirmation := range change.Confirmations {
		s.putConfirmation(confirmation, now)
	}
	for _, grant := range change.Grants {
		s.grants[grant.Key] = grant.Holder
	}
	for _, event := range change.Audit {
		chain := s.chains[event.Confirmation]
		at, _ := slices.BinarySearchFunc(chain, event.Seq, bySeq)
		s.chains[event.Confirmation] = slices.Insert(chain, at, copyEvent(event))
	}
	s.checkpoints.waiting = append(s.checkpoints.waiting, change.Audit...)
	if receipt := change.Receipt; receipt != nil {
		s.receipts[receipt.Key] = dated[[]byte]{bytes.Clone(receipt.Result), now}
	}
	for _, job := range change.Jobs {
		s.addJob(job)
	}
	return nil
}

func (s *store) conflicts(change state.Change, now time.Time) bool {
	if change.Claims && change.Epoch != s.epoch() || s.eventsConflict(change) {
		return true
	}
	if session := change.Session; session != nil && s.sessions[session.ID].value.Version != session.Version {
		return true
	}
	if receipt := change.Receipt; receipt != nil {
		stored, taken := s.receipts[receipt.Key]
		if taken && !receipt.Replace || receipt.Previous != nil && !bytes.Equal(stored.value, receipt.Previous) {
			return true
		}
	}
	for i, next := range change.Confirmations {
		stored := s.confirmations[next.ID].value
		repeated := slices.ContainsFunc(change.Confirmations[:i], func(c state.Confirmation) bool { return c.ID == next.ID })
		if repeated || stored.Version != next.Version || next.ID == change.Consumes && !stored.ExpiresAt.After(now) {
			return true
		}
	}
	for _, grant := range change.Grants {
		if holder, stored := s.confirmations[s.grants[grant.Key]]; stored && holder.value.ID != grant.Previous {
			return true
		}
	}
	for i, event := range change.Audit {
		same := func(e state.AuditEvent) bool { return e.Confirmation == event.Confirmation && e.Seq == event.Seq }
		if slices.ContainsFunc(s.chains[event.Confirmation], same) || slices.ContainsFunc(change.Audit[:i], same) {
			return true
		}
	}
	return false
}

func (s *store) changeFacts(change state.Change) {
	if change.DropFacts {
		delete(s.facts, change.FactsOf)
	}
	for _, fact := range change.PutFacts {
		if s.facts[change.FactsOf] == nil {
			s.facts[change.FactsOf] = map[string]state.Fact{}
		}
		s.facts[change.FactsOf][fact.Key] = copyFact(fact)
	}
}

func (s *store) putConfirmation(next state.Confirmation, now time.Time) {
	stored := s.confirmations[next.ID].value
	if next.Version == 0 {
		stored = copyConfirmation(next)
	} else {
		stored.Status = copyStatus(next.Status)
	}
	stored.Version++
	s.confirmations[next.ID] = dated[state.Confirmation]{stored, now}
	if stored.Status.Phase == state.Pending {
		s.pending[next.ID] = struct{}{}
	} else {
		delete(s.pending, next.ID)
	}
}

func (s *store) Confirmations(ctx context.Context, filter state.Filter) ([]state.Confirmation, error) {
	if filter.Limit <= 0 {
		return nil, policy.ErrLimit
	}
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()

	order := newestFirst
	if filter.Due {
		order = longestOverdueFirst
	}
	cursor := state.Confirmation{ID: filter.Before, Status: s.confirmations[filter.Before].value.Status}
	now := s.now()
	var found []state.Confirmation
	for _, stored := range s.confirmations {
		if matches(filter, stored.value, now) && (filter.Before == "" || order(cursor, stored.value) < 0) {
			found = append(found, stored.value)
		}
	}
	slices.SortFunc(found, order)
	found = slices.Clone(found[:min(len(found), filter.Limit)])
	for i := range found {
		found[i] = copyConfirmation(found[i])
	}
	return found, nil
}

func (s *store) Phases(ctx context.Context, ids []state.ConfirmationID) (map[state.ConfirmationID]state.Phase, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	phases := map[state.ConfirmationID]state.Phase{}
	for _, id := range ids {
		if stored, ok := s.confirmations[id]; ok {
			phases[id] = stored.value.Status.Phase
		}
	}
	return phases, nil
}

func matches(filter state.Filter, c state.Confirmation, now time.Time) bool {
	return (filter.Session == "" || c.Session == filter.Session) &&
		(len(filter.Phases) == 0 || slices.Contains(filter.Phases, c.Status.Phase)) &&
		(!filter.Unfinished || !c.Status.Finished()) &&
		(!filter.Due || !c.Status.Due.IsZero() && !c.Status.Due.After(now)) &&
		(len(filter.Requesters) == 0 || slices.Contains(filter.Requesters, c.Requester.Identity()))
}

// newestFirst relies on ids starting with their time.
func newestFirst(a, b state.Confirmation) int { return cmp.Compare(b.ID, a.ID) }

func longestOverdueFirst(a, b state.Confirmation) int {
	return cmp.Or(a.Status.Due.Compare(b.Status.Due), cmp.Compare(a.ID, b.ID))
}
