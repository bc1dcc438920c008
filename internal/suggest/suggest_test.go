package suggest_test

import (
	"testing"

	"github.com/countersign-bot/countersign/internal/suggest"
)

func TestClosest(t *testing.T) {
	t.Parallel()
	known := []string{"required", "amount", "amounts", "id"}
	for name, want := range map[string]string{"requird": "required", "amuont": "amount", "ID": "id", "colour": "", "": ""} {
		if got, _ := suggest.Closest(name, known); got != want {
			t.Errorf("Closest(%q) = %q, want %q", name, got, want)
		}
	}
}
