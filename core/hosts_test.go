package core_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
)

const adasOrders = `{"email":"ada@example.com"}`

func TestResultNamesItsToolAndUsage(t *testing.T) {
	t.Parallel()
	routed := calling("list_orders", adasOrders)
	routed.Usage = model.Usage{Input: 120, Output: 7}
	dana := newFixture(t, routedBy(&script{replies: []model.Response{routed}})).user("dana")
	if got := dana.say("orders of ada@example.com"); got.Tool != "list_orders" || got.Usage == nil || *got.Usage != (core.Usage{InputTokens: 120, OutputTokens: 7}) {
		t.Errorf("a routed read gave %+v", got.Result)
	}
	for _, got := range []answer{dana.invoke("refund_order", `{}`), dana.answer(`{"email":"ada@example.com","amount":5}`), dana.approve(dana.refund("5"))} {
		if got.Tool != "refund_order" || got.Usage != nil {
			t.Errorf("got %+v", got.Result)
		}
	}
}

func TestHistoryHasTheSizeThatIsSetAndCanBeCleared(t *testing.T) {
	t.Parallel()
	for size, want := range map[string]int{"0": 1, "2": 3, "12": 5} {
		s := &script{replies: []model.Response{{Text: "A."}, {Text: "B."}, {Text: "C."}, {Text: "D."}}}
		f := newFixture(t, routedBy(s), assistant("{history: "+size+"}"))
		dana := f.user("dana")
		for _, text := range []string{"one", "two", "three"} {
			dana.say(text)
		}
		f.must(f.Clear(t.Context(), dana.caller)).is(core.StatusCompleted)
		if dana.say("four"); len(s.seen[2].Messages) != want || len(s.seen[3].Messages) != 1 {
			t.Errorf("history %s: the model saw %v, and once cleared %v", size, s.seen[2].Messages, s.seen[3].Messages)
		}
	}
}

func TestClearingLeavesCardsPending(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana").with(func(c *core.Caller) { c.Context = map[string]any{"tenant": "a"} })
	card := dana.refund("5")
	form := dana.invoke("list_orders", `{}`).is(core.StatusNeedsInput).Form
	f.must(f.Clear(t.Context(), dana.caller))
	f.must(f.Answer(t.Context(), core.AnswerRequest{Caller: dana.caller, Form: form.ID, Args: object(adasOrders)})).fails(core.CodeStale)
	dana.approve(card).is(core.StatusCompleted)
}

func TestACallChoosesRawOrExplained(t *testing.T) {
	t.Parallel()
	s := &script{replies: []model.Response{{Text: "She has orders."}}}
	f := newFixture(t, routedBy(s), listing("instructions: Count them."))
	presenting := func(how string) answer {
		return f.user("dana").with(func(c *core.Caller) { c.Present = how }).invoke("list_orders", adasOrders)
	}
	presenting("").says("Mouse")
	presenting("poem").fails(core.CodeInvalidInput)
	if got := presenting("explained").says("She has orders."); strings.Contains(got.Text, "Mouse") || !strings.Contains(s.seen[0].System, "Count them.") {
		t.Errorf("got %q, from %q", got.Text, s.seen[0].System)
	}
	f = f.replica(listing("present: explained"))
	if presenting("raw").says("Mouse"); len(s.seen) != 1 {
		t.Errorf("the model was asked %d times", len(s.seen))
	}
}

func TestAListHasPagesAndAFileForItsPersonOnly(t *testing.T) {
	t.Parallel()
	f := newFixture(t, listing("max_items: 1"))
	dana := f.user("dana")
	list := dana.invoke("list_orders", adasOrders).List
	f.must(f.More(t.Context(), core.PromptRequest{Caller: f.user("eve").caller, ID: list.ID})).fails(core.CodeForbidden)
	var page []json.RawMessage
	next := f.must(f.More(t.Context(), core.PromptRequest{Caller: dana.caller, ID: list.ID})).says("2")
	if json.Unmarshal(next.Data, &page) != nil || len(page) != 1 || !list.More || next.Tool != "list_orders" {
		t.Errorf("the next page is %+v", next.Result)
	}
	if file := f.must(f.Export(t.Context(), core.PromptRequest{Caller: dana.caller})).File; file.Name != "list_orders.csv" || !strings.Contains(string(file.Content), "Mouse") {
		t.Errorf("the file is %s: %s", file.Name, file.Content)
	}
}

// listing adds a key to the response of list_orders.
func listing(key string) func(*fixture) {
	return editing("\n  refund_order:", "\n      "+key+"\n  refund_order:")
}
