package core_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
)

func TestPressUnderAnotherContextVoidsTheOldWork(t *testing.T) {
	t.Parallel()
	for name, press := range map[string]func(dana person, pending, failed *core.Confirmation) answer{
		"approve": func(dana person, pending, _ *core.Confirmation) answer { return dana.approve(pending) },
		"edit":    func(dana person, pending, _ *core.Confirmation) answer { return dana.edit(pending, `{"amount":7}`) },
		"retry":   func(dana person, _, failed *core.Confirmation) answer { return dana.retry(failed) },
	} {
		t.Run(name, func(t *testing.T) {
			dana := newFixture(t).user("dana").under("a")
			failed := dana.sent(dana.refund("4"), http.StatusUnprocessableEntity)
			pending, other := dana.refund("5"), dana.refund("600")
			press(dana.under("b"), pending, failed).fails(core.CodeStale).says("context")
			dana.wantState(pending, core.StateSuperseded)
			dana.wantState(other, core.StateSuperseded)
			dana.wantWrites(1)
		})
	}
}

func TestContextOfAnotherConversationOrPersonVoidsNoMore(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana").under("a")
	pressed, other := dana.refund("5"), dana.refund("600")
	dana.under("b").with(func(c *core.Caller) { c.Channel = "elsewhere" }).approve(pressed).fails(core.CodeStale)
	f.user("fay").under("b").approve(other).card()

	onSlack := f.slack("U_DANA").refund("5")
	linked := f.user("dana").under("b").with(func(c *core.Caller) { c.Channel = "" })
	linked.approve(onSlack).fails(core.CodeForbidden)
	f.wantState(onSlack, core.StatePending)
}

func TestConnectGoesOnUnderTheCallersContext(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, editing("method: GET, path: /notes}", `method: POST, path: "/notes/${{ context.tenant }}"}`)).user("dana")
	dana.under("a").invoke("my_notes", `{}`).fails(core.CodeNotConnected)
	if url := dana.under("b").connect(ownToken).card().Request.URL; !strings.HasSuffix(url, "/notes/b") {
		t.Errorf("a card for %s", url)
	}
}
