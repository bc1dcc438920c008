package discordstandin

import (
	"regexp"
	"slices"
	"strings"
)

// A rule is one piece of Discord's markup. Its pattern's last group is what a reader sees.
type rule struct {
	starts    string
	pattern   *regexp.Regexp
	lineStart bool
	// nested means that the group holds markup itself.
	nested bool
	// shown, if set, replaces the whole match.
	shown string
}

func pattern(expression string) *regexp.Regexp {
	return regexp.MustCompile(`\A(?s:` + expression + `)`)
}

const emphasised = `((?:\\.|[^\\])+?)`

var (
	maskedLink = pattern(`\[((?:\\.|[^\]\\])+)\]\(<?(https?://[^\s)>]+)>?\)`)

	// The first rule that fits applies. Inside a bare address or code, a backslash is text.
	rules = []rule{
		{starts: `\`, pattern: pattern(`\\([^0-9A-Za-z\s])`)},
		{starts: "`", pattern: pattern("```(?:[a-zA-Z0-9_+.#-]+\n)?\n*(.+?)\n*```")},
		{starts: "`", pattern: pattern("``(.+?)``")},
		{starts: "`", pattern: pattern("`([^`]+)`")},
		{starts: "<", pattern: pattern(`<(https?://[^\s>]+)>`)},
		{starts: "<", pattern: pattern(`<t:-?\d+(?::[a-zA-Z])?>`), shown: "(a time)"},
		{starts: "<", pattern: pattern(`<(?:@[!&]?|#|a?:\w+:|/[\w -]+:)\d+>`), shown: "(a mention)"},
		{starts: "h", pattern: pattern(`(https?://[^\s<]+[^<.,:;"')\]\s])`)},
		{starts: ":", pattern: pattern(`:[a-z_+-][a-z0-9_+-]*:`), shown: "(an emoji)"},
		{starts: "*", pattern: pattern(`\*\*` + emphasised + `\*\*`), nested: true},
		{starts: "*", pattern: pattern(`\*` + emphasised + `\*`), nested: true},
		{starts: "_", pattern: pattern(`__` + emphasised + `__`), nested: true},
		{starts: "_", pattern: pattern(`_` + emphasised + `_\b`), nested: true},
		{starts: "~", pattern: pattern(`~~` + emphasised + `~~`), nested: true},
		{starts: "|", pattern: pattern(`\|\|` + emphasised + `\|\|`), shown: "(a spoiler)"},
		{starts: " #-", pattern: pattern(` *(?:#{1,3}|-#) ()`), lineStart: true},
		{starts: " >", pattern: pattern(` *(?:>|>>>) ()`), lineStart: true},
		{starts: " -*", pattern: pattern(` *[-*] +`), lineStart: true, shown: "• "},
		// Discord numbers a list itself, whatever the later numbers say.
		{starts: " 0123456789", pattern: pattern(` *\d+\. +`), lineStart: true, shown: "(an item) "},
	}
)

// Read returns what a reader sees of a text in Discord's markup, and the targets
// of its masked links. It follows the documented marks, and is not Discord's parser.
func Read(markup string) (text string, links []string) {
	var r reader
	r.read(markup)
	return r.text.String(), r.links
}

type reader struct {
	text  strings.Builder
	links []string
}

func (r *reader) read(markup string) {
	for at := 0; at < len(markup); {
		at += r.step(markup[at:], at == 0 || markup[at-1] == '\n')
	}
}

// step reads one mark or one byte, and returns its length.
func (r *reader) step(rest string, lineStart bool) int {
	if rest[0] == '[' {
		if link := maskedLink.FindStringSubmatch(rest); link != nil {
			r.read(link[1])
			r.links = append(r.links, link[2])
			return len(link[0])
		}
	}
	for _, rule := range rules {
		if strings.IndexByte(rule.starts, rest[0]) < 0 || rule.lineStart && !lineStart {
			continue
		}
		switch match := rule.pattern.FindStringSubmatch(rest); {
		case match == nil:
		case rule.shown != "":
			r.text.WriteString(rule.shown)
			return len(match[0])
		case rule.nested:
			r.read(match[1])
			return len(match[0])
		default:
			r.text.WriteString(match[1])
			return len(match[0])
		}
	}
	r.text.WriteByte(rest[0])
	return 1
}

// read fills in Text and Links.
func (m *Message) read() {
	var lines []string
	m.Links = nil
	marked := func(markup string) {
		text, links := Read(markup)
		lines, m.Links = append(lines, text), append(m.Links, links...)
	}
	marked(m.Content)
	for _, e := range m.Embeds {
		if m.Flags&flagSuppressEmbeds != 0 {
			break // the flag hides a bot's own embeds too
		}
		lines = append(lines, e.Author.Name)
		marked(e.Title)
		marked(e.Description)
		for _, f := range e.Fields {
			marked(f.Name)
			marked(f.Value)
		}
		lines = append(lines, e.Footer.Text)
	}
	m.Text = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

var addressPattern = regexp.MustCompile("(?s)```.+?```|<https?://[^\\s>]+>|(https?://[^\\s<]+)")

// previewed lists the addresses outside code blocks and angle brackets.
func previewed(m Message) []string {
	if m.Flags&flagSuppressEmbeds != 0 {
		return nil
	}
	var addresses []string
	for _, match := range addressPattern.FindAllStringSubmatch(m.Content, -1) {
		if match[1] != "" {
			addresses = append(addresses, match[1])
		}
	}
	return addresses
}
