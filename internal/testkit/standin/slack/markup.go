package slackstandin

import (
	"regexp"
	"slices"
	"strings"
)

var (
	escape   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	unescape = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")

	markedPing = regexp.MustCompile(`<(@[UW]|!here|!channel|!everyone|!subteam\^)[^>]*>`)
	barePing   = regexp.MustCompile(`(?:^|\W)@\w+`)
	address    = regexp.MustCompile(`https?://[^\s<>|]+`)
)

// mentioned lists the users and groups in a message's rich text. No value can make such an element, so these are meant.
func mentioned(args node) (ids []string) {
	for _, block := range args.list("blocks") {
		block.walk(func(n node) {
			if n.kind() == "user" || n.kind() == "usergroup" {
				ids = append(ids, n.str(n.kind()+"_id"))
			}
		})
	}
	return ids
}

// inspect records and returns whom else a message would notify, and what Slack would fetch for it.
func (s *Server) inspect(args node, unfurls bool) []string {
	pingsBefore, unfurlsBefore := len(s.pings), len(s.unfurls)
	text := args.str("text")
	for _, id := range mentioned(args) {
		text = strings.TrimPrefix(strings.TrimPrefix(text, "<@"+id+"> "), "<!subteam^"+id+"> ")
	}
	markup := func(text string, linksNames bool) {
		s.pings = append(s.pings, markedPing.FindAllString(text, -1)...)
		if linksNames {
			s.pings = append(s.pings, barePing.FindAllString(markedPing.ReplaceAllString(text, ""), -1)...)
		}
		if unfurls {
			s.unfurls = append(s.unfurls, address.FindAllString(text, -1)...)
		}
	}
	markup(text, args.is("link_names", true) || args.str("parse") == "full")
	for _, block := range args.list("blocks") {
		block.walk(func(n node) {
			switch n.kind() {
			case "mrkdwn", "markdown":
				markup(n.str("text"), !n.is("verbatim", true))
			case "link":
				markup(n.str("url"), false)
			case "broadcast":
				s.pings = append(s.pings, string(encode(n)))
			}
		})
	}
	return slices.Concat(s.pings[pingsBefore:], s.unfurls[unfurlsBefore:])
}

const longestLabel = 40

// typed is text as Slack's client sends it: escaped, with addresses in angle brackets.
func typed(text string) string {
	var out strings.Builder
	last := 0
	for _, span := range address.FindAllStringIndex(text, -1) {
		link := text[span[0]:span[1]]
		// The client labels a long address with its start.
		if _, bare, _ := strings.Cut(link, "://"); len([]rune(bare)) > longestLabel {
			link += "|" + string([]rune(bare)[:longestLabel]) + "…"
		}
		out.WriteString(escape.Replace(text[last:span[0]]) + "<" + escape.Replace(link) + ">")
		last = span[1]
	}
	return out.String() + escape.Replace(text[last:])
}
