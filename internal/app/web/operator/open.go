package operator

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

// scanBatch is how many confirmations are read at once for a listing that the store cannot pick by itself.
const scanBatch = 500

// listing is one page of the unfinished confirmations in some phases.
type listing struct {
	Title, Advice string
	Rows          []core.Confirmation
	// Older is the address of the next page, if there is one. Partial means that it comes before this one is full.
	Older   string
	Partial bool

	key    string
	phases []state.Phase
	// keep narrows it, if set. hint is true of a stored step of each that is kept, which spares opening the rest.
	keep func(*core.Confirmation) bool
	hint func(state.Step) bool
}

func (v *view) open(r *http.Request) (page, error) {
	sent := []state.Phase{state.Executing, state.Accepted, state.Unknown, state.Succeeded, state.Failed}
	listings := []*listing{{
		key: "alarms", phases: sent, Title: "Alarms",
		Advice: "An undo did not happen, or a plan waits for a step in doubt. Look in the other system, then settle it on its card.",
		keep:   func(c *core.Confirmation) bool { return c.Alarm != "" },
		hint: func(s state.Step) bool {
			return s.Phase == state.Failed || s.Phase == state.Unknown || s.Undo != nil && s.Undo.Unsent > 0
		},
	}, {
		key: "unknown", phases: []state.Phase{state.Unknown}, Title: "Unknown outcomes",
		Advice: "Each may or may not have happened. Check in the other system, then settle it on its card.",
	}, {
		key: "pending", phases: []state.Phase{state.Pending}, Title: "Pending approvals",
	}, {
		key: "granted", phases: sent, Title: "Granted now",
		keep: func(c *core.Confirmation) bool { return !c.EndsAt.IsZero() },
		hint: func(s state.Step) bool { return s.Undo != nil },
	}, {
		key: "scheduled", phases: []state.Phase{state.Scheduled}, Title: "Scheduled",
	}, {
		key: "sending", phases: []state.Phase{state.Executing, state.Accepted}, Title: "Under way",
	}}
	for _, l := range listings {
		if err := v.list(r.Context(), l, state.ConfirmationID(r.URL.Query().Get(l.key))); err != nil {
			return page{}, err
		}
	}
	return page{name: "open.html", Title: "Open requests", Tab: "open", Data: listings}, nil
}

func (v *view) list(ctx context.Context, l *listing, before state.ConfirmationID) error {
	filter := state.Filter{Phases: l.phases, Unfinished: true, Before: before, Limit: pageSize + 1}
	if l.keep != nil {
		filter.Limit = scanBatch
	}
	for scanned := 0; ; {
		batch, err := v.Store.Confirmations(ctx, filter)
		if err != nil {
			return err
		}
		for _, c := range batch {
			if len(l.Rows) == pageSize || scanned == mostScanned {
				l.Older, l.Partial = Root+"?"+url.Values{l.key: {string(filter.Before)}}.Encode(), len(l.Rows) < pageSize
				return nil
			}
			scanned, filter.Before = scanned+1, c.ID
			if err := v.consider(ctx, l, c); err != nil {
				return err
			}
		}
		if len(batch) < filter.Limit {
			return nil
		}
	}
}

func (v *view) consider(ctx context.Context, l *listing, c state.Confirmation) error {
	if l.keep != nil && !slices.ContainsFunc(c.Status.Steps, l.hint) {
		return nil
	}
	result, err := v.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: string(c.ID)})
	switch now := result.Confirmation; {
	case err != nil:
		return err
	case now == nil:
		l.Rows = append(l.Rows, *unreadable(c))
	case l.keep == nil || l.keep(now):
		l.Rows = append(l.Rows, *now)
	}
	return nil
}

// unreadable is listed all the same, since an operator is the one who must hear of it.
func unreadable(c state.Confirmation) *core.Confirmation {
	return &core.Confirmation{
		ID: string(c.ID), State: core.State(c.Status.Phase), Tool: c.Tool, Summary: "This confirmation cannot be read. The log says why.",
		RequestedBy: core.Person{Name: c.Requester.Identity()}, CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt,
	}
}
