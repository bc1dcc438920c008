package expr

import "testing"

func TestWords(t *testing.T) {
	for source, want := range map[string]string{
		`args.amount > 500`:                                      "amount is over 500",
		`needs.account.is_admin && !args.dry_run`:                "account is admin is true and dry run is false",
		`args.team in ["ops", "pay"] || tool.effect != "write"`:  "team is among ops, pay or tool effect is not write",
		`(args.amount < 1 || args.amount >= 9) && args.dry_run`:  "(args.amount < 1 || args.amount >= 9) && args.dry_run",
		`now().Hour()   <= 6`:                                    "now().Hour() <= 6",
		`args.team == nil`:                                       "args.team == nil",
		`duration("2d") == duration("48h") && args.amount == 10`: `duration("2d") == duration("48h") && args.amount == 10`,
	} {
		template, faults := Compile("${{ "+source+" }}", Scope{Roots: RootArgs | RootNeeds | RootTool, OpenArgs: true, Needs: []string{"account"}})
		if got := template.Words().String(); got != want || faults != nil {
			t.Errorf("%s reads %q, want %q (%v)", source, got, want, faults)
		}
	}
}

func TestDurationTakesDays(t *testing.T) {
	template, _ := Compile(`${{ duration(args.period) == duration("1d 12h") && (let tool = 1; tool) == 1 }}`, Scope{Roots: RootArgs, OpenArgs: true})
	if same, err := template.Bool(&Env{Args: map[string]any{"period": "36h"}}); !same || err != nil {
		t.Errorf("got %t, %v", same, err)
	}
}
