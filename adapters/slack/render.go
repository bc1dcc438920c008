package slack

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/units"
)

// All text goes into plain_text or rich_text, in which nothing is markup. mrkdwn is never used.

var limits = adapters.Limits{
	// Slack states no size for msg_blocks_too_long, so this stays under the 12,000 that it allows one markdown block.
	Message: 10_000,
	Block:   3000,
	Blocks:  48, // Of 50: a multiple choice and the buttons take one each.
	Home:    100,

	Options: 100,
	Label:   75,
	Button:  75,

	FormFields:  20,
	FormTitle:   24,
	FieldLabel:  150,
	FieldHint:   300,
	FieldValue:  3000,
	FieldErrors: true,

	Mentions:       true,
	MultipleChoice: true,
	DirectionMarks: true,
}

const (
	maxHeader    = 150
	maxSummary   = 300
	maxViewBytes = 240_000
)

var iconByTone = map[adapters.Tone]string{
	adapters.ToneWaiting: "⏳ ",
	adapters.ToneDanger:  "🛑 ",
	adapters.ToneWarning: "⚠️ ",
	adapters.ToneSuccess: "✅ ",
}

// Markup is the block's bare text, because Slack carries styles beside it.
func (a *Adapter) Markup(block adapters.Block) string { return block.Text() }

// notification is a message's top-level text, the one place that takes markup.
func notification(message adapters.Message) string {
	summary := message.Summary
	if summary == "" {
		summary = message.Blocks[0].Text()
	}
	var mentions strings.Builder
	for _, mention := range message.Mentions {
		opening := "<@"
		if mention.Group {
			opening = "<!subteam^"
		}
		mentions.WriteString(opening + mention.ID + "> ")
	}
	return mentions.String() + slackutilsx.EscapeMessage(clip(summary, maxSummary))
}

func renderMessage(message adapters.Message) []slack.Block {
	var blocks []slack.Block
	if len(message.Mentions) > 0 {
		blocks = append(blocks, renderMentions(message.Mentions))
	}
	icon := iconByTone[message.Tone]
	for _, block := range message.Blocks {
		blocks = append(blocks, renderBlock(block, icon))
		icon = ""
	}
	if menu := message.Menu; menu != nil && menu.Most > 0 {
		blocks = append(blocks, renderMultipleChoice(menu))
	}
	if controls := renderControls(message); len(controls) > 0 {
		blocks = append(blocks, slack.NewActionBlock("", controls...))
	}
	return blocks
}

func renderMentions(mentions []adapters.Mention) slack.Block {
	var elements []slack.RichTextSectionElement
	for _, mention := range mentions {
		var element slack.RichTextSectionElement = slack.NewRichTextSectionUserElement(mention.ID, nil)
		if mention.Group {
			element = slack.NewRichTextSectionUserGroupElement(mention.ID)
		}
		elements = append(elements, element, slack.NewRichTextSectionTextElement(" ", nil))
	}
	return slack.NewRichTextBlock("", slack.NewRichTextSection(elements...))
}

func renderBlock(block adapters.Block, icon string) slack.Block {
	var element slack.RichTextElement = slack.NewRichTextSection(renderSpans(block.Spans)...)
	switch block.Kind {
	case adapters.BlockHeading:
		if units.Len(icon+block.Text()) > maxHeader {
			icon = ""
		}
		return slack.NewHeaderBlock(plain(icon + block.Text()))
	case adapters.BlockNote:
		// Small print cannot show a time in the reader's own zone.
		if !slices.ContainsFunc(block.Spans, func(span adapters.Span) bool { return !span.Time.IsZero() }) {
			return slack.NewContextBlock("", plain(block.Text()))
		}
	case adapters.BlockQuote:
		element = &slack.RichTextQuote{Type: slack.RTEQuote, Elements: renderSpans(block.Spans)}
	case adapters.BlockCode:
		element = &slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: renderSpans(block.Spans)}
	}
	return slack.NewRichTextBlock("", element)
}

func renderSpans(spans []adapters.Span) []slack.RichTextSectionElement {
	var elements []slack.RichTextSectionElement
	for _, span := range spans {
		style := &slack.RichTextSectionTextStyle{Bold: span.Bold, Italic: span.Italic, Strike: span.Strike, Code: span.Code}
		if *style == (slack.RichTextSectionTextStyle{}) {
			style = nil
		}
		switch {
		case !span.Time.IsZero():
			elements = append(elements, slack.NewRichTextSectionDateElement(span.Time.Unix(), "{date_short} {time}", nil, &span.Text))
		case span.Link:
			elements = append(elements, slack.NewRichTextSectionLinkElement(span.Text, span.Text, style))
		case span.Text != "":
			elements = append(elements, slack.NewRichTextSectionTextElement(span.Text, style))
		}
	}
	return elements
}

func renderOptions(menu *adapters.Menu) []*slack.OptionBlockObject {
	options := make([]*slack.OptionBlockObject, len(menu.Options))
	for i, option := range menu.Options {
		options[i] = slack.NewOptionBlockObject(option.ID, plain(option.Label), nil)
	}
	return options
}

// renderMultipleChoice makes a section, because Slack refuses a multi-select in an actions block.
func renderMultipleChoice(menu *adapters.Menu) slack.Block {
	element := slack.NewOptionsMultiSelectBlockElement(slack.MultiOptTypeStatic, plain(menu.Placeholder), menu.ID, renderOptions(menu)...)
	element.MaxSelectedItems = &menu.Most
	for _, option := range element.Options {
		if slices.Contains(menu.Picked, option.Value) {
			element.InitialOptions = append(element.InitialOptions, option)
		}
	}
	return slack.NewSectionBlock(plain(cmp.Or(menu.Placeholder, units.Ellipsis)), nil, slack.NewAccessory(element))
}

func renderControls(message adapters.Message) []slack.BlockElement {
	var controls []slack.BlockElement
	if menu := message.Menu; menu != nil && menu.Most == 0 {
		controls = append(controls, slack.NewOptionsSelectBlockElement(slack.OptTypeStatic, plain(menu.Placeholder), menu.ID, renderOptions(menu)...))
	}
	for _, button := range message.Buttons {
		element := slack.NewButtonBlockElement(button.ID, button.ID, plain(button.Label))
		if button.Style == adapters.StylePrimary || button.Style == adapters.StyleDanger {
			element.Style = slack.Style(button.Style)
		}
		controls = append(controls, element)
	}
	return controls
}

// renderHome leaves out the last messages if the page would be too large.
func renderHome(messages []adapters.Message) slack.HomeTabViewRequest {
	blocks, bytes := []slack.Block{}, 0
	for i, message := range messages {
		more := renderMessage(message)
		if i > 0 {
			more = slices.Insert(more, 0, slack.Block(slack.NewDividerBlock()))
		}
		if bytes += encodedSize(more); bytes > maxViewBytes {
			break
		}
		blocks = append(blocks, more...)
	}
	return slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: blocks}}
}

func encodedSize(blocks []slack.Block) int {
	encoded, _ := json.Marshal(blocks)
	return len(encoded)
}

// plain shows text as it is, :emoji: names included. It is nil for no text, which Slack refuses.
func plain(text string) *slack.TextBlockObject {
	if text == "" {
		return nil
	}
	return &slack.TextBlockObject{Type: slack.PlainTextType, Text: text, Emoji: new(false)}
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return strings.TrimSpace(string(runes[:most-1])) + "…"
	}
	return text
}
