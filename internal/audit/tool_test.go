package audit

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/state"
)

func TestAToolsEventsIncludeTheApprovalsThatCoverIt(t *testing.T) {
	t.Parallel()
	broken := errors.New("broken")
	events := func(yield func(state.AuditEvent, error) bool) {
		for i, line := range []string{
			`own revoke {}`,
			`other note {"arguments":{"tool":"revoke"}}`,
			`plan leave {"steps":[{"tool":"note"},{"tool":"revoke"}]}`, `plan leave {}`,
			`timed grant {"undo":{"tool":"revoke"}}`,
			`later note {}`,
			`cut leave {"tool":"note"}`, `cut leave {"tool":"revoke"}`,
		} {
			parts := strings.Fields(line)
			if !yield(state.AuditEvent{Confirmation: state.ConfirmationID(parts[0]), Seq: i, Tool: parts[1], Detail: []byte(parts[2])}, nil) {
				return
			}
		}
		yield(state.AuditEvent{Seq: 8}, broken)
	}
	var kept []int
	var last error
	for e, err := range OfTool(events, "revoke") {
		kept, last = append(kept, e.Seq), err
	}
	if fmt.Sprint(kept) != "[0 2 3 4 7 8]" || !errors.Is(last, broken) {
		t.Errorf("kept %v, ending with %v", kept, last)
	}
}
