package operator

import (
	"net/http"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/duration"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/state"
)

// line is one request as the trail stores it.
type line struct {
	Tool, Summary string
	Fields        []core.Detail
	Request       *core.Request
	After         time.Duration
	Undo          *line
}

func (e event) line() line {
	return line{Tool: e.StepTool, Summary: e.Summary, Fields: e.Fields, Request: e.Request, Undo: e.Undo}
}

// write is a request or its undo. Once retention has removed the confirmation it has no State, and only the timeline tells.
type write struct {
	Tool, Summary string
	Fields        []core.Detail
	Request       *core.Request
	State         core.State
	Note          string
	Undo          *write
	// The rest are as in [core.Undo].
	After, TakenOverBy string
	At                 time.Time
}

func (l line) write() *write {
	w := &write{Tool: l.Tool, Summary: l.Summary, Fields: l.Fields, Request: l.Request}
	if l.After > 0 {
		w.After = duration.Format(l.After)
	}
	if l.Undo != nil {
		w.Undo = l.Undo.write()
	}
	return w
}

// writes are a plan's steps, or else the one request. Those that have left have their blanks filled.
func (c chain) writes() (writes []*write) {
	for _, step := range c[0].Steps {
		writes = append(writes, step.write())
	}
	if writes == nil {
		writes = []*write{c[0].line().write()}
	}
	for _, e := range c[1:] {
		position := 0
		if e.Step != nil {
			position = *e.Step
		}
		if e.Request == nil || position < 0 || position >= len(writes) {
			continue
		}
		if w := writes[position]; !e.isOfUndo() {
			w.Request = e.Request
		} else if w.Undo != nil {
			w.Undo.Request = e.Request
		}
	}
	return writes
}

func (w *write) standsAs(step core.Step) {
	w.State, w.Note = step.State, step.Note
	if undo, now := w.Undo, step.Undo; undo != nil && now != nil {
		undo.State, undo.Note, undo.At, undo.TakenOverBy = now.State, now.Note, now.At, now.TakenOverBy
		// What the trail masks may be a secret of an address that is no longer configured.
		if undo.Request == nil || !strings.Contains(undo.Request.URL, expr.Mask) {
			undo.Request = &now.Request
		}
	}
}

// zonedWrite lets a template that draws a write show its time.
type zonedWrite struct {
	Zone  *time.Location
	Write *write
}

func zoned(zone *time.Location, w *write) zonedWrite { return zonedWrite{zone, w} }

// record is the page of one confirmation.
type record struct {
	Chain chain
	State string
	// Steps are a plan's, and any other has Single.
	Steps  []*write
	Single *write
	// Now is nil once retention has removed the confirmation.
	Now *current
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
	now, err := v.current(r.Context(), state.ConfirmationID(id))
	if err != nil {
		return page{}, err
	}
	data, writes := record{Chain: c, State: c.State(), Now: now}, c.writes()
	if data.Steps = writes; len(c[0].Steps) == 0 {
		data.Steps, data.Single = nil, writes[0]
	}
	if now != nil {
		v.review(r.Context(), now)
		c[0].Arguments = now.Arguments // The first release did not keep them in the trail.
		data.State = string(now.State)
		writes[0].standsAs(core.Step{Undo: now.Undo})
		for i, step := range now.Steps[:min(len(now.Steps), len(writes))] {
			writes[i].standsAs(step)
		}
	}
	return page{name: "confirmation.html", Title: c.First().Summary, Tab: "audit", Data: data, values: c.parts()}, nil
}
