package operator

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// mostScanned bounds the confirmations that one page of a search looks through.
const mostScanned = 5000

// search is the audit form, and one page of what it finds.
type search struct {
	form
	pager
	Tools []*catalog.Tool
	Found []found
	// Wider is the address of the same search for any part of a value, if that could find more.
	Wider string
}

// found is a row. Fifty whole plans would be too much to hold.
type found struct {
	ID                   state.ConfirmationID
	Tool, Summary, State string
	Asker, Agent         string
	At                   time.Time
	Approvers            []string
	// Matches are why it was found, and Values tell it from the others.
	Matches []match
	Values  values
}

func (v *view) audit(r *http.Request) (page, error) {
	query := r.URL.Query()
	f, err := readForm(query, v.Catalog(), v.zone())
	if err != nil {
		return page{}, err
	}
	s := &search{form: f}
	s.Tools = slices.DeleteFunc(slices.Clone(v.Catalog().Tools), func(tool *catalog.Tool) bool { return tool.Effect == catalog.Read })
	p := page{name: "audit.html", Title: "Audit trail", Tab: "audit", Data: s}
	next, err := v.find(r.Context(), s, &p.values)
	s.pager = pagerOf(r.URL, "before", next, len(s.Found))
	if !s.AnyPart && s.Text+s.Person != "" {
		query.Del("before")
		query.Set("match", "part")
		s.Wider = Root + "audit?" + query.Encode()
	}
	return p, err
}

// find fills in one page, and adds to parts what its rows are made from. It returns the next cursor, if the trail goes on.
func (v *view) find(ctx context.Context, s *search, parts *values) (next string, err error) {
	filter, scanned, last := s.filter(), 0, s.last
	for c, err := range v.chains(ctx, filter) {
		// The store leaves out the events before Since, and those after Until, which may be how this one ended.
		if err == nil && c[0].Seq > 1 {
			c, err = v.chain(ctx, c[0].Confirmation)
		}
		if err != nil {
			return "", err
		}
		if len(c) == 0 || !s.last.precedes(c.position()) {
			continue
		}
		if len(s.Found) == pageSize || scanned == mostScanned {
			return last.String(), nil
		}
		scanned, last = scanned+1, c.position()
		if !filter.Until.IsZero() && (!state.Phase(c.State()).Finished() || c[0].Undo != nil || c[0].Steps != nil) {
			if c, err = v.chain(ctx, last.id); err != nil {
				return "", err
			}
		}
		if len(c) == 0 {
			continue
		}
		row, matches, err := v.rowOf(ctx, &s.form, c)
		if err != nil {
			return "", err
		}
		if matches {
			s.Found, *parts = append(s.Found, row), parts.and(argumentValues(c[0].Arguments), c[0].Fields, sentValues(c[0].Request))
		}
	}
	return "", nil
}

func (c chain) position() position { return position{c[0].At, c[0].Confirmation} }

// rowOf reports false for a chain that the form does not ask for.
func (v *view) rowOf(ctx context.Context, f *form, c chain) (row found, matches bool, err error) {
	first := &c[0]
	row = found{ID: first.Confirmation, Tool: first.Tool, Summary: first.Summary, State: c.State(), Asker: first.Who(), Agent: first.Agent, At: first.At}
	if f.tools != nil && !slices.ContainsFunc(f.tools, c.uses) {
		return row, false, nil
	}
	if f.Person != "" && (f.identities == nil || f.AnyPart) && !slices.ContainsFunc(c, f.names) {
		return row, false, nil
	}
	// The first release kept the arguments only in the confirmation.
	if first.Arguments == nil {
		now, err := v.current(ctx, first.Confirmation)
		if err != nil {
			return row, false, err
		}
		if now != nil {
			first.Arguments = now.Arguments
		}
	}
	var all values
	if f.terms != nil {
		all = c.values()
	}
	var said []string
	for _, term := range f.terms {
		m, ok := all.find(term, f.AnyPart)
		if !ok {
			return row, false, nil
		}
		if !slices.Contains(row.Matches, m) {
			row.Matches, said = append(row.Matches, m), append(said, m.value)
		}
	}
	if at := slices.IndexFunc(c, func(e event) bool { return !e.At.Before(f.since) }); at > 0 {
		row.Matches = append(row.Matches, match{Name: c[at].label(c[0].Steps != nil), Found: when(v.zone(), c[at].At)})
	}
	if row.Values = argumentValues(first.Arguments).and(first.Fields); len(first.Arguments) == 0 {
		row.Values = row.Values.and(sentValues(first.Request))
	}
	row.Values = row.Values.brief(said...)
	for _, approval := range c.Approvers() {
		row.Approvers = append(row.Approvers, approval.Who())
	}
	return row, true, nil
}

// names reports whether Person is the name, the user id or the agent of an event's actor.
func (f *form) names(e event) bool {
	_, _, id := catalog.Ref(e.Actor).Split()
	_, ok := values(nil).with("", e.Name, id, e.Agent).find(f.Person, f.AnyPart)
	return ok || slices.Contains(f.identities, e.Actor)
}
