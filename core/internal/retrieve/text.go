package retrieve

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold removes the differences that people do not mean: case, width, accents,
// Arabic vowel marks and letter forms, and the script of digits.
func Fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	var out strings.Builder
	var base rune
	for _, r := range norm.NFKD.String(text) {
		r = unicode.ToLower(r)
		switch {
		case r == 'ـ' || unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		case unicode.IsMark(r):
			if !optionalMark(base, r) {
				out.WriteRune(r)
			}
		case r == 'ß':
			base = r
			out.WriteString("ss")
		default:
			base = r
			out.WriteRune(foldLetter(r))
		}
	}
	return norm.NFC.String(out.String())
}

// optionalMark is false for the marks that make another letter, as in Thai, Hindi, kana and й.
func optionalMark(base, mark rune) bool {
	return unicode.In(base, unicode.Latin, unicode.Greek, unicode.Arabic, unicode.Hebrew) || mark == '\u0308'
}

func foldLetter(r rune) rune {
	switch r {
	case 'ٱ':
		return 'ا'
	case 'ى', 'ی':
		return 'ي'
	case 'ة':
		return 'ه'
	case 'ک':
		return 'ك'
	case 'ς':
		return 'σ'
	case 'ı':
		return 'i'
	case 'ł':
		return 'l'
	case 'đ':
		return 'd'
	}
	for _, zero := range [...]rune{'٠', '۰', '०', '๐'} {
		if zero <= r && r <= zero+9 {
			return '0' + r - zero
		}
	}
	return r
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Words returns the folded words of a text. A run of a script without spaces is one word.
func Words(text string) []string {
	var words []string
	for _, word := range split(text) {
		if word = Fold(word); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// split yields each word as written, with its offset. A decimal number is one word.
func split(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start, previous := -1, ' '
		for i, r := range text {
			if r >= utf8.RuneSelf && (unicode.IsMark(r) || r != '\u200b' && unicode.Is(unicode.Cf, r)) {
				continue
			}
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r) ||
				r == '.' && unicode.IsDigit(previous) && unicode.IsDigit(firstRune(text[i+1:]))
			if start >= 0 && (!inWord || spaceless(r) != spaceless(previous)) {
				if !yield(start, text[start:i]) {
					return
				}
				start = -1
			}
			if inWord && start < 0 {
				start = i
			}
			previous = r
		}
		if start >= 0 {
			yield(start, text[start:])
		}
	}
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// Spaceless reports whether a word is in a script where spaces do not mark off
// words, or, as in Korean, do not part a word from its particles.
func Spaceless(word string) bool { return spaceless(firstRune(word)) }

func spaceless(r rune) bool {
	return r >= '\u0e00' && (r == 'ー' || r == 'ｰ' || r == 'ﾞ' || r == 'ﾟ' || unicode.In(r, unicode.Han, unicode.Hiragana,
		unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// IsNumber reports whether a word starts with a digit and holds no letter.
func IsNumber(word string) bool {
	return unicode.IsDigit(firstRune(word)) && !strings.ContainsFunc(word, unicode.IsLetter)
}

// camelParts splits getUserName. It returns nothing for a word of one part.
func camelParts(word string) []string {
	var parts []string
	start, previous := 0, ' '
	for i, r := range word {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			parts, start = append(parts, word[start:i]), i
		}
		previous = r
	}
	if start == 0 {
		return nil
	}
	return append(parts, word[start:])
}

// addresses are links, emails and mentions, plain or in a chat platform's brackets.
var addresses = regexp.MustCompile(`<(?:[@#!]|mailto:|https?:)[^<>]*>|(?i:https?)://[!-~]+|[\w.+%-]*@[\w.-]+`)

// WithoutAddresses blanks links, emails and mentions, whose words say nothing of what is wanted.
func WithoutAddresses(text string) string {
	if !strings.ContainsAny(text, "@<") && !strings.Contains(text, "://") {
		return text
	}
	var out strings.Builder
	for field := range strings.SplitAfterSeq(text, " ") {
		if strings.ContainsAny(field, "@<:") {
			field = addresses.ReplaceAllLiteralString(field, " ")
		}
		out.WriteString(field)
	}
	return out.String()
}
