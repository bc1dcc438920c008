package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/visible"
)

// Problem is one mistake in a configuration, or one warning.
type Problem struct {
	File string
	// Line and Column count from 1; Column counts characters.
	Line    int
	Column  int
	Message string
}

func newProblem(at position, format string, args ...any) Problem {
	return Problem{at.file.name, at.line, at.column, strings.Clone(visible.Cut(fmt.Sprintf(format, args...), maxMessageChars))}
}

// String returns the problem as FILE:LINE:COLUMN: message.
func (p Problem) String() string {
	return fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, p.Message)
}

// Error is a configuration that does not compile.
type Error struct {
	// Problems holds every mistake, up to 1,000, sorted by file, line and column. It is never empty.
	Problems []Problem
	// Warnings holds what [Catalog.Warnings] would have.
	Warnings []Problem
}

// Error returns the problems, one on each line.
func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// sorted also drops repeats, which arise where an anchor or a named lookup is used twice.
func sorted(problems []Problem) []Problem {
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems)
}
