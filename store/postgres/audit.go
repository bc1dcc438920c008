package postgres

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
)

// Trails are read a page at a time, so that no connection is held while the reader works.
const chainsPerPage = 200

// chainEvent is an event and the time at which its chain began.
type chainEvent struct {
	state.AuditEvent
	began time.Time
}

func (s *store) Audit(ctx context.Context, filter state.AuditFilter) iter.Seq2[state.AuditEvent, error] {
	sources := []chainSource{wholeChains}
	switch {
	case filter.Confirmation != "":
		sources = []chainSource{oneChain}
	case filter.Since.IsZero() && filter.Until.IsZero() && filter.Tool == "" && len(filter.People) == 0:
		// Only the whole trail is worth the full scan that finding these takes.
		sources = append(sources, chainsWithoutStart)
	}
	return func(yield func(state.AuditEvent, error) bool) {
		for _, source := range sources {
			page := func(last *chainEvent) ([]chainEvent, error) { return s.auditPage(ctx, filter, source, last) }
			for event, err := range paged(page) {
				if !yield(event.AuditEvent, err) || err != nil {
					return
				}
			}
		}
	}
}

// chainSource is the condition under which the event f is the first of a chain to list.
type chainSource string

const (
	wholeChains chainSource = `f.seq = 1`
	oneChain    chainSource = `NOT EXISTS (SELECT FROM audit_events e WHERE e.confirmation_id = f.confirmation_id AND e.seq < f.seq)`
	// chainsWithoutStart have lost their first event to tampering, and must still be seen.
	chainsWithoutStart chainSource = `(f.confirmation_id, f.seq) IN (SELECT confirmation_id, min(seq) FROM audit_events GROUP BY 1 HAVING min(seq) <> 1)`
)

func (s *store) auditPage(ctx context.Context, filter state.AuditFilter, source chainSource, last *chainEvent) ([]chainEvent, error) {
	var params parameters
	const inChain = `SELECT FROM audit_events e WHERE e.confirmation_id = f.confirmation_id AND `
	chains, events := []string{string(source)}, eventConditions(filter, &params)
	if len(events) > 0 {
		chains = append(chains, "EXISTS ("+inChain+allOf(events)+")")
	}
	if len(filter.People) > 0 {
		chains = append(chains, "EXISTS ("+inChain+"e.actor = ANY("+params.bind(filter.People)+"))")
	}
	if filter.Confirmation != "" {
		chains = append(chains, "f.confirmation_id = "+params.bind(string(filter.Confirmation)))
	}
	if !filter.Until.IsZero() {
		chains = append(chains, "f.at < "+params.bind(filter.Until))
	}
	order, beyond := "f.at, f.confirmation_id", ">"
	if filter.NewestFirst {
		order, beyond = "f.at DESC, f.confirmation_id DESC", "<"
	}
	if last != nil {
		chains = append(chains, fmt.Sprintf("(f.at, f.confirmation_id) %s (%s, %s)", beyond, params.bind(last.began), params.bind(string(last.Confirmation))))
	}
	sql := fmt.Sprintf(`
		SELECT f.at, e.confirmation_id, e.seq, e.at, e.kind, e.tool, e.actor, e.detail, e.hash
		FROM (SELECT f.at, f.confirmation_id FROM audit_events f WHERE %[1]s ORDER BY %[2]s LIMIT %[3]d) f
		JOIN audit_events e ON e.confirmation_id = f.confirmation_id
		WHERE %[4]s ORDER BY %[2]s, e.seq`,
		allOf(chains), order, chainsPerPage, allOf(events))
	page, err := collect(ctx, s, func(row pgx.CollectableRow) (e chainEvent, err error) {
		err = row.Scan(&e.began, (*string)(&e.Confirmation), &e.Seq, &e.At, &e.Kind, &e.Tool, &e.Actor, (*[]byte)(&e.Detail), &e.Hash)
		return e, err
	}, sql, params.args()...)
	if sqlState(err) == undefinedTable {
		return nil, state.ErrNotFound
	}
	return page, err
}

func eventConditions(filter state.AuditFilter, params *parameters) (conditions []string) {
	if !filter.Since.IsZero() {
		conditions = append(conditions, "e.at >= "+params.bind(filter.Since))
	}
	if !filter.Until.IsZero() {
		conditions = append(conditions, "e.at < "+params.bind(filter.Until))
	}
	if filter.Tool != "" {
		conditions = append(conditions, "e.tool = "+params.bind(filter.Tool))
	}
	return conditions
}

// paged yields pages until one is empty. Each is asked for with the last item of the one before.
func paged[T any](next func(last *T) ([]T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for last := (*T)(nil); ; {
			page, err := next(last)
			if err != nil {
				var none T
				yield(none, fmt.Errorf("read the audit trail: %w", err))
			}
			if err != nil || len(page) == 0 {
				return
			}
			for _, item := range page {
				if !yield(item, nil) {
					return
				}
			}
			last = &page[len(page)-1]
		}
	}
}
