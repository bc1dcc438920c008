package present

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const (
	// maxTableWidth is what a code block holds in a chat window before it wraps.
	maxTableWidth = 72
	columnGap     = 2
)

// grid holds a list's cells, one line each.
type grid struct {
	labels []string
	rows   [][]string
}

// table returns aligned lines, the heading first, unless they would be unreadable.
func (g grid) table(maxWidth int) (lines []string, fits bool) {
	all := slices.Concat([][]string{g.labels}, g.rows)
	widths := make([]int, len(g.labels))
	for _, row := range all {
		for i, cell := range row {
			if strings.ContainsFunc(cell, rightToLeft) {
				return nil, false
			}
			widths[i] = max(widths[i], displayWidth(cell))
		}
	}
	total := columnGap * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	if len(widths) == 1 || total > maxWidth {
		return nil, false
	}
	for _, row := range all {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-displayWidth(cell)+columnGap))
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines, true
}

// numbered leads each row with the column that names it, or with none if that is negative.
func (g grid) numbered(name int) []string {
	if len(g.labels) == 1 {
		name = 0
	}
	lines := make([]string, len(g.rows))
	for n, row := range g.rows {
		var parts []string
		for i, cell := range row {
			switch {
			case cell == "":
			case i == name:
				parts = slices.Insert(parts, 0, cell)
			default:
				parts = append(parts, g.labels[i]+": "+cell)
			}
		}
		lines[n] = fmt.Sprintf("%d. %s", n+1, strings.Join(parts, " · "))
	}
	return lines
}

// rightToLeft text makes its neighbouring cells change places.
func rightToLeft(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana)
}

func displayWidth(text string) int {
	columns := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
