package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
)

const maxOptionsShown = 50

// headings word each state, and give its colour.
var headings = map[core.State]struct {
	words string
	look  style
}{
	core.StatePending:    {"Needs approval", waiting},
	core.StateExecuting:  {"Being sent", waiting},
	core.StateAccepted:   {"Accepted", waiting},
	core.StateSucceeded:  {"Approved and sent", success},
	core.StateFailed:     {"Failed", alarm},
	core.StateUnknown:    {"Outcome unknown", alarm},
	core.StateRejected:   {"Rejected, and not sent", alarm},
	core.StateCancelled:  {"Withdrawn", faint},
	core.StateExpired:    {"Expired", faint},
	core.StateSuperseded: {"Replaced", faint},
}

func (c *console) render(result core.Result) {
	look, echoed := plain, false
	if result.Error != nil {
		look = alarm
	}
	for _, part := range result.Parts {
		if part.Kind == core.PartEcho {
			echoed = true
		} else {
			c.out.indented(look, "  ", part.Text)
		}
	}
	if result.Selection != nil {
		c.renderMenu(result.Selection)
	}
	if result.Confirmation != nil && (echoed || result.Error == nil) {
		c.renderCard(result.Confirmation)
	}
	if result.Connect != "" {
		c.out.say(faint, "  Type /connect %s", result.Connect)
	}
	c.asking = len(result.Missing) > 0
}

func (c *console) renderMenu(menu *core.Selection) {
	c.out.indented(strong, "  ", menu.Title)
	shown := menu.Options[:min(len(menu.Options), maxOptionsShown)]
	for i, option := range shown {
		c.out.indented(plain, fmt.Sprintf("  %2d. ", i+1), option.Label)
	}
	advice := "Type a number"
	if menu.Partial || len(shown) < len(menu.Options) {
		advice = "There are more: /search WORDS finds them. " + advice
	}
	if menu.CanGoBack {
		advice += `, "back"`
	}
	c.out.say(faint, `  %s or "cancel".`, advice)
}

func (c *console) renderCard(card *core.Confirmation) {
	heading := headings[card.State]
	if card.Destructive && card.State == core.StatePending {
		heading.words, heading.look = "DESTRUCTIVE, needs approval", alarm
	}
	row := func(look style, label, text string) {
		for line := range strings.SplitSeq(hanging(label, text), "\n") {
			c.out.write(heading.look, "  │ ")
			c.out.say(look, "%s", line)
		}
	}
	c.out.indented(heading.look, "  ┌ ", heading.words+": "+card.Title)
	for _, notice := range card.Notices {
		row(waiting, "! ", notice)
	}
	if card.Summary != card.Title {
		row(strong, "", card.Summary)
	}
	if card.State == core.StatePending || c.card == nil || c.card.ID != card.ID {
		for _, detail := range card.Details {
			row(plain, detail.Name+": ", detail.Value)
		}
		row(plain, "", "\n"+requestText(card.Request)+"\n")
	}
	for _, line := range standing(card) {
		row(plain, "", line)
	}
	c.out.write(heading.look, "  └")
	c.out.say(strong, "%s", buttons(card))
	c.card = card
}

func requestText(request core.Request) string {
	lines := []string{request.Method + " " + request.URL}
	for _, name := range slices.Sorted(maps.Keys(request.Headers)) {
		lines = append(lines, name+": "+request.Headers[name])
	}
	if request.Body != "" {
		lines = append(lines, request.Body)
	}
	return strings.Join(lines, "\n")
}

// standing says who has done what, and what came of it.
func standing(card *core.Confirmation) []string {
	people := "Asked by " + cmp.Or(card.Agent, card.RequestedBy.Name) + "."
	var approvers []string
	for _, person := range card.Approvers {
		approvers = append(approvers, person.Name)
	}
	if len(approvers) > 0 {
		people += " Approved by " + strings.Join(approvers, " and ") + "."
	}
	if card.State == core.StateRejected && card.DecidedBy != nil {
		people += " Rejected by " + card.DecidedBy.Name + "."
	}
	lines := []string{people}
	if card.State == core.StatePending {
		lines = append(lines, fmt.Sprintf("Waiting for %s, until %s.", strings.Join(card.Waiting, " and "), card.ExpiresAt.Local().Format("Mon 2 Jan 15:04 MST")))
	}
	if card.Note != "" {
		lines = append(lines, card.Note)
	}
	return lines
}

func buttons(card *core.Confirmation) string {
	switch card.State {
	case core.StatePending:
		row := " /approve  /reject [reason]"
		if card.Editable {
			row += "  /edit field=value"
		}
		if card.Masked {
			row += "  /reveal"
		}
		return row + "  /withdraw"
	case core.StateUnknown:
		return " /settle succeeded  /settle failed  /retry"
	case core.StateFailed:
		return " /retry"
	case core.StateExecuting, core.StateAccepted:
		return " /show"
	}
	return ""
}
