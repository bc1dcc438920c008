package main

import (
	"strings"
	"testing"
)

func TestProgressLineIsErasedAfterwards(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	for _, progress := range []progressLine{{}, {out: &out}} {
		progress.show(1, 20)
		progress.clear()
	}
	if want := "\r1 of 20 cases\r             \r"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
