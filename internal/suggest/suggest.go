// Package suggest finds the name that a misspelt one was meant to be.
// It ignores case, and suggests nothing that is more than three edits away.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the first of the known names that are nearest to name, or
// false if none is near enough to be a slip of the hand.
func Closest(name string, known []string) (string, bool) {
	const maxEdits, maxLength = 3, 200
	if len(name) > maxLength { // The work grows with its square.
		return "", false
	}
	best, limit := "", min(maxEdits, (len(name)+2)/3)
	for _, candidate := range known {
		if max(len(name)-len(candidate), len(candidate)-len(name)) > limit {
			continue
		}
		if edits := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); edits <= limit {
			best, limit = candidate, edits-1
		}
	}
	return best, best != ""
}

// Hint is the end of an error message: `; did you mean "x"?`, or nothing.
func Hint(name string, known []string) string {
	if closest, ok := Closest(name, known); ok {
		return fmt.Sprintf("; did you mean %q?", closest)
	}
	return ""
}
