package doctor

import (
	"slices"
	"testing"

	"github.com/countersign-bot/countersign/internal/catalog"
)

func TestHooksChannelsAreChecked(t *testing.T) {
	checkups := checkupsOf(&catalog.Catalog{Hooks: map[string]*catalog.Hook{
		"alerts": {Channel: "slack:channel:C1"}, "pushes": {Channel: "slack:channel:C1"}, "builds": {Channel: "discord:channel:31"},
	}})
	if !slices.Equal(checkups["slack"].Channels, []string{"C1"}) || !slices.Equal(checkups["discord"].Channels, []string{"31"}) {
		t.Errorf("checked: %+v", checkups)
	}
}
