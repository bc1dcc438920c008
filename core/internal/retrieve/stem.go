package retrieve

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/tamil"
)

// stem picks a stemmer by script, and takes Latin letters for English.
// A word may have [foreignStems] too.
func stem(word string) string {
	switch first := firstRune(word); {
	case unicode.Is(unicode.Latin, first):
		return snowball(english.Stem, word)
	case unicode.Is(unicode.Cyrillic, first):
		return snowball(russian.Stem, word)
	case unicode.Is(unicode.Tamil, first):
		return snowball(tamil.Stem, word)
	case unicode.Is(unicode.Arabic, first):
		return stemArabic(word)
	}
	return word
}

func snowball(language func(*snowballstem.Env) bool, word string) string {
	env := snowballstem.NewEnv(word)
	language(env)
	return env.Current()
}

// The affixes are in folded spelling, longest first.
var (
	arabicArticles = []string{"وبال", "وال", "بال", "كال", "فال", "ولل", "لل", "ال"}
	arabicSuffixes = []string{"تها", "ها", "هم", "كم", "نا", "تي", "تك", "ات", "ان", "ون", "ين", "يه", "ه", "ي", "ك"}
)

// minArabicStem is the length of most roots.
const minArabicStem = 3

// WithoutArticle removes the article that Arabic joins to a folded word.
func WithoutArticle(word string) string {
	for _, article := range arabicArticles {
		if rest, ok := strings.CutPrefix(word, article); ok && utf8.RuneCountInString(rest) >= minArabicStem-1 {
			return rest
		}
	}
	return word
}

// stemArabic strips affixes only, which suits dialects better than finding roots does.
func stemArabic(word string) string {
	word = WithoutArticle(word)
	for _, suffix := range arabicSuffixes {
		if rest, ok := strings.CutSuffix(word, suffix); ok && utf8.RuneCountInString(rest) >= minArabicStem {
			word = rest
		}
	}
	return word
}
