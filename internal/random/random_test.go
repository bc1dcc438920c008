package random

import (
	"bytes"
	"testing"
	"time"

	"github.com/google/uuid"
)

func TestOnlyASeedRepeats(t *testing.T) {
	t.Parallel()
	if a, b := Seeded(1).Text(), Seeded(1).Text(); a != b || len(a) != 26 || a == Seeded(2).Text() {
		t.Errorf("seeded: %s and %s", a, b)
	}
	if a, b := New().Text(), New().Text(); a == b {
		t.Errorf("two new sources both gave %s", a)
	}
}

// Stored confirmations have ids from package uuid, and listings sort old and new together.
func TestIDsSortByTimeAmongStoredOnes(t *testing.T) {
	t.Parallel()
	source, last := New(), uuid.Must(uuid.NewV7())
	now := time.Now().Add(time.Millisecond)
	for i := range 5000 {
		id := uuid.UUID(source.OrderedID(now.Add(-time.Duration(i))))
		made := time.Unix(id.Time().UnixTime())
		if bytes.Compare(last[:], id[:]) >= 0 || id.Version() != 7 || id.Variant() != uuid.RFC4122 || made.Sub(now).Abs() > 3*time.Millisecond {
			t.Fatalf("%s, made at %v, follows %s", id, made, last)
		}
		last = id
	}
}
