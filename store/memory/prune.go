package memory

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

func (s *store) Prune(ctx context.Context, retention state.Retention) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()

	now := s.now()
	s.pruneShortLived(now)
	if retention.Sessions > 0 {
		s.pruneSessions(now.Add(-retention.Sessions))
	}
	if !retention.AuditBefore.IsZero() {
		s.pruneChains(retention.AuditBefore)
	}
	if retention.Confirmations > 0 {
		maps.DeleteFunc(s.confirmations, func(id state.ConfirmationID, _ dated[state.Confirmation]) bool {
			return s.overBy(id, now.Add(-retention.Confirmations))
		})
	}
	maps.DeleteFunc(s.grants, func(_ string, holder state.ConfirmationID) bool { return s.confirmations[holder].value.ID == "" })
	return nil
}

func (s *store) pruneShortLived(now time.Time) {
	for session, facts := range s.facts {
		maps.DeleteFunc(facts, func(_ string, fact state.Fact) bool { return !fact.ExpiresAt.After(now) })
		if len(facts) == 0 {
			delete(s.facts, session)
		}
	}
	maps.DeleteFunc(s.windows, func(_ string, w window) bool { return !w.ends.After(now) })
	maps.DeleteFunc(s.events, func(_ string, e state.HookEvent) bool { return e.KeepUntil.Before(now) && !e.Held })
	for name, waiting := range s.publications {
		s.publications[name] = slices.DeleteFunc(waiting, func(p publication) bool { return now.Sub(p.stored) > state.KeepPublications })
	}

	cutoff := now.Add(-policy.RepeatWindow)
	maps.DeleteFunc(s.receipts, func(_ string, receipt dated[[]byte]) bool { return receipt.at.Before(cutoff) })
	maps.DeleteFunc(s.jobIDs, func(_ jobKey, at time.Time) bool { return at.Before(cutoff) })
	maps.DeleteFunc(s.notes, func(key string, note dated[string]) bool {
		return note.at.Before(cutoff) && s.overBy(policy.CardOf(key), cutoff)
	})
}

func (s *store) pruneSessions(cutoff time.Time) {
	busy := map[state.SessionID]bool{}
	for _, stored := range s.confirmations {
		if !stored.value.Status.Finished() {
			busy[stored.value.Session] = true
		}
	}
	maps.DeleteFunc(s.sessions, func(id state.SessionID, session dated[state.Session]) bool {
		return session.at.Before(cutoff) && !busy[id]
	})
}

func (s *store) pruneChains(cutoff time.Time) {
	for id := range s.chains {
		if s.endedBy(id, cutoff) {
			delete(s.chains, id)
			delete(s.confirmations, id)
		}
	}
}

func (s *store) endedBy(id state.ConfirmationID, cutoff time.Time) bool {
	chain := s.chains[id]
	return chain[len(chain)-1].At.Before(cutoff) && s.overBy(id, cutoff)
}

// overBy reports that a confirmation is gone, or finished and untouched since cutoff.
func (s *store) overBy(id state.ConfirmationID, cutoff time.Time) bool {
	stored, ok := s.confirmations[id]
	return !ok || stored.value.Status.Finished() && stored.at.Before(cutoff)
}
