package mcp_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/core"
)

func planner(t *testing.T, protocol string, options *sdk.ClientOptions) client {
	r := rigOver(t, "testdata/plans.yaml")
	return r.connect(r.overPipes(), protocol, options)
}

// approved has the agent's person approve, and gives what the agent then learns.
func (c client) approved(card *core.Confirmation, want core.Status) core.Result {
	c.t.Helper()
	if _, err := c.engine.Confirm(c.t.Context(), core.ConfirmRequest{Caller: dana, Confirmation: card.ID, Destructive: true}); err != nil {
		c.t.Fatal(err)
	}
	return c.call(want, "countersign-status", `{"confirmation":"`+card.ID+`"}`)
}

func (c client) wantSteps(result core.Result, want ...core.State) {
	c.t.Helper()
	var got []core.State
	for _, step := range result.Confirmation.Steps {
		got = append(got, step.State)
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("the steps are %v, want %v", got, want)
	}
}

func TestAgentPicksSeveralOrAll(t *testing.T) {
	t.Parallel()
	c := planner(t, "", nil)
	asked := c.call(core.StatusNeedsSelection, "refund_orders", `{}`)
	from := `{"selection":"` + asked.Selection.ID + `",`
	if !strings.Contains(asked.Text, asked.Selection.All+" stands for all 2") {
		t.Errorf("told %q", asked.Text)
	}
	c.call(core.StatusFailed, "countersign-select", from+`"option":"Mouse","options":["Keyboard"]}`)
	c.call(core.StatusFailed, "countersign-select", from+`"options":["Mouse","Monitor"]}`)
	card := c.call(core.StatusNeedsConfirmation, "countersign-select", from+`"options":["Keyboard","`+asked.Selection.Options[0].ID+`"]}`).Confirmation
	c.wantWrites()
	c.wantSteps(c.approved(card, core.StatusCompleted), core.StateSucceeded, core.StateSucceeded)
	c.wantWrites(`/orders/1/refunds {"amount":5}`, `/orders/9007199254740993/refunds {"amount":5}`)

	menu := c.call(core.StatusNeedsSelection, "refund_orders", `{"amount":6}`).Selection
	c.wantSteps(c.call(core.StatusNeedsConfirmation, "countersign-select", `{"selection":"`+menu.ID+`","options":["`+menu.All+`"]}`), core.StateWaiting, core.StateWaiting)
}

func TestAgentGivesPicksThatTheSchemaOffers(t *testing.T) {
	t.Parallel()
	c := planner(t, "", nil)
	list, err := c.session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range list.Tools {
		schema, _ := json.Marshal(tool.InputSchema)
		if strings.Contains(string(schema), `"properties":{"orders":{"items":{"type":"string"},"maxItems":10`) != (tool.Name == "refund_orders") {
			t.Errorf("%s takes %s", tool.Name, schema)
		}
		if hint := tool.Annotations.DestructiveHint; (hint != nil && *hint) != (tool.Name == "open_door") {
			t.Errorf("%s is annotated %+v", tool.Name, tool.Annotations)
		}
	}
	for _, unfit := range []string{`1`, `{"orders":{}}`, `{"orders":[2]}`, `{"nope":1}`} {
		c.call(core.StatusFailed, "refund_orders", `{"countersign-picks":`+unfit+`}`)
	}
	c.approved(c.call(core.StatusNeedsConfirmation, "refund_orders", `{"countersign-picks":{"orders":[9007199254740993]}}`).Confirmation, core.StatusCompleted)
	c.wantWrites(`/orders/9007199254740993/refunds {"amount":5}`)
}

func TestAgentSeesAPlanRunAndStopsIt(t *testing.T) {
	t.Parallel()
	c := planner(t, "", nil)
	card := c.call(core.StatusNeedsConfirmation, "refund_orders", `{"amount":429,"countersign-picks":{"orders":["1","9007199254740993"]}}`).Confirmation
	c.wantSteps(c.approved(card, core.StatusExecuting), core.StateFailed, core.StateWaiting)
	c.wantSteps(c.call(core.StatusCancelled, "countersign-withdraw", `{"confirmation":"`+card.ID+`"}`), core.StateFailed, core.StateSkipped)
}

func TestALongPlanKeepsTheStepThatFailed(t *testing.T) {
	t.Parallel()
	c := planner(t, "", nil)
	card := c.call(core.StatusNeedsConfirmation, "refund_amounts", `{"amounts":[`+strings.Repeat("1,", 51)+`429,1]}`).Confirmation
	c.wantSteps(c.approved(card, core.StatusFailed), append(slices.Repeat([]core.State{core.StateSucceeded}, 49), core.StateFailed)...)
}

func TestAgentLearnsWhenAGrantEndsAndCannotUndoIt(t *testing.T) {
	t.Parallel()
	c := planner(t, "", nil)
	done := c.approved(c.call(core.StatusNeedsConfirmation, "open_door", `{}`).Confirmation, core.StatusCompleted)
	if card := done.Confirmation; card.EndsAt.IsZero() || len(card.Actions) > 0 || !strings.Contains(done.Text, "end by itself") {
		t.Errorf("%s: %+v", done.Text, card)
	}
}

func TestThePersonPicksSeveralWhereTheProtocolCan(t *testing.T) {
	t.Parallel()
	pickAll := &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, asked *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		var schema struct {
			Properties struct {
				Option struct {
					Items struct{ AnyOf []struct{ Const string } }
				}
			}
		}
		encoded, _ := json.Marshal(asked.Params.RequestedSchema)
		err := json.Unmarshal(encoded, &schema)
		return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"option": []any{schema.Properties.Option.Items.AnyOf[0].Const}}}, err
	}}
	planner(t, "2025-06-18", pickAll).call(core.StatusNeedsSelection, "refund_orders", `{}`)
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		c := planner(t, protocol, pickAll)
		c.wantSteps(c.call(core.StatusNeedsConfirmation, "refund_orders", `{}`), core.StateWaiting, core.StateWaiting)
	}
}

func TestAgentWaitsAtAGate(t *testing.T) {
	t.Parallel()
	c := planner(t, "", nil)
	listed, err := c.session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	gate := listed.Tools[slices.IndexFunc(listed.Tools, func(tool *sdk.Tool) bool { return tool.Name == "release" })]
	if !strings.Contains(gate.Description, "sends nothing") || gate.Annotations.ReadOnlyHint {
		t.Errorf("it is listed as %+v", gate)
	}
	asked := c.call(core.StatusNeedsConfirmation, "release", `{}`)
	if !asked.Confirmation.Gate || !strings.Contains(asked.Text, "Do not go on yet") {
		t.Errorf("told %q of %+v", asked.Text, asked.Confirmation)
	}
	if passed := c.approved(asked.Confirmation, core.StatusCompleted).Confirmation; passed.State != core.StateSucceeded || len(passed.ApprovedBy) != 1 {
		t.Errorf("it ends as %+v", passed)
	}
	c.wantWrites()
}
