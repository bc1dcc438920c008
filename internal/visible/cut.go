package visible

import "strings"

// Line collapses white space into single spaces, shows what is hidden, and then cuts.
func Line(text string, limit int) string {
	return Cut(Text(strings.Join(strings.Fields(text), " ")), limit)
}

// Cut shortens text to at most limit characters, of which the last is then an ellipsis.
func Cut(text string, limit int) string {
	count, end := 0, 0
	for i := range text {
		if count >= limit {
			if limit <= 0 {
				return ""
			}
			return text[:end] + "…"
		}
		count, end = count+1, i
	}
	return text
}
