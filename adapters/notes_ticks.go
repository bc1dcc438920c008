package adapters

import (
	"context"

	"github.com/countersign-bot/countersign/core"
)

// ticks is the note of what a person has ticked so far, on all the pages of a menu that takes several.
type ticks struct {
	// Options are ids, in the menu's order.
	Options []string `json:"options,omitempty"`
	// Names are as many of their labels as fit a line.
	Names string `json:"names,omitempty"`
}

func (n notes) ticksKey(menu string) string { return n.key("ticks", menu) }

// ticksOf reads nothing for a result that has no such menu.
func (n notes) ticksOf(ctx context.Context, result core.Result) (ticked ticks, err error) {
	if menu := result.Selection; menu != nil && menu.Many > 0 {
		err = n.load(ctx, n.ticksKey(menu.ID), &ticked)
	}
	return ticked, err
}
