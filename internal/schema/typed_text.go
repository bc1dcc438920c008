package schema

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// trim takes off space and the invisible marks that keyboards and copying leave around text.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		const firstTag = 0xE0000 // Tag characters end some flag emoji.
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) && r < firstTag
	})
}

var (
	slackLink = regexp.MustCompile(`^<((?:mailto:|tel:|[a-z]+://)[^|<>\s]*)(?:\|([^<>]*))?>\.?$`)
	codeFence = regexp.MustCompile("(?s)^```(?:json\\s)?(.*)```$")
	wrappers  = [][2]string{
		{"`", "`"}, {`"`, `"`}, {"'", "'"}, {"“", "”"}, {"”", "”"}, {"‘", "’"}, {"„", "“"}, {"«", "»"}, {"「", "」"}, {"<", ">"}, {"*", "*"},
	}
)

func inside(text, open, shut string) (string, bool) {
	rest, opens := strings.CutPrefix(text, open)
	rest, shuts := strings.CutSuffix(rest, shut)
	return trim(rest), opens && shuts
}

// unfence takes off the marks of a code block.
func unfence(text string) string {
	if fenced := codeFence.FindStringSubmatch(text); fenced != nil {
		return trim(fenced[1])
	}
	if code, ok := inside(text, "`", "`"); ok && !strings.Contains(code, "`") {
		return code
	}
	return text
}

// unwrap takes off the quotes, code marks and link markup around a value.
func unwrap(text string) string {
	text = unfence(trim(text))
	const maxLayers = 3
	for range maxLayers {
		if link := slackLink.FindStringSubmatch(text); link != nil {
			return strings.TrimPrefix(strings.TrimPrefix(link[1], "mailto:"), "tel:")
		}
		for _, pair := range wrappers {
			if bare, ok := inside(text, pair[0], pair[1]); ok && bare != "" {
				text = bare
				break
			}
		}
	}
	return text
}

// asciiDigits rewrites the decimal digits of every script.
func asciiDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII || !unicode.IsDigit(r) {
			return r
		}
		// Unicode keeps each script's digits in a run from zero to nine.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, text)
}

func visibleOnly(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
}

// fold makes spellings of one word equal: case, width, digits, spacing, and Arabic vowel marks and letter forms.
func fold(text string) string {
	text = strings.Map(func(r rune) rune {
		if '\u064b' <= r && r <= '\u0652' || r == 'ـ' {
			return -1
		}
		switch r {
		case 'أ', 'إ', 'آ':
			return 'ا'
		case 'ة':
			return 'ه'
		case 'ى':
			return 'ي'
		}
		return r
	}, norm.NFKC.String(visibleOnly(text)))
	return strings.Join(strings.Fields(cases.Fold().String(asciiDigits(text))), " ")
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(fold(words)) {
		set[word] = true
	}
	return set
}

// phraseTable maps each folded phrase of a list with commas to what the list stands for.
func phraseTable[T comparable](lists map[T]string) map[string]T {
	table := map[string]T{}
	for meaning, list := range lists {
		for phrase := range strings.SplitSeq(fold(list), ", ") {
			table[phrase] = meaning
		}
	}
	return table
}
