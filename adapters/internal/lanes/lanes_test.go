package lanes

import (
	"slices"
	"testing"
)

func TestALaneKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	var l Lanes
	var order []int
	passed := make(chan struct{})
	l.Add("slow", func() { <-passed })
	for i := range 3 {
		l.Add("slow", func() { order = append(order, i) })
	}
	l.Add("quick", func() { close(passed) })
	l.Drain()
	if !slices.Equal(order, []int{0, 1, 2}) {
		t.Errorf("they ran as %v", order)
	}
	if l.Add("slow", func() {}) {
		t.Error("work was taken after the drain")
	}
}
