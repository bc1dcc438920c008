package adapters

import (
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
)

func TestMenuOfACutListSaysSo(t *testing.T) {
	menu := &core.Selection{ID: "m", Options: []core.Option{{ID: "1", Label: "Invoice"}}, Partial: true}
	if text := textOf(testLayout(Limits{}).menu(core.Result{Selection: menu}, 0)); !strings.Contains(text, "there may be more") {
		t.Errorf("the menu reads %q", text)
	}
}
