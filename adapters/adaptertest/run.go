package adaptertest

import "testing"

// Run holds each conversation as a parallel subtest, with an engine, a store and an API
// of its own. newDriver starts a fresh stand-in for each; it should fail the
// test, in a cleanup, if the stand-in had to refuse anything.
func Run(t *testing.T, newDriver func(t *testing.T) Driver) {
	for name, converse := range map[string]func(*world){
		"Refund":           refund,
		"DirectMessage":    directMessage,
		"TypedAnswer":      typedAnswer,
		"DuplicateEvents":  duplicateEvents,
		"Help":             help,
		"Cancel":           cancel,
		"Bystander":        bystander,
		"Quorum":           quorum,
		"ApprovalsChannel": approvalsChannel,
		"Edit":             edit,
		"Reject":           reject,
		"RejectWithReason": rejectWithReason,
		"Destructive":      destructive,
		"Withdraw":         withdraw,
		"SlowAPI":          slowAPI,
		"Expiry":           expiry,
		"UnknownAndSettle": unknownAndSettle,
		"Pending":          pending,
		"Reveal":           reveal,
		"PagingAndSearch":  pagingAndSearch,
		"LongForm":         longForm,
		"FieldError":       fieldError,
		"Connect":          connect,
		"LongRequest":      longRequest,
		"MarkupAsText":     markupAsText,
		"Plan":             wholePlan,
		"PlanRollsBack":    planRollsBack,
		"PlanIsWithdrawn":  planIsWithdrawn,
		"UnknownStep":      unknownStep,
		"LongPlan":         longPlan,
		"PickSeveral":      pickSeveral,
		"PickAfterSearch":  pickAfterSearch,
		"PickAll":          pickAll,
		"Undo":             undo,
		"GrantEndsEarly":   grantEndsEarly,
		"GrantDoesNotEnd":  grantDoesNotEnd,
		"Offer":            offer,
		"EventAsText":      eventAsText,
		"EventIsOver":      eventIsOver,
		"HookAsks":         hookAsks,
		"Gate":             gate,
		"RunWithValues":    runWithValues,
		"LongResult":       longResult,
		"PrivateFile":      privateFile,
		"German":           speaking("de"),
		"Arabic":           speaking("ar"),
		"Scheduled":        scheduled,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, newDriver(t))
			converse(w)
			t.Logf("the bot's messages are:%s", w.screen())
			for _, seen := range w.driver.Messages() {
				if len(seen.Live) > 0 {
					t.Errorf("%q would ping, unfurl or mask a link in %q", seen.Live, seen.Text)
				}
			}
		})
	}
}
