package operator

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

// listing is one page of the confirmations in some phases.
type listing struct {
	Title, Advice string
	Rows          []core.Confirmation
	// Older is the address of the next page, if there is one.
	Older string

	key    string
	phases []state.Phase
}

func (v *view) open(r *http.Request) (page, error) {
	unknown := &listing{
		key: "unknown", phases: []state.Phase{state.Unknown}, Title: "Unknown outcomes",
		Advice: "Each may or may not have happened. Check in the other system, then settle it on its card.",
	}
	pending := &listing{key: "pending", phases: []state.Phase{state.Pending}, Title: "Pending approvals"}
	sending := &listing{key: "sending", phases: []state.Phase{state.Executing, state.Accepted}, Title: "Under way"}
	scheduled := &listing{key: "scheduled", phases: []state.Phase{state.Scheduled}, Title: "Scheduled"}
	listings := []*listing{unknown, pending, scheduled, sending}
	for _, l := range listings {
		if err := v.list(r.Context(), l, r.URL.Query().Get(l.key)); err != nil {
			return page{}, err
		}
	}
	return page{name: "open.html", Title: "Open requests", Tab: "open", Data: listings}, nil
}

func (v *view) list(ctx context.Context, l *listing, before string) error {
	stored, err := v.Store.Confirmations(ctx, state.Filter{Phases: l.phases, Before: state.ConfirmationID(before), Limit: pageSize + 1})
	if err != nil {
		return err
	}
	if len(stored) > pageSize {
		stored = stored[:pageSize]
		l.Older = Root + "?" + url.Values{l.key: {string(stored[pageSize-1].ID)}}.Encode()
	}
	for _, c := range stored {
		result, err := v.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: string(c.ID)})
		if err != nil {
			return err
		}
		if result.Confirmation == nil {
			result.Confirmation = unreadable(c)
		}
		l.Rows = append(l.Rows, *result.Confirmation)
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

// confirmation is drawn from the audit trail, which outlives the confirmation itself.
func (v *view) confirmation(r *http.Request) (page, error) {
	id := r.PathValue("id")
	c, err := v.chain(r.Context(), state.ConfirmationID(id))
	if err != nil {
		return page{}, err
	}
	if len(c) == 0 {
		return page{}, refusal{http.StatusNotFound, "The audit trail holds no such confirmation."}
	}
	result, err := v.engine.Confirmation(r.Context(), core.ConfirmationRequest{Confirmation: id})
	if err != nil {
		return page{}, err
	}
	data := struct {
		Chain     chain
		State     string
		Waiting   []string
		ExpiresAt time.Time
	}{Chain: c, State: c.State()}
	if now := result.Confirmation; now != nil {
		data.State, data.Waiting = string(now.State), now.Waiting
		if now.State == core.StatePending {
			data.ExpiresAt = now.ExpiresAt
		}
	}
	return page{name: "confirmation.html", Title: c.First().Summary, Tab: "audit", Data: data}, nil
}
