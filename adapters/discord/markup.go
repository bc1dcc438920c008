package discord

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/adapters"
)

const fence = "```"

// Markup writes a block in Discord's Markdown, so that its text reads as typed.
func (a *Adapter) Markup(block adapters.Block) string { return markup(block) }

func markup(block adapters.Block) string {
	switch block.Kind {
	case adapters.BlockCode:
		// Nothing can be escaped inside a fence, and a hidden character would falsify a request.
		if text := block.Text(); !strings.Contains(text, fence) {
			return fence + "\n" + text + "\n" + fence
		}
		return prefixLines("> ", escape(block.Text()))
	case adapters.BlockHeading:
		return "### " + inline(block.Spans)
	case adapters.BlockQuote:
		return prefixLines("> ", inline(block.Spans))
	case adapters.BlockNote:
		return filledLine.ReplaceAllString(inline(block.Spans), "-# $0")
	}
	return inline(block.Spans)
}

var filledLine = regexp.MustCompile(`(?m)^.*\S.*$`)

func prefixLines(prefix, text string) string {
	return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix)
}

// inline escapes each run of plain text as a whole, so that no mark can form across spans.
func inline(spans []adapters.Span) string {
	var out, plain strings.Builder
	for _, span := range spans {
		words := strings.TrimSpace(span.Text)
		before, after, _ := strings.Cut(span.Text, words)
		marked := styled(span, words)
		// Discord misreads two marks that touch.
		touching := out.Len() > 0 && plain.Len() == 0 && before == ""
		if marked == "" || touching {
			plain.WriteString(span.Text)
			continue
		}
		out.WriteString(escape(plain.String()+before) + marked)
		plain.Reset()
		plain.WriteString(after)
	}
	return out.String() + escape(plain.String())
}

// styled returns the words in one of the span's styles, or "" if none is safe around them.
func styled(span adapters.Span, words string) string {
	switch {
	case words == "" || strings.Contains(words, "\n"):
		return ""
	case span.Link:
		return "<" + words + ">" // The brackets keep it from getting a preview.
	case !span.Time.IsZero():
		return "<t:" + strconv.FormatInt(span.Time.Unix(), 10) + ":f>"
	case span.Code && !strings.Contains(words, "`"):
		return "`" + words + "`"
	case span.Strike && !strings.Contains(words, "~"):
		return "~~" + escape(words) + "~~"
	case span.Bold:
		return "**" + escape(words) + "**"
	case span.Italic:
		return "*" + escape(words) + "*"
	}
	return ""
}

var (
	// A plain address stays a link. Angle brackets end it on both sides and stop its preview.
	address = regexp.MustCompile(`(?:^|\s)\(?(https?://[\w.:/?#!$&+,;=%-]*[\w/=])`)
	// Each of these has its last character escaped.
	lineMark = regexp.MustCompile(`(?m)^[ \t]*(?:[#>+-]|\d+\.(?:[ \t]|$))`)
	emoji    = regexp.MustCompile(`^:(?:[\w+-]*[A-Za-z_+-][\w+-]*|\d{3,}):`)
)

// escape makes text read as typed.
func escape(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range address.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(escapeMarks(text[done:at[2]]) + "<" + text[at[2]:at[3]] + ">")
		done = at[3]
	}
	return out.String() + escapeMarks(text[done:])
}

func escapeMarks(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if startsMark(text[i:]) {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return lineMark.ReplaceAllStringFunc(out.String(), func(mark string) string {
		last := strings.LastIndexFunc(mark, func(r rune) bool { return !unicode.IsSpace(r) })
		return mark[:last] + `\` + mark[last:]
	})
}

func startsMark(rest string) bool {
	switch rest[0] {
	case '\\', '*', '_', '~', '`', '|', '[', ']', '<':
		return true
	case ':':
		return strings.HasPrefix(rest, "://") || emoji.MatchString(rest)
	case '@':
		return strings.HasPrefix(rest, "@everyone") || strings.HasPrefix(rest, "@here")
	case '.':
		return strings.HasPrefix(rest, ".gg/") // an invite needs no scheme
	}
	return false
}
