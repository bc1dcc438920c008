package operator

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/suggest"
)

// form is a search as it was typed, and what that means.
type form struct {
	Text, Tool, Person, From, To string
	AnyPart                      bool
	// Problem says what in the form keeps a search from finding anything.
	Problem string

	terms []string
	// tools are the names that Tool may mean. covered says that a plan or a grant uses one of them.
	tools   []string
	covered bool
	// identities are nil unless Person is known to be one person.
	identities   []string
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

// precedes reports whether the newest-first order has p before other. The zero position precedes all.
func (p position) precedes(other position) bool {
	return p.at.IsZero() || p.at.After(other.at) || p.at.Equal(other.at) && p.id > other.id
}

func readForm(query url.Values, c *catalog.Catalog, zone *time.Location) (form, error) {
	get := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	f := form{Text: get("q"), Tool: get("tool"), Person: get("person"), From: get("from"), To: get("to"), AnyPart: get("match") == "part"}
	f.terms = termsOf(f.Text)
	if identities, known := audit.Identities(c.People, cmp.Or(c.PersonAt[strings.ToLower(f.Person)], f.Person)); known {
		f.identities = identities
	}
	f.readTool(c)
	firstDay, fromErr := time.Parse(time.DateOnly, f.From)
	lastDay, toErr := time.Parse(time.DateOnly, f.To)
	if f.From != "" && fromErr != nil || f.To != "" && toErr != nil {
		return f, refusal{http.StatusBadRequest, "Write a date as year, month and day, as in 2031-03-04."}
	}
	if f.From != "" {
		f.since = startOf(firstDay, zone)
	}
	if f.To != "" {
		if f.until = startOf(lastDay.AddDate(0, 0, 1), zone); f.From != "" && firstDay.After(lastDay) {
			f.Problem = "From is after To, so no day lies between them."
		}
	}
	if before := cursorOf(query, "before"); before != "" {
		digits, id, _ := strings.Cut(before, ".")
		micros, err := strconv.ParseUint(digits, 10, 57)
		if err != nil {
			return f, refusal{http.StatusBadRequest, "That link to older requests is damaged. Search again."}
		}
		f.last = position{time.UnixMicro(int64(micros)), state.ConfirmationID(id)}
	}
	return f, nil
}

// startOf is the first instant of a date in a zone, where midnight may be skipped or come twice.
func startOf(date time.Time, zone *time.Location) time.Time {
	const day = 24 * 60 * 60
	at := func(second int) time.Time { return date.Add(time.Duration(second-day) * time.Second) }
	return at(sort.Search(2*day, func(second int) bool {
		_, offset := at(second).In(zone).Zone()
		return second+offset >= day
	}))
}

// readTool takes a name or a title, in any case. The trail may also hold tools that are no longer configured.
func (f *form) readTool(c *catalog.Catalog) {
	if f.Tool == "" {
		return
	}
	exact := c.ToolByName[f.Tool]
	for _, tool := range c.Tools {
		if tool != exact && (exact != nil || fold(tool.Name) != fold(f.Tool) && fold(tool.Title) != fold(f.Tool)) {
			continue
		}
		f.tools = append(f.tools, tool.Name)
		f.covered = f.covered || slices.ContainsFunc(c.Tools, func(other *catalog.Tool) bool { return slices.Contains(other.Covers(), tool) })
		if tool.Effect == catalog.Read {
			f.Problem = tool.Name + " only reads, and the trail keeps no reads."
		}
	}
	if f.tools == nil {
		f.tools = []string{f.Tool}
		f.Problem = "No tool has that name or title" + suggest.Hint(strings.ToLower(f.Tool), slices.Sorted(maps.Keys(c.ToolByName)))
		if !strings.HasSuffix(f.Problem, "?") {
			f.Problem += "."
		}
	}
}

// filter is as much of the form as the store can look for.
func (f *form) filter() state.AuditFilter {
	filter := state.AuditFilter{Since: f.since, Until: f.until, NewestFirst: true}
	if !f.AnyPart {
		filter.People = f.identities
	}
	if len(f.tools) == 1 && !f.covered {
		filter.Tool = f.tools[0]
	}
	// Beside Since, this would leave out what was asked for long ago and approved lately.
	if past := f.last.at.Add(time.Microsecond); f.since.IsZero() && !f.last.at.IsZero() && (f.until.IsZero() || past.Before(f.until)) {
		filter.Until = past
	}
	return filter
}
