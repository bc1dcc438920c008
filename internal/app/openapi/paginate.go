package openapi

import (
	"regexp"
	"slices"
	"strings"
)

// Names are compared in snake case.
var (
	cursorParameters = strings.Fields("cursor page_token next_token next_page_token next_cursor start_cursor continuation_token after marker starting_after")
	cursorFields     = strings.Fields("next_cursor next_page_token next_token end_cursor continuation_token next_marker")
	cursorHolders    = strings.Fields("meta metadata response_metadata pagination paging page_info")
	addressFormats   = strings.Fields("uri uri-reference url iri iri-reference")

	fromOne  = regexp.MustCompile(`(?i)\b(1|one)[- ](based|indexed)|start\w* (at|from|with) (1|one)\b`)
	fromZero = regexp.MustCompile(`(?i)\b(0|zero)[- ](based|indexed)|start\w* (at|from|with) (0|zero)\b`)
)

// inferPagination pages a list only where the document leaves no doubt, as a wrong guess would skip records.
func (t *tool) inferPagination(r *reader, answer, body *node) {
	if t.listing == nil {
		return
	}
	cursor, page, offset := t.queryNamed(cursorParameters...), t.queryNamed("page", "page_number"), t.queryNamed("offset", "skip")
	if offset == "" && t.queryNamed("max") != "" {
		offset = t.queryNamed("first")
	}
	paginate, link := object(), r.linkField(body, true)
	switch field, start := r.cursorField(body, true), firstPage(t.queryParameters.get(page)); {
	case preferred(answer.get("headers"), named("link")) != "":
		paginate.put("type", "link")
	case link != "":
		paginate.put("type", "url").put("url", expression("body"+link))
	case cursor != "" && field != "":
		paginate.put("type", "cursor").put("param", cursor).put("cursor", expression("body."+field))
	case cursor == "" && start != "":
		paginate.put("type", "page").put("param", page).set("start", number(start))
	case cursor == "" && typeOf(t.queryParameters.get(offset)) == "integer" && firstPage(t.queryParameters.get(offset)) != "1":
		paginate.put("type", "offset").put("param", offset)
	case cursor+page+offset != "":
		t.note("one page is read: the document does not show how to reach the next")
		return
	default:
		return
	}
	if t.listing.code != "body" {
		paginate.put("items", expression(t.listing.code))
	}
	t.paginate = paginate
}

func (t *tool) queryNamed(names ...string) string {
	for name := range t.queryParameters.all() {
		if slices.Contains(names, snake(name)) {
			return name
		}
	}
	return ""
}

func (r *reader) cursorField(flat *node, descend bool) string {
	for name, schema := range flat.get("properties").all() {
		switch {
		case !identifier.MatchString(name):
		case slices.Contains(cursorFields, snake(name)):
			return name
		case descend && slices.Contains(cursorHolders, snake(name)):
			if inner := r.cursorField(r.flat(schema), false); inner != "" {
				return name + "." + inner
			}
		}
	}
	return ""
}

// linkField returns the way from an answer to the address of its next page, such as .links.next, or "".
func (r *reader) linkField(flat *node, descend bool) string {
	isAddress := func(flat *node) bool { return slices.Contains(addressFormats, flat.text("format")) }
	for name, schema := range flat.get("properties").all() {
		step := "." + name
		if !identifier.MatchString(name) {
			step = "[" + text(name).json() + "]"
		}
		switch next := strings.Contains(strings.ToLower(name), "next"); {
		case next && isAddress(r.flat(schema)):
			return step
		case next && isAddress(r.fieldAt(r.flat(schema), "href")):
			return step + ".href"
		case descend && (slices.Contains(cursorHolders, snake(name)) || snake(name) == "links"):
			if inner := r.linkField(r.flat(schema), false); inner != "" {
				return step + inner
			}
		}
	}
	return ""
}

// firstPage returns "0" or "1", or "" if the parameter does not say where it starts.
func firstPage(parameter *node) string {
	switch stated, description := parameter.text("default"), parameter.text("description"); {
	case typeOf(parameter) != "integer":
		return ""
	case fromOne.MatchString(description):
		return "1"
	case fromZero.MatchString(description):
		return "0"
	case stated == "0" || stated == "1":
		return stated
	case parameter.text("minimum") == "1":
		return "1"
	}
	return ""
}
