package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
)

// A chain is read as parts of one shape, sorted by its id. The second column says which table each is from.
const (
	eventPart = iota
	statusPart
	waitingPart
)

const (
	eventParts   = `SELECT confirmation_id, 0, seq, at, kind, tool, actor, detail, hash FROM audit_events`
	statusParts  = `SELECT id, 1, 0, updated_at, ''::text, ''::text, ''::text, convert_to(detail::text, 'UTF8'), NULL::bytea FROM confirmation_statuses`
	waitingParts = `SELECT confirmation_id, 2, seq, at, ''::text, ''::text, ''::text, NULL::bytea, NULL::bytea FROM audit_waiting`

	takeWaiting = `
		WITH taken AS (DELETE FROM audit_waiting WHERE ctid = ANY(ARRAY(SELECT ctid FROM audit_waiting LIMIT $1)) RETURNING *),
		ends AS (SELECT confirmation_id, max(seq) AS seq, array_agg(seq) AS seqs, array_agg(at) AS ats FROM taken GROUP BY 1 ORDER BY 1)
		SELECT part.* FROM ends, LATERAL (
			SELECT ends.confirmation_id, 2, unnest(ends.seqs), unnest(ends.ats), '', '', '', NULL, NULL
			UNION ALL (` + eventParts + ` WHERE confirmation_id = ends.confirmation_id AND seq <= ends.seq)
		) part ORDER BY ends.confirmation_id`

	fetchParts = `FETCH 1000 FROM chains`
)

type chainPart struct {
	state.AuditEvent
	from int
}

func scanPart(row pgx.CollectableRow) (p chainPart, err error) {
	err = row.Scan((*string)(&p.Confirmation), &p.from, &p.Seq, &p.At, &p.Kind, &p.Tool, &p.Actor, (*[]byte)(&p.Detail), &p.Hash)
	return p, err
}

func (t *trail) Chains(ctx context.Context) iter.Seq2[state.Chain, error] {
	sql := eventParts + ` UNION ALL ` + statusParts
	if !t.unmigrated() {
		sql += ` UNION ALL ` + waitingParts
	}
	return chainsOf(paged(func(last *chainPart) ([]chainPart, error) {
		if last == nil {
			if _, err := t.tx.Exec(ctx, `CLOSE ALL; DECLARE chains NO SCROLL CURSOR FOR `+sql+` ORDER BY 1`); err != nil {
				return nil, err
			}
		}
		rows, _ := t.tx.Query(ctx, fetchParts, pgx.QueryExecModeDescribeExec)
		return pgx.CollectRows(rows, scanPart)
	}))
}

func (t *trail) Take(ctx context.Context, limit int) iter.Seq2[state.Chain, error] {
	return chainsOf(func(yield func(chainPart, error) bool) {
		rows, _ := t.tx.Query(ctx, takeWaiting, limit)
		defer rows.Close()
		for rows.Next() {
			if part, err := scanPart(rows); !yield(part, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(chainPart{}, err)
		}
	})
}

func chainsOf(parts iter.Seq2[chainPart, error]) iter.Seq2[state.Chain, error] {
	return func(yield func(state.Chain, error) bool) {
		var chain *state.Chain
		for part, err := range parts {
			if err != nil {
				yield(state.Chain{}, err)
				return
			}
			if chain == nil || chain.ID != part.Confirmation {
				if chain != nil && !yield(*chain, nil) {
					return
				}
				chain = &state.Chain{ID: part.Confirmation}
			}
			part.addTo(chain)
		}
		if chain != nil {
			yield(*chain, nil)
		}
	}
}

func (p chainPart) addTo(chain *state.Chain) {
	switch p.from {
	case eventPart:
		at, _ := slices.BinarySearchFunc(chain.Events, p.Seq, func(e state.AuditEvent, seq int) int { return cmp.Compare(e.Seq, seq) })
		chain.Events = slices.Insert(chain.Events, at, p.AuditEvent)
	case statusPart:
		var status state.Status
		_ = json.Unmarshal(p.Detail, &status) // A damaged status names no event, which is then found.
		chain.Head = &state.AuditHead{Seq: status.AuditSeq, Hash: status.AuditHash}
	case waitingPart:
		if chain.Waiting++; p.Seq > chain.WaitingSeq {
			chain.WaitingSeq, chain.WaitingAt = p.Seq, p.At
		}
	}
}
