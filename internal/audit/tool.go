package audit

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/countersign-bot/countersign/internal/state"
)

// OfTool keeps the chains of a tool, and of the approvals that cover it as a step or an undo, so that a plan
// hides no use of it. A chain whose first event is not among events is kept from the first that names the tool.
func OfTool(events Events, tool string) Events {
	return func(yield func(state.AuditEvent, error) bool) {
		var kept state.ConfirmationID
		for e, err := range events {
			if err == nil && e.Tool != tool && e.Confirmation != kept && !names(e, tool) {
				continue
			}
			if kept = e.Confirmation; !yield(e, err) {
				return
			}
		}
	}
}

// use is where an event's detail names tools.
type use struct {
	Tool  string `json:"tool"`
	Undo  *use   `json:"undo"`
	Steps []use  `json:"steps"`
}

func (u use) of(tool string) bool {
	return u.Tool == tool || u.Undo != nil && u.Undo.of(tool) || slices.ContainsFunc(u.Steps, func(step use) bool { return step.of(tool) })
}

func names(e state.AuditEvent, tool string) bool {
	var detail use
	return bytes.Contains(e.Detail, []byte(tool)) && json.Unmarshal(e.Detail, &detail) == nil && detail.of(tool)
}
