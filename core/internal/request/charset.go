package request

import (
	"bytes"
	"mime"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// notText stands in an answer for bytes that are not valid text. A plain U+FFFD could be the API's own data, while
// this can be told apart wherever the value goes: a fact, a plan's blank or a model's call. No write may hold it.
const (
	notText     = "⟨" + replacement + "⟩"
	replacement = string(utf8.RuneError)
)

// toUTF8 decodes an answer.
func toUTF8(data []byte, contentType string) ([]byte, error) {
	if charset := charsetOf(data, contentType); charset != unicode.UTF8 {
		decoded, err := charset.NewDecoder().Bytes(data)
		if err != nil {
			return nil, err
		}
		data = bytes.ReplaceAll(decoded, []byte(replacement), []byte(notText))
	} else if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte(notText))
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), nil
}

// Garbled reports whether a free-form value holds a part of an answer that was not valid text.
func Garbled(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.Contains(value, notText)
	case []any:
		return slices.ContainsFunc(value, Garbled)
	case map[string]any:
		for name, field := range value {
			if strings.Contains(name, notText) || Garbled(field) {
				return true
			}
		}
	}
	return false
}

// charsetOf goes by a byte order mark, and then by the header. Without a known charset, it is UTF-8.
func charsetOf(data []byte, contentType string) encoding.Encoding {
	_, params, _ := mime.ParseMediaType(contentType)
	label := params["charset"]
	for mark, marked := range byteOrderMarks {
		if bytes.HasPrefix(data, []byte(mark)) {
			label = marked
		}
	}
	// The index takes ASCII for Windows-1252, in which no byte would be invalid.
	if strings.HasSuffix(strings.ToLower(label), "ascii") {
		return unicode.UTF8
	}
	if charset, err := htmlindex.Get(label); err == nil {
		return charset
	}
	if charset, _ := ianaindex.IANA.Encoding(label); charset != nil { // Browsers do not know code pages such as IBM850.
		return charset
	}
	return unicode.UTF8
}

var byteOrderMarks = map[string]string{"\uFEFF": "utf-8", "\xFE\xFF": "utf-16be", "\xFF\xFE": "utf-16le"}

// jsonEscape matches a pair of surrogates, a lone one, or any other escape.
var jsonEscape = regexp.MustCompile(`(?i)\\(?:ud[89ab]..\\ud[c-f]|ud[89a-f][0-9a-f]{2}|.)`)

// markLoneSurrogates finds halves of characters in JSON, which encoding/json would replace in silence.
func markLoneSurrogates(data []byte) []byte {
	if !bytes.Contains(data, []byte(`\ud`)) && !bytes.Contains(data, []byte(`\uD`)) {
		return data
	}
	return jsonEscape.ReplaceAllFunc(data, func(found []byte) []byte {
		if len(found) == len(`\ud800`) {
			return []byte(notText)
		}
		return found
	})
}

// headerToUTF8 takes what is not UTF-8 for ISO-8859-1, which HTTP's headers used to be in.
func headerToUTF8(value string) string {
	if !utf8.ValidString(value) {
		value, _ = charmap.ISO8859_1.NewDecoder().String(value) // Every byte is valid in it.
	}
	return value
}
