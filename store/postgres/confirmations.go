package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

const selectConfirmations = `
SELECT c.id, c.session_id, c.tool, c.requester, c.created_at, c.proposal, s.expires_at, s.version, s.phase, s.due_at, s.detail
FROM confirmation_statuses s JOIN confirmations c ON c.id = s.id`

func scanConfirmation(row pgx.Row) (c state.Confirmation, err error) {
	var (
		requester, detail []byte
		due               pgtype.Timestamptz
	)
	err = row.Scan((*string)(&c.ID), (*string)(&c.Session), &c.Tool, &requester, &c.CreatedAt, &c.Proposal,
		&c.ExpiresAt, &c.Version, (*string)(&c.Status.Phase), &due, &detail)
	if err != nil {
		return c, err
	}
	c.Status.Due = due.Time
	err = errors.Join(json.Unmarshal(requester, &c.Requester), json.Unmarshal(detail, &c.Status))
	return c, err
}

func (s *store) Confirmations(ctx context.Context, filter state.Filter) ([]state.Confirmation, error) {
	if filter.Limit <= 0 {
		return nil, policy.ErrLimit
	}
	var params parameters
	sql := listingSQL(filter, &params)
	scan := func(row pgx.CollectableRow) (state.Confirmation, error) { return scanConfirmation(row) }
	found, err := collect(ctx, s, scan, sql, params.args()...)
	if err != nil {
		return nil, fmt.Errorf("list confirmations: %w", err)
	}
	return found, nil
}

func (s *store) Phases(ctx context.Context, ids []state.ConfirmationID) (map[state.ConfirmationID]state.Phase, error) {
	type entry struct{ ID, Phase string }
	found, err := collect(ctx, s, pgx.RowToStructByPos[entry], `SELECT id, phase FROM confirmation_statuses WHERE id = ANY($1::text[])`, ids)
	phases := make(map[state.ConfirmationID]state.Phase, len(found))
	for _, e := range found {
		phases[state.ConfirmationID(e.ID)] = state.Phase(e.Phase)
	}
	return phases, err
}

func listingSQL(filter state.Filter, params *parameters) string {
	var where []string
	// Ids start with their time.
	order, requester, open := "c.id DESC", "c.requester_digest", false
	if len(filter.Phases) > 0 {
		where = append(where, "s.phase = ANY("+params.bind(filter.Phases)+"::text[])")
	}
	if filter.Unfinished || len(filter.Phases) > 0 && !slices.ContainsFunc(filter.Phases, state.Phase.Finished) {
		where = append(where, "NOT s.finished")
		// An order that no index has: the few open ones are sorted, not searched for among all.
		order, requester, open = "s.id || '' DESC", "s.requester_digest", filter.Session == ""
	}
	if filter.Session != "" {
		where = append(where, "c.session_id = "+params.bind(string(filter.Session)))
	}
	if len(filter.Requesters) > 0 {
		digests := make([][]byte, len(filter.Requesters))
		for i, identity := range filter.Requesters {
			digests[i] = digest(identity)
		}
		where = append(where, requester+" = ANY("+params.bind(digests)+")")
	}
	if filter.Due {
		where = append(where, "s.due_at <= now()")
		order = "s.due_at, s.id"
	}
	if filter.Before != "" {
		before := params.bind(string(filter.Before))
		if filter.Due {
			where = append(where, "(s.due_at, s.id) > (coalesce((SELECT due_at FROM confirmation_statuses WHERE id = "+before+"), '-infinity'), "+before+")")
		} else {
			where = append(where, "s.id < "+before)
			if !open {
				where = append(where, "c.id < "+before)
			}
		}
	}
	page := " WHERE " + allOf(where) + " ORDER BY " + order + " LIMIT " + params.bind(filter.Limit)
	if open { // The statuses alone are sorted, so that only the page's proposals are read.
		page = " WHERE s.id = ANY(ARRAY(SELECT s.id FROM confirmation_statuses s" + page + ")) ORDER BY " + order
	}
	return selectConfirmations + page
}
