package transcript

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/duration"
)

// comparePlan looks at a card's steps, undos and timer.
func (p *player) comparePlan(c *comparison, want expectedCard, card *core.Confirmation) {
	if want.EndsIn != nil {
		var left time.Duration
		if !card.EndsAt.IsZero() {
			left = card.EndsAt.Sub(p.now)
		}
		c.add("card ends in", want.EndsIn.String(), left.String())
	}
	c.contains("the card's alarm", want.Alarm, card.Alarm, true)
	p.compareUndo(c, "card undo", want.Undo, card.Undo)
	if want.Steps == nil {
		return
	}
	wanted := *want.Steps
	c.add("card steps", strconv.Itoa(len(wanted)), strconv.Itoa(len(card.Steps)))
	for i, step := range card.Steps[:min(len(wanted), len(card.Steps))] {
		key := fmt.Sprint("step ", i+1)
		p.comparePart(c, key, wanted[i].expectedPart, step)
		p.compareUndo(c, key+" undo", wanted[i].Undo, step.Undo)
	}
}

func (p *player) compareUndo(c *comparison, key string, want *expectedUndo, undo *core.Undo) {
	switch {
	case want == nil:
	case undo == nil:
		c.add(key, "one", "none")
	default:
		p.comparePart(c, key, want.expectedPart, core.Step{Tool: undo.Tool, Summary: undo.Summary, State: undo.State, Request: undo.Request})
		if want.After.Duration != 0 {
			c.add(key+" after", duration.Format(want.After.Duration), undo.After)
		}
	}
}

func (p *player) comparePart(c *comparison, key string, want expectedPart, got core.Step) {
	c.text(key+" tool", want.Tool, got.Tool)
	c.text(key+" summary", want.Summary, got.Summary)
	c.text(key+" state", strings.ToLower(want.State), string(got.State))
	c.request(key+" request", want.expectedRequest, p.shown(got.Request))
}
