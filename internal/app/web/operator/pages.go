package operator

import (
	"maps"
	"net/url"
	"slices"
)

// mostSteps is how many pages back an address remembers.
const mostSteps = 10

// pager has the addresses of a list's other pages. Each is empty if there is no such page.
type pager struct {
	Newest, Newer, Older string
	// Partial means that Older comes before this page is full.
	Partial bool
}

// cursorOf is where the page before ended. A key's earlier values are the way back.
func cursorOf(query url.Values, key string) string {
	if cursors := query[key]; len(cursors) > 0 {
		return cursors[len(cursors)-1]
	}
	return ""
}

// pagerOf keeps the rest of the query, which is a search. next is empty on the last page.
func pagerOf(here *url.URL, key, next string, rows int) (p pager) {
	query := here.Query()
	at := func(cursors []string) string {
		other := maps.Clone(query)
		other[key] = cursors[max(0, len(cursors)-mostSteps):]
		return (&url.URL{Path: here.Path, RawQuery: other.Encode()}).String()
	}
	cursors := query[key]
	if len(cursors) > 0 {
		p.Newest = at(nil)
	}
	if len(cursors) > 1 {
		p.Newer = at(cursors[:len(cursors)-1])
	}
	if next != "" {
		p.Older, p.Partial = at(append(slices.Clone(cursors), next)), rows < pageSize
	}
	return p
}
