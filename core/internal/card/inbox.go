package card

import (
	"cmp"
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/internal/inboxcursor"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	pageSize = 50
	// A scan's first batch is small, in case that fills the page. Later ones save round trips.
	firstBatch, laterBatch = pageSize + 1, 2000
)

// Page is part of a list of records, newest first.
type Page struct {
	Records []approval.Record
	// Next is the position after them, which is [inboxcursor.End] unless there are more.
	Next string
}

// Waiting lists the cards that the caller can approve or settle now.
func (m *Manager) Waiting(ctx context.Context, after string) (Page, error) {
	filter := state.Filter{Phases: []state.Phase{state.Pending, state.Unknown, state.Succeeded, state.Failed}, Unfinished: true}
	return m.scan(ctx, filter, after, func(r approval.Record) bool {
		actions := m.Actions(ctx, r)
		return slices.Contains(actions, approval.Approve) || slices.Contains(actions, approval.Settle)
	})
}

// Open lists the unfinished cards that the caller asked for, and the grants that they can end.
func (m *Manager) Open(ctx context.Context, after string) (Page, error) {
	own, err := m.scan(ctx, state.Filter{Unfinished: true, Requesters: m.accounts()}, after, func(r approval.Record) bool {
		return !r.Overdue(m.Now()) && m.asked(r)
	})
	if err != nil {
		return Page{}, err
	}
	sent := []state.Phase{state.Executing, state.Accepted, state.Succeeded, state.Failed, state.Unknown}
	others, err := m.scan(ctx, state.Filter{Unfinished: true, Phases: sent}, after, func(r approval.Record) bool {
		return !m.asked(r) && approval.CanEndEarly(r, m.Now()) && slices.Contains(m.Actions(ctx, r), approval.Undo)
	})
	page := Page{Records: append(own.Records, others.Records...), Next: inboxcursor.End}
	slices.SortFunc(page.Records, func(a, b approval.Record) int { return cmp.Compare(b.ID, a.ID) })
	if len(page.Records) > pageSize || own.Next != inboxcursor.End || others.Next != inboxcursor.End && err == nil {
		page.Records = page.Records[:pageSize]
		page.Next = string(page.Records[pageSize-1].ID)
	}
	return page, err
}

func (m *Manager) accounts() []string {
	var identities []string
	for _, account := range m.Catalog.Accounts(m.Caller.Ref()) {
		identities = append(identities, string(account))
	}
	return identities
}

// scan reads on until it has a page and knows of one more, however many records it does not want.
func (m *Manager) scan(ctx context.Context, filter state.Filter, after string, wanted func(approval.Record) bool) (Page, error) {
	page := Page{Next: inboxcursor.End}
	filter.Before, filter.Limit = state.ConfirmationID(after), firstBatch
	for after != inboxcursor.End {
		rows, err := m.rows(ctx, filter)
		if err != nil {
			return Page{}, err
		}
		// A set holds all that it opens, so each batch has its own, which is never saved.
		for c, err := range NewManager(m.Fresh()).readable(ctx, rows) {
			switch {
			case err != nil:
				return Page{}, err
			case !wanted(c.Record):
			case len(page.Records) == pageSize:
				page.Next = string(page.Records[pageSize-1].ID)
				return page, nil
			default:
				page.Records = append(page.Records, c.Record)
			}
		}
		if len(rows) < filter.Limit {
			break
		}
		filter.Before, filter.Limit = rows[len(rows)-1].ID, laterBatch
		// Nobody else's card concerns someone whom no rule can name. Only a long scan is worth looking up every role for.
		if filter.Requesters == nil && !m.Access.MayBeApprover(ctx, m.Caller) {
			filter.Requesters = m.accounts()
		}
	}
	return page, nil
}
