package request

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/listing"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// maxPagesSize ends a paged read, unless max_response is larger still.
const maxPagesSize = 8 << 20

// pastTheEnd are the statuses with which APIs answer for a page after their last.
var pastTheEnd = []int{http.StatusBadRequest, http.StatusNotFound, http.StatusRequestedRangeNotSatisfiable}

// pager gathers the pages of one read.
type pager struct {
	*sender
	*catalog.Paginate
	address *url.URL
	// position is the page number or the offset in address.
	position int
	// path leads to the list in each page.
	path  []string
	pages [][]any
}

func (s *sender) readPages(ctx context.Context) answer {
	address, err := url.Parse(s.Request.URL)
	if err != nil {
		return s.failure(NotSent, messages.AddressInvalid, err)
	}
	p := &pager{sender: s, Paginate: s.Tool.Paginate, address: address}
	p.start()

	var last answer
	var doubt messages.Message
	visited, size := map[string]bool{}, 0
	for count := 1; ; count++ {
		visited[p.address.String()] = true
		page := s.send(ctx, p.address.String())
		if p.counts() && count > 1 && slices.Contains(pastTheEnd, page.Status) {
			// A 400 is also how an API says that it will go no deeper.
			if page.Status == http.StatusBadRequest {
				doubt = messages.Sentences(doubt, messages.PageRefused(count))
			}
			break
		}
		if !page.Problem.IsZero() {
			return failedPage(page, count)
		}
		if doubt.IsZero() {
			doubt = page.Warning
		}
		fresh := p.add(page.Body)
		if !fresh && p.counts() && count > 1 {
			break
		}
		last, size = page, size+page.size
		found, err := p.advance(page, fresh)
		if err != nil {
			last.More, last.Cause = true, s.scrub(fmt.Errorf("next page: %w", err))
			break
		}
		if !found || visited[p.address.String()] {
			break
		}
		if count >= p.MaxPages || int64(size) >= max(maxPagesSize, s.api.MaxResponse) {
			last.More = true
			break
		}
	}
	if len(p.pages) > 0 {
		last.Body = listing.With(last.Body, p.path, slices.Concat(p.pages...))
	}
	last.Warning = doubt
	return last
}

// failedPage fails the whole read, because part of a list would pass for all of it.
func failedPage(page answer, count int) answer {
	if count > 1 {
		page.Body, page.Problem = nil, messages.Sentences(messages.PageUnreadable(count), page.Problem)
		if page.Outcome == Done {
			page.Outcome = Unknown
		}
	}
	return page
}

// counts reports whether the client numbers the pages, so that only their content shows the end.
func (p *pager) counts() bool {
	return p.Type == catalog.PageByNumber || p.Type == catalog.PageByOffset
}

// start begins where the tool's own query says, or else at the declared start.
func (p *pager) start() {
	if !p.counts() {
		return
	}
	var err error
	if p.position, err = strconv.Atoi(p.address.Query().Get(p.Param)); err != nil {
		p.moveTo(p.Start)
	}
}

func (p *pager) moveTo(position int) {
	p.position = position
	p.address.RawQuery = setParam(p.address.RawQuery, p.Param, strconv.Itoa(position))
}

// add reports whether the page brought anything new.
func (p *pager) add(body any) bool {
	if len(p.pages) == 0 {
		p.path = p.locate(body)
	}
	items, _ := listing.At(body, p.path).([]any)
	// An API that ignores the parameter, or clamps it, repeats a page.
	repeats := func(earlier []any) bool { return reflect.DeepEqual(earlier, items) }
	if len(items) == 0 || p.counts() && slices.ContainsFunc(p.pages, repeats) {
		return false
	}
	p.pages = append(p.pages, items)
	return true
}

// locate finds the array behind the declared items. Pages are joined there, so
// that the same expression works on the merged body, even one that filters.
func (p *pager) locate(body any) []string {
	lists := listing.All(body)
	if p.Items != nil {
		// Items that fail here fail again, and are reported, where they are shown.
		if items, _, err := p.Items.Value(p.withBody(p.Env, body)); err == nil {
			// An array is unused if spoiling it changes nothing.
			lists = slices.DeleteFunc(lists, func(list listing.List) bool {
				spoiled, _, err := p.Items.Value(p.withBody(p.Env, listing.With(body, list.Path, true)))
				return err == nil && reflect.DeepEqual(items, spoiled)
			})
		}
	}
	list, _ := listing.Main(lists)
	return list.Path
}

// advance moves address to the next page, if there is one.
func (p *pager) advance(page answer, fresh bool) (bool, error) {
	switch {
	case p.Type == catalog.PageByLink:
		link, _ := nextLink(page.header)
		return p.follow(link)
	case p.Type == catalog.PageByURL:
		link, err := p.URL.Display(p.withBody(p.Env, page.Body))
		if err != nil || link == "false" {
			return false, err
		}
		return p.follow(link)
	case p.Type == catalog.PageByCursor:
		cursor, err := p.Cursor.Display(p.withBody(p.Env, page.Body))
		if err != nil || cursor == "" || cursor == "false" {
			return false, err
		}
		p.address.RawQuery = setParam(p.address.RawQuery, p.Param, cursor)
	case !fresh:
		return false, nil
	case p.Type == catalog.PageByOffset:
		p.moveTo(p.position + len(p.pages[len(p.pages)-1]))
	default:
		p.moveTo(p.position + 1)
	}
	return true, nil
}

func (p *pager) follow(link string) (bool, error) {
	if link == "" {
		return false, nil
	}
	next, err := p.address.Parse(link)
	if err != nil {
		return false, errors.New("the link is not a valid address")
	}
	// net/url escapes a space in the path, but one in the query would break the request's line.
	next.RawQuery = strings.ReplaceAll(next.RawQuery, " ", "%20")
	p.address = next
	return true, checkOrigin(next, p.api.API)
}

var (
	linkPattern  = regexp.MustCompile(`<([^>]*)>((?:"[^"]*"|[^,"])*)`)
	paramPattern = regexp.MustCompile(`;\s*([^\s=;]+)\s*=\s*("[^"]*"|[^\s;]*)`)
)

// nextLink reads RFC 8288, where a target may hold commas and rel may list several relations.
func nextLink(header http.Header) (string, bool) {
	for _, link := range linkPattern.FindAllStringSubmatch(strings.Join(header.Values("Link"), ","), -1) {
		for _, param := range paramPattern.FindAllStringSubmatch(strings.ToLower(link[2]), -1) {
			if param[1] == "rel" && slices.Contains(strings.Fields(strings.Trim(param[2], `"`)), "next") {
				return strings.TrimSpace(link[1]), true
			}
		}
	}
	return "", false
}
