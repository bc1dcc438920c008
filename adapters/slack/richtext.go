package slack

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/slack-go/slack/slackutilsx"

	"github.com/countersign-bot/countersign/adapters/internal/marks"
)

// body is what a message says. Its text has styles as marks and emoji as names, which only its blocks tell from the same characters typed.
type body struct {
	Text   string          `json:"text"`
	Blocks json.RawMessage `json:"blocks"`
}

func (b body) read(bot string) wording {
	var blocks []richElement
	if json.Unmarshal(b.Blocks, &blocks) == nil && len(blocks) > 0 {
		var markup strings.Builder
		if writeAll(&markup, blocks) {
			return readMarkup(withLabels(markup.String(), b.Text), bot)
		}
	}
	said := readMarkup(b.Text, bot)
	said.text = marks.Bare(said.text)
	return said
}

// withLabels gives channels and groups their names, which only the message's text has.
func withLabels(markup, text string) string {
	for _, found := range bracketed.FindAllStringSubmatch(text, maxReferences) {
		markup = strings.ReplaceAll(markup, "<"+found[1]+">", found[0])
	}
	return markup
}

// richElement is a rich_text block, or anything in one.
type richElement struct {
	Type     string        `json:"type"`
	Elements []richElement `json:"elements"`
	// Style is a word for a list, and an object for text.
	Style   json.RawMessage `json:"style"`
	Offset  int             `json:"offset"`
	Indent  uint8           `json:"indent"`
	Text    string          `json:"text"`
	URL     string          `json:"url"`
	Name    string          `json:"name"`
	Unicode string          `json:"unicode"`
	User    string          `json:"user_id"`
	Group   string          `json:"usergroup_id"`
	Channel string          `json:"channel_id"`
	Range   string          `json:"range"`
}

// writeAll writes elements as markup with no styles. It reports false if one is of an unknown kind, whose words would be lost.
func writeAll(out *strings.Builder, elements []richElement) bool {
	for _, element := range elements {
		if !element.write(out) {
			return false
		}
	}
	return true
}

func (e richElement) write(out *strings.Builder) bool {
	escape := slackutilsx.EscapeMessage
	switch e.Type {
	case "rich_text", "rich_text_section", "rich_text_quote", "rich_text_preformatted":
		startLine(out)
		return writeAll(out, e.Elements)
	case "rich_text_list":
		return e.writeList(out)
	case "text":
		var style struct{ Strike bool }
		if json.Unmarshal(e.Style, &style) == nil && style.Strike {
			e.Text = "~" + e.Text + "~" // Without its marks, what was taken back would count.
		}
		out.WriteString(escape(e.Text))
	case "link":
		out.WriteString("<" + strings.NewReplacer("|", "%7C", " ", "%20").Replace(escape(e.URL)) + "|" + escape(e.Text) + ">")
	case "emoji":
		out.WriteString(escape(e.emoji()))
	case "user":
		out.WriteString("<@" + e.User + ">")
	case "usergroup":
		out.WriteString("<!subteam^" + e.Group + ">")
	case "channel":
		out.WriteString("<#" + e.Channel + ">")
	case "broadcast":
		out.WriteString("<!" + e.Range + ">")
	default:
		return false
	}
	return true
}

func (e richElement) writeList(out *strings.Builder) bool {
	for i, item := range e.Elements {
		marker := "• "
		if string(e.Style) == `"ordered"` {
			marker = strconv.Itoa(e.Offset+i+1) + ". "
		}
		startLine(out)
		out.WriteString(strings.Repeat("    ", int(e.Indent)) + marker)
		if !writeAll(out, item.Elements) {
			return false
		}
	}
	return true
}

func startLine(out *strings.Builder) {
	if !strings.HasSuffix(out.String(), "\n") {
		out.WriteByte('\n')
	}
}

// emoji is the name for one that has no character, such as a workspace's own.
func (e richElement) emoji() string {
	var runes []rune
	for digits := range strings.SplitSeq(e.Unicode, "-") {
		point, err := strconv.ParseInt(digits, 16, 32)
		if err != nil {
			return ":" + e.Name + ":"
		}
		runes = append(runes, rune(point))
	}
	return string(runes)
}
