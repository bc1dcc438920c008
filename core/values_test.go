package core_test

import (
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func TestAProposalHoldsTheMessagesValuesWithoutAModel(t *testing.T) {
	t.Parallel()
	proposal, err := newFixture(t).Propose(t.Context(), "refund 20 to dana@example.com for order 1001")
	if got := string(jsonvalue.Encode(proposal.Args)); err != nil || got != `{"amount":20,"email":"dana@example.com"}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAnAmountInDoubtIsAskedAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, editing("exclusiveMinimum: 0}", "exclusiveMinimum: 0, description: In EUR.}"))
	kim := f.user("kim")
	kim.invoke("refund_order", `{"email":"dana@example.com"}`)
	for typed, doubt := range map[string]string{"1.500": "thousands or decimals", "2000 JPY": "counted in EUR", "10-20": "not a range"} {
		if got := kim.say(typed); len(got.Missing) != 1 || !strings.Contains(got.Text, doubt) {
			t.Errorf("%q gave %q", typed, got.Text)
		}
	}
	if got := kim.say("€15"); len(got.Missing) > 0 {
		t.Errorf("the field's own currency gave %q", got.Text)
	}
}

func TestARequestWithItsValuesGoesStraightToTheCard(t *testing.T) {
	t.Parallel()
	kim := newFixture(t).user("kim")
	if got := kim.say("refund 20 to dana@example.com for the keyboard"); got.Confirmation == nil {
		t.Errorf("there is no card: %s", got.Text)
	}
	if got := kim.say("refund 10 or 20 to dana@example.com"); len(got.Missing) != 1 || got.Missing[0].Name != "amount" {
		t.Errorf("the amount alone should be asked for: %s", got.Text)
	}
}
