package slackstandin

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"time"
)

const (
	maxMessageBlocks = 50
	maxViewBlocks    = 100
	maxViewBytes     = 250_000
	maxInputLength   = 3000
	// Slack names the error msg_blocks_too_long but not its threshold, so this one is assumed.
	maxMessageLength = 13_000
)

const multiSelect = "multi_static_select"

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// checker collects the ways in which Block Kit breaks Slack's rules.
type checker struct{ faults []string }

func (c *checker) fault(format string, args ...any) {
	c.faults = append(c.faults, fmt.Sprintf(format, args...))
}

func (c *checker) within(what string, n, least, most int) {
	if n < least || n > most {
		c.fault("%s is %d, outside %d to %d", what, n, least, most)
	}
}

// text checks a required text object, which may be plain_text or one of the other kinds.
func (c *checker) text(what string, object node, most int, otherKinds ...string) {
	if kind := object.kind(); kind != "plain_text" && !slices.Contains(otherKinds, kind) {
		c.fault("%s has type %q", what, kind)
	}
	c.within("the length of "+what, length(object.str("text")), 1, most)
}

func (c *checker) optionalText(what string, object node, most int) {
	if object != nil {
		c.text(what, object, most)
	}
}

func (c *checker) unique(what, id string, seen map[string]bool) {
	c.within("the length of "+what, length(id), 0, 255)
	if id != "" && seen[id] {
		c.fault("%s %q is repeated", what, id)
	}
	seen[id] = true
}

func (c *checker) view(view node) {
	c.blocks(view.list("blocks"), maxViewBlocks)
	c.within("the length of private_metadata", length(view.str("private_metadata")), 0, 3000)
	c.within("the length of callback_id", length(view.str("callback_id")), 0, 255)
	c.within("the view's size", len(encode(view)), 0, maxViewBytes)
	if view.kind() == "home" {
		return
	}
	c.text("the modal's title", view.obj("title"), 24)
	c.optionalText("the modal's close button", view.obj("close"), 24)
	hasInput := slices.ContainsFunc(view.list("blocks"), func(block node) bool { return block.kind() == "input" })
	if hasInput || view.obj("submit") != nil {
		c.text("the modal's submit button", view.obj("submit"), 24)
	}
}

func (c *checker) blocks(blocks []node, most int) {
	c.within("the number of blocks", len(blocks), 0, most)
	ids := map[string]bool{}
	for _, block := range blocks {
		c.unique("block_id", block.str("block_id"), ids)
		c.block(block)
	}
}

func (c *checker) block(block node) {
	elements := block.list("elements")
	switch block.kind() {
	case "divider":
	case "header":
		c.text("a header", block.obj("text"), 150)
	case "markdown":
		c.within("the length of a markdown block", length(block.str("text")), 1, 12_000)
	case "section":
		c.section(block)
	case "context":
		c.within("the number of context elements", len(elements), 1, 10)
		for _, element := range elements {
			c.text("a context element", element, 3000, "mrkdwn")
		}
	case "actions":
		c.within("the number of actions", len(elements), 1, 25)
		ids := map[string]bool{}
		for _, element := range elements {
			c.unique("action_id", element.str("action_id"), ids)
			if c.element(element); element.kind() == multiSelect {
				c.fault("an actions block cannot hold a multi-select")
			}
		}
	case "input":
		c.text("an input's label", block.obj("label"), 2000)
		c.optionalText("an input's hint", block.obj("hint"), 2000)
		c.element(block.obj("element"))
	case "rich_text":
		block.walk(c.richText)
	default:
		c.fault("a block has type %q", block.kind())
	}
}

func (c *checker) section(block node) {
	fields := block.list("fields")
	if len(fields) == 0 || block.obj("text") != nil {
		c.text("a section's text", block.obj("text"), 3000, "mrkdwn")
	}
	c.within("the number of fields", len(fields), 0, 10)
	for _, field := range fields {
		c.text("a section's field", field, 2000, "mrkdwn")
	}
	if accessory := block.obj("accessory"); accessory != nil {
		c.element(accessory)
	}
}

func (c *checker) richText(n node) {
	switch n.kind() {
	case "rich_text", "rich_text_section", "rich_text_preformatted", "rich_text_quote", "rich_text_list":
		if len(n.list("elements")) == 0 {
			c.fault("a %s is empty", n.kind())
		}
	case "text":
		if n.str("text") == "" {
			c.fault("a rich text element is empty")
		}
	case "date":
		if n.str("format") == "" || n["timestamp"] == nil {
			c.fault("a date lacks its format or timestamp")
		}
	case "link", "user", "usergroup", "broadcast", "channel", "emoji":
	default:
		c.fault("a rich text element has type %q", n.kind())
	}
}

func (c *checker) element(element node) {
	c.within("the length of action_id", length(element.str("action_id")), 0, 255)
	c.optionalText("a placeholder", element.obj("placeholder"), 150)
	if confirm := element.obj("confirm"); confirm != nil {
		c.text("a dialog's title", confirm.obj("title"), 100)
		c.text("a dialog's text", confirm.obj("text"), 300, "mrkdwn")
		c.text("a dialog's confirm button", confirm.obj("confirm"), 30)
		c.text("a dialog's deny button", confirm.obj("deny"), 30)
	}
	initial := element.str("initial_value")
	switch element.kind() {
	case "button":
		c.text("a button's label", element.obj("text"), 75)
		c.within("the length of a button's value", length(element.str("value")), 0, 2000)
		c.within("the length of a button's url", length(element.str("url")), 0, 3000)
		if style, set := element["style"]; set && style != "primary" && style != "danger" {
			c.fault("a button has style %q", style)
		}
	case "static_select":
		c.options(element, 100)
	case multiSelect:
		c.options(element, 100)
		if _, set := element["max_selected_items"]; set {
			c.within("max_selected_items", selectionLimit(element), max(1, len(initialOptions(element))), math.MaxInt)
		}
		if initial, set := element["initial_options"].([]any); set && len(initial) == 0 {
			c.fault("initial_options is empty")
		}
	case "radio_buttons", "checkboxes":
		c.options(element, 10)
	case "overflow":
		c.options(element, 5)
	case "plain_text_input":
		c.within("max_length", inputLimit(element), 1, maxInputLength)
		c.within("the length of initial_value", length(initial), 0, inputLimit(element))
	case "number_input":
		if _, set := element["is_decimal_allowed"]; !set || initial != "" && !takesNumber(element, initial) {
			c.fault("a number input lacks is_decimal_allowed, or cannot hold %q", initial)
		}
	case "datepicker":
		if date := element.str("initial_date"); date != "" {
			if _, err := time.Parse(time.DateOnly, date); err != nil {
				c.fault("initial_date is %q", date)
			}
		}
	case "datetimepicker":
		if seconds, set := element["initial_date_time"].(float64); set && (seconds < 1e9 || seconds >= 1e10) {
			c.fault("initial_date_time %.0f does not have ten digits", seconds)
		}
	default:
		c.fault("an element has type %q", element.kind())
	}
}

func (c *checker) options(element node, most int) {
	options := element.list("options")
	c.within("the number of options", len(options), 1, most)
	values := map[string]bool{}
	for _, option := range options {
		c.text("an option's label", option.obj("text"), 75)
		c.optionalText("an option's description", option.obj("description"), 75)
		c.within("the length of an option's value", length(option.str("value")), 1, 75)
		c.unique("an option's value", option.str("value"), values)
	}
	for _, initial := range initialOptions(element) {
		if !slices.ContainsFunc(options, func(option node) bool { return reflect.DeepEqual(option, initial) }) {
			c.fault("the initial option %q is not among the options", initial.label("text"))
		}
	}
}

func initialOptions(element node) []node {
	if initial := element.obj("initial_option"); initial != nil {
		return []node{initial}
	}
	return element.list("initial_options")
}

func selectionLimit(element node) int {
	if limit, set := element["max_selected_items"].(float64); set {
		return int(limit)
	}
	return math.MaxInt
}

func inputLimit(element node) int {
	if limit, set := element["max_length"].(float64); set {
		return int(limit)
	}
	return maxInputLength
}

func takesNumber(element node, typed string) bool {
	parts := plainNumber.FindStringSubmatch(typed)
	return parts != nil && (parts[1] == "" || element.is("is_decimal_allowed", true))
}
