package adapters

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
)

func TestMenuOfACutListSaysSo(t *testing.T) {
	menu := &core.Selection{ID: "m", Options: []core.Option{{ID: "1", Label: "Invoice"}}, Partial: true}
	if text := textOf(testLayout(Limits{}).menu(core.Result{Selection: menu}, menuView{})); !strings.Contains(text, "there may be more") {
		t.Errorf("the menu reads %q", text)
	}
}

// askMany has ada ask for requests that wait for her or, with "pay", for finance. It returns their ids, newest first.
func (r *rig) askMany(tool string, count int) (ids []string) {
	for i := range count {
		result, err := r.inlet.bridge.worker.engine.Invoke(r.t.Context(), core.InvokeRequest{
			Caller: core.Caller{Platform: "fake", User: "ada", Channel: fmt.Sprint(tool, i)}, Tool: tool,
		})
		if r.must(err); result.Confirmation == nil {
			r.t.Fatal(result.Text)
		}
		ids = slices.Insert(ids, 0, result.Confirmation.ID)
	}
	return ids
}

func TestPendingListsEveryRequestOnceThoughSomeAreDecidedOnTheWay(t *testing.T) {
	r := startRig(t, &fake{})
	waiting := r.askMany("restart", 60)
	want := slices.Concat(waiting, r.askMany("pay", 55))
	lists := func() []posted {
		return slices.DeleteFunc(r.saying(""), func(p posted) bool { return p.Message.Menu == nil })
	}
	var got []string
	r.say("ops", "pending")
	for page := 0; ; page++ {
		r.until("the next page", func() bool { return len(lists()) > page })
		list := lists()[page]
		for _, option := range list.Message.Menu.Options {
			got = append(got, option.ID)
		}
		if !strings.Contains(textOf(list.Message), "There are more") {
			break
		}
		_, err := r.inlet.bridge.worker.engine.Cancel(t.Context(), core.CancelRequest{Caller: core.Caller{Platform: "fake", User: "ada"}, Confirmation: got[len(got)-1]})
		r.must(err)
		r.press("ada", list, "More")
	}
	if !slices.Equal(got, want) {
		t.Errorf("listed %d, want %d:\n%v\n%v", len(got), len(want), got, want)
	}
}

func TestHomeSaysThatThereAreMoreAndHowToReachThem(t *testing.T) {
	r := startRig(t, &fake{})
	r.askMany("restart", 51)
	r.receive(event(EventHome, "ada", "", ""))
	r.until("the home page", func() bool { return len(r.shownHome()) > 0 })
	page := r.shownHome()
	if first, last := textOf(page[0]), textOf(page[len(page)-1]); first != "Waiting for you (more than 50)" || !strings.Contains(last, `"pending"`) {
		t.Errorf("the page starts with %q and ends with %q", first, last)
	}
}
