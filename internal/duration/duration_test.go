package duration

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30d": 720 * time.Hour, "1d12h": 36 * time.Hour, "1 d 30 m": 24*time.Hour + 30*time.Minute, "1.5d": 36 * time.Hour,
		"-2d": -48 * time.Hour, "90s": 90 * time.Second, "0": 0,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "d", "30", "1.2.3d", "2days", "1w", "999999999d"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %s", text, got)
		}
	}
}
