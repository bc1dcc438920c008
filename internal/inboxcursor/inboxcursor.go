// Package inboxcursor writes and reads a position in a person's inbox. Buttons keep it, so its form never changes.
package inboxcursor

import "regexp"

// End is the position in a list of which nothing is left.
const End = "-"

// Cursor holds the id of the last confirmation that was seen in each list. The zero value is the start.
type Cursor struct{ Waiting, Asked string }

func (c Cursor) String() string { return c.Waiting + "." + c.Asked }

var form = regexp.MustCompile(`^(?:([0-9a-v]{26}|-)?\.([0-9a-v]{26}|-)?)?$`)

// Parse is the inverse of [Cursor.String]. No text is the start, which it also gives when it fails.
func Parse(text string) (Cursor, bool) {
	match := form.FindStringSubmatch(text)
	if match == nil {
		return Cursor{}, false
	}
	return Cursor{Waiting: match[1], Asked: match[2]}, true
}
