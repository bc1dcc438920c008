package operator

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// mostScanned bounds the confirmations that one page of a search looks through.
const mostScanned = 5000

// search is the audit form, and one page of what it finds.
type search struct {
	Text, Tool, Person, From, To string
	Tools                        []*catalog.Tool

	Found []chain
	// Older is the address of the next page. Partial means that it comes before this one is full.
	Older   string
	Partial bool

	// Dates are those of a chain's first event.
	since, until time.Time
	// last is where the page before ended.
	last position
}

// position is a chain's place in the trail, which is in order of time and then of id.
type position struct {
	at time.Time
	id state.ConfirmationID
}

func (p position) String() string { return fmt.Sprintf("%d.%s", p.at.UnixMicro(), p.id) }

func (v *view) audit(r *http.Request) (page, error) {
	s, err := readSearch(r, v.zone())
	if err != nil {
		return page{}, err
	}
	s.Tools = slices.DeleteFunc(slices.Clone(v.Catalog().Tools), func(tool *catalog.Tool) bool { return tool.Effect == catalog.Read })
	more, err := v.find(r.Context(), s)
	if more {
		query := r.URL.Query()
		query.Set("before", s.last.String())
		s.Older, s.Partial = Root+"audit?"+query.Encode(), len(s.Found) < pageSize
	}
	return page{name: "audit.html", Title: "Audit trail", Tab: "audit", Data: s}, err
}

func readSearch(r *http.Request, zone *time.Location) (*search, error) {
	query := r.URL.Query()
	get := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	s := &search{Text: get("q"), Tool: get("tool"), Person: get("person"), From: get("from"), To: get("to")}
	since, fromErr := time.ParseInLocation(time.DateOnly, s.From, zone)
	lastDay, toErr := time.ParseInLocation(time.DateOnly, s.To, zone)
	if s.From != "" && fromErr != nil || s.To != "" && toErr != nil {
		return nil, refusal{http.StatusBadRequest, "Write a date as year, month and day, as in 2031-03-04."}
	}
	if s.since = since; s.To != "" {
		s.until = lastDay.AddDate(0, 0, 1)
	}
	if before := get("before"); before != "" {
		digits, id, _ := strings.Cut(before, ".")
		micros, err := strconv.ParseUint(digits, 10, 57)
		if err != nil {
			return nil, refusal{http.StatusBadRequest, "That link to older requests is damaged. Search again."}
		}
		s.last = position{time.UnixMicro(int64(micros)), state.ConfirmationID(id)}
		s.until = s.last.at.Add(time.Microsecond)
	}
	return s, nil
}

// find fills in one page, moves s.last to its end, and reports whether the trail goes on.
func (v *view) find(ctx context.Context, s *search) (more bool, err error) {
	filter := state.AuditFilter{Tool: s.Tool, Until: s.until, NewestFirst: true}
	// Any other text may be part of a display name, which the store cannot look for.
	if identities, known := audit.Identities(v.Catalog().People, s.Person); known {
		filter.People = identities
	}
	scanned, start := 0, s.last
	for c, err := range v.chains(ctx, filter) {
		if err != nil {
			return false, err
		}
		here := position{c[0].At, c[0].Confirmation}
		switch {
		case c[0].Seq > 1 && !s.until.IsZero():
			// It began after Until, and a clock that stepped back put a later event before that.
			continue
		case here.at.Before(s.since):
			return false, nil
		case here.at.Equal(start.at) && here.id >= start.id:
			continue
		case len(s.Found) == pageSize || scanned == mostScanned:
			return true, nil
		}
		// The store leaves out the events after Until, which may be how this one ended.
		if !s.until.IsZero() && !state.Phase(c.State()).Finished() {
			if c, err = v.chain(ctx, here.id); err != nil {
				return false, err
			}
		}
		scanned, s.last = scanned+1, here
		if len(c) > 0 && s.matchesText(c) && (filter.People != nil || s.matchesName(c)) {
			s.Found = append(s.Found, c.outline())
		}
	}
	return false, nil
}

func (s *search) matchesText(c chain) bool {
	text := c.text()
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(s.Text)), func(word string) bool { return !strings.Contains(text, word) })
}

func (s *search) matchesName(c chain) bool {
	name := strings.ToLower(s.Person)
	return slices.ContainsFunc(c, func(e event) bool {
		return strings.HasSuffix(strings.ToLower(e.Actor), ":"+name) || strings.Contains(strings.ToLower(e.Name+"\n"+e.Agent), name)
	})
}
