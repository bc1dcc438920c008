// Package inbox reads a person's inbox as chat and the console show it: as one list, in which
// what waits for them comes before the rest of what they asked for, and nothing comes twice.
package inbox

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/inboxcursor"
)

// Read returns the next size confirmations of that list. A cursor that is none starts at the top.
func Read(ctx context.Context, engine *core.Engine, caller core.Caller, cursor string, size int) (core.Inbox, error) {
	var page core.Inbox
	at, _ := inboxcursor.Parse(cursor)
	for {
		read, err := engine.InboxPage(ctx, core.InboxRequest{Caller: caller, Cursor: at.String()})
		if err != nil {
			return core.Inbox{}, err
		}
		for _, c := range read.Waiting {
			if len(page.Waiting) == size {
				page.MoreWaiting, page.Cursor = true, at.String()
				return page, nil
			}
			page.Waiting, at.Waiting = append(page.Waiting, c), c.ID
		}
		if read.MoreWaiting {
			continue
		}
		at.Waiting = inboxcursor.End
		for _, c := range read.Asked {
			switch {
			case alsoWaits(c):
			case len(page.Waiting)+len(page.Asked) == size:
				page.MoreAsked, page.Cursor = true, at.String()
				return page, nil
			default:
				page.Asked = append(page.Asked, c)
			}
			at.Asked = c.ID
		}
		if !read.MoreAsked {
			return page, nil
		}
	}
}

// alsoWaits reports whether someone's own request is among those that wait for them.
func alsoWaits(c core.Confirmation) bool {
	underWay := c.State == core.StateExecuting || c.State == core.StateAccepted
	return slices.Contains(c.Actions, core.ActionApprove) || !underWay && slices.Contains(c.Actions, core.ActionSettle)
}
