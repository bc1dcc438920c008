package openapi

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	maxName         = 64
	maxTitle        = 80
	maxArgumentText = 200
	maxToolText     = 400
)

var (
	markdownLink = regexp.MustCompile(`!?\[([^\]]*)\]\([^)]*\)`)
	htmlTag      = regexp.MustCompile(`(?i)</?(p|br|a|b|i|em|strong|code|ul|ol|li|div|span|h[1-6])(\s[^<>]*)?/?>`)
	pluralCaps   = regexp.MustCompile(`([A-Z]{2})s([^a-z]|$)`)
	capsThenWord = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	wordThenCaps = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	identifier   = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)
	comparisons  = strings.NewReplacer("<=", "_at_most", ">=", "_at_least", "<", "_before", ">", "_after")
)

// oneLine makes a document's text safe in a comment and on a terminal.
func oneLine(s string) string {
	// Most texts need nothing, and every text of the output comes through here.
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) && !strings.Contains(s, "  ") {
		return strings.Trim(s, " ")
	}
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r)
	}), " ")
}

// prose gives a description without its markup, ending at a sentence if it is too long.
func prose(s string, limit int) string {
	if strings.ContainsAny(s, "[<") {
		s = htmlTag.ReplaceAllString(markdownLink.ReplaceAllString(s, "$1"), " ")
	}
	s = oneLine(s)
	cut := visible.Cut(s, limit)
	if end := strings.LastIndex(cut, ". "); cut != s && end > limit/4 {
		return cut[:end+1]
	}
	return cut
}

func title(summary string) string {
	first, _, _ := strings.Cut(prose(summary, maxToolText), ". ")
	return visible.Cut(strings.TrimSuffix(first, "."), maxTitle)
}

// snake turns listHTTPProxies and list-http-proxies into list_http_proxies.
func snake(s string) string {
	if s == strings.ToLower(s) {
		return underscored(s)
	}
	s = pluralCaps.ReplaceAllString(strings.ReplaceAll(s, "OAuth", "Oauth"), "${1}S${2}")
	s = wordThenCaps.ReplaceAllString(capsThenWord.ReplaceAllString(s, "${1}_${2}"), "${1}_${2}")
	return strings.ToLower(underscored(s))
}

func underscored(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "_")
}

// argumentName keeps a name that expressions and every model provider take, and mends any other.
func argumentName(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	if name = underscored(comparisons.Replace(name)); name == "" || unicode.IsDigit(rune(name[0])) {
		name = strings.TrimSuffix("value_"+name, "_")
	}
	return clipped(name, maxName)
}

func clipped(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	if end := strings.LastIndexByte(name[:limit+1], '_'); end > limit/2 {
		return name[:end]
	}
	return name[:limit]
}

// unique numbers a name that is taken.
func unique(name string, taken func(string) bool) string {
	candidate := clipped(name, maxName)
	for i := 2; taken(candidate); i++ {
		suffix := "_" + strconv.Itoa(i)
		candidate = clipped(name, maxName-len(suffix)) + suffix
	}
	return candidate
}

func expression(code string) string { return "${{ " + code + " }}" }

// literal escapes a document's text for a place where expressions are evaluated.
func literal(s string) string { return strings.ReplaceAll(s, "${{", expression(`"${{"`)) }
