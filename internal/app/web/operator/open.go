package operator

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

// scanBatch is how many confirmations are read at once for a listing that the store cannot pick by itself.
const scanBatch = 500

// listing is one page of the unfinished confirmations in some phases.
type listing struct {
	Title, Advice string
	Key           string
	Rows          []*current
	pager
	// Count is of all its pages, as in "51–54 of 54".
	Count string

	phases []state.Phase
	// keep narrows it, if set. hint is true of a stored step of each that is kept, which spares opening the rest.
	keep func(*core.Confirmation) bool
	hint func(state.Step) bool
}

func (v *view) open(r *http.Request) (page, error) {
	sent := []state.Phase{state.Executing, state.Accepted, state.Unknown, state.Succeeded, state.Failed}
	listings := []*listing{{
		Key: "alarms", phases: sent, Title: "Alarms",
		Advice: "An undo did not happen, or a plan waits for a step in doubt. Look in the other system, then settle it on its card.",
		keep:   func(c *core.Confirmation) bool { return c.Alarm != "" },
		hint: func(s state.Step) bool {
			return s.Phase == state.Failed || s.Phase == state.Unknown || s.Undo != nil && s.Undo.Unsent > 0
		},
	}, {
		Key: "unknown", phases: []state.Phase{state.Unknown}, Title: "Unknown outcomes",
		Advice: "Each may or may not have happened. Check in the other system, then settle it on its card.",
	}, {
		Key: "pending", phases: []state.Phase{state.Pending}, Title: "Pending approvals",
	}, {
		Key: "granted", phases: sent, Title: "Granted now",
		keep: func(c *core.Confirmation) bool { return !c.EndsAt.IsZero() },
		hint: func(s state.Step) bool { return s.Undo != nil },
	}, {
		Key: "scheduled", phases: []state.Phase{state.Scheduled}, Title: "Scheduled",
	}, {
		Key: "sending", phases: []state.Phase{state.Executing, state.Accepted}, Title: "Under way",
	}}
	// A further page is that of one list.
	if at := slices.IndexFunc(listings, func(l *listing) bool { return r.URL.Query().Has(l.Key) }); at >= 0 {
		listings = listings[at : at+1]
	}
	p, rows := page{name: "open.html", Title: "Open requests", Tab: "open", Data: listings}, []*current(nil)
	for _, l := range listings {
		if err := v.list(r, l); err != nil {
			return page{}, err
		}
		rows = append(rows, l.Rows...)
	}
	v.review(r.Context(), rows...)
	for _, row := range rows {
		p.values = p.values.and(row.values()).with("Person", row.RequestedBy.Name)
	}
	return p, nil
}

func (v *view) list(r *http.Request, l *listing) error {
	ctx, cursor := r.Context(), state.ConfirmationID(cursorOf(r.URL.Query(), l.Key))
	next, err := v.scan(ctx, l, cursor, pageSize, func(c state.Confirmation) error {
		now, err := v.current(ctx, c.ID)
		l.Rows = append(l.Rows, cmp.Or(now, unreadable(c)))
		return err
	})
	l.pager, l.Count = pagerOf(r.URL, l.Key, string(next), len(l.Rows)), strconv.Itoa(len(l.Rows))
	if err != nil || cursor == "" && next == "" {
		return err
	}
	total, first := 0, 0
	uncounted, err := v.scan(ctx, l, "", mostScanned, func(c state.Confirmation) error {
		if total++; len(l.Rows) > 0 && l.Rows[0].ID == string(c.ID) {
			first = total
		}
		return nil
	})
	if first > 0 {
		l.Count = fmt.Sprintf("%d–%d", first, first+len(l.Rows)-1)
	}
	if l.Count += fmt.Sprint(" of ", total); uncounted != "" {
		l.Count += "+"
	}
	return err
}

// scan visits up to most of a listing's confirmations after a cursor. It returns the next cursor, if there may be more.
func (v *view) scan(ctx context.Context, l *listing, cursor state.ConfirmationID, most int, visit func(state.Confirmation) error) (state.ConfirmationID, error) {
	filter := state.Filter{Phases: l.phases, Unfinished: true, Before: cursor, Limit: scanBatch}
	if l.keep == nil {
		filter.Limit = min(most+1, scanBatch)
	}
	for scanned, visited := 0, 0; ; {
		batch, err := v.Store.Confirmations(ctx, filter)
		if err != nil {
			return "", err
		}
		for _, c := range batch {
			belongs, err := v.belongs(ctx, l, c)
			if err != nil || belongs && visited == most || scanned == mostScanned {
				return filter.Before, err
			}
			if scanned, filter.Before = scanned+1, c.ID; !belongs {
				continue
			}
			if err := visit(c); err != nil {
				return "", err
			}
			visited++
		}
		if len(batch) < filter.Limit {
			return "", nil
		}
	}
}

func (v *view) belongs(ctx context.Context, l *listing, c state.Confirmation) (bool, error) {
	if l.keep == nil || !slices.ContainsFunc(c.Status.Steps, l.hint) {
		return l.keep == nil, nil
	}
	now, err := v.current(ctx, c.ID)
	return now == nil || l.keep(&now.Confirmation), err
}

// unreadable is listed all the same, since an operator is the one who must hear of it.
func unreadable(c state.Confirmation) *current {
	return &current{Confirmation: core.Confirmation{
		ID: string(c.ID), State: core.State(c.Status.Phase), Tool: c.Tool, Summary: "This confirmation cannot be read. The log says why.",
		RequestedBy: core.Person{Name: c.Requester.Identity()}, CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt,
	}}
}
