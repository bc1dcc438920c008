package console

import (
	"testing"

	"github.com/countersign-bot/countersign/core"
)

func TestControlsFollowActionsAlone(t *testing.T) {
	for _, state := range []core.State{core.StatePending, core.StateUnknown, core.StateFailed, core.StateExpired} {
		for want, actions := range map[string][]core.Action{
			"":           nil,
			" /withdraw": {"escalate", core.ActionWithdraw},
			" /settle succeeded  /settle failed  /retry": {core.ActionSettle, core.ActionRetry},
			" /approve  /reject [reason]  /edit field=value  /reveal  /withdraw": {
				core.ActionApprove, core.ActionReject, core.ActionEdit, core.ActionWithdraw, core.ActionReveal,
			},
		} {
			for _, card := range []core.Confirmation{{}, {Editable: true, Masked: true, Successor: "C2"}} {
				card.State, card.Actions = state, actions
				if got := buttons(nil, &card); got != want {
					t.Errorf("%+v has %q, want %q", card, got, want)
				}
			}
		}
	}
}

func TestACardThatIsAboutToChangeCanBeShownAgain(t *testing.T) {
	card := core.Confirmation{State: core.StateAccepted, Actions: []core.Action{core.ActionSettle}}
	if got, want := buttons(nil, &card), " /settle succeeded  /settle failed  /show"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
