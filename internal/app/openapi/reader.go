package openapi

import (
	"fmt"
	"slices"
)

// reader reads the document for one purpose, and keeps what stood in the way.
type reader struct {
	doc *document
	// err is the first fault that defeats the purpose.
	err   error
	notes []string
}

func (r *reader) fail(format string, values ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, values...)
	}
}

func (r *reader) note(format string, values ...any) {
	if note := fmt.Sprintf(format, values...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// cannotSend fails for a required part of a request, and notes an optional one.
func (r *reader) cannotSend(required bool, what, why string) {
	if required {
		r.fail("it requires %s, but %s", what, why)
	} else {
		r.note("dropped %s: %s", what, why)
	}
}

func isReference(n *node) bool { return n.get("$ref").is(kindText) }

func (r *reader) target(n *node) *node {
	found, err := r.doc.target(n)
	if err != nil {
		r.fail("%w", err)
	}
	return found
}

// follow resolves a chain of references.
func (r *reader) follow(n *node) *node {
	var seen []*node
	for isReference(n) {
		if slices.Contains(seen, n) {
			r.fail("the reference %s leads back to itself", n.text("$ref"))
			return nil
		}
		seen, n = append(seen, n), r.target(n)
	}
	return n
}
