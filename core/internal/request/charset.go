package request

import (
	"bytes"
	"errors"
	"mime"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

var errNotText = errors.New("the answer is not valid in its charset")

// toUTF8 decodes an answer. Bytes that are not valid become U+FFFD, which must
// never be written back as if it were the API's data, so they come with errNotText.
func toUTF8(data []byte, contentType string) ([]byte, error) {
	const replacement = string(utf8.RuneError)
	charset := charsetOf(data, contentType)
	valid := utf8.Valid(data)
	if charset != unicode.UTF8 || !valid {
		decoded, err := charset.NewDecoder().Bytes(data)
		data, valid = decoded, err == nil && !bytes.Contains(decoded, []byte(replacement))
	}
	if data = bytes.TrimPrefix(data, []byte("\uFEFF")); !valid {
		return data, errNotText
	}
	return data, nil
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
	if charset, err := htmlindex.Get(label); err == nil && !strings.HasSuffix(strings.ToLower(label), "ascii") {
		return charset
	}
	return unicode.UTF8
}

var byteOrderMarks = map[string]string{"\uFEFF": "utf-8", "\xFE\xFF": "utf-16be", "\xFF\xFE": "utf-16le"}

// jsonEscape matches a pair of surrogates, a lone one as its group, or any other escape.
var jsonEscape = regexp.MustCompile(`(?i)\\(?:ud[89ab]..\\ud[c-f]|(ud[89a-f])|.)`)

// hasLoneSurrogate finds half of a character in JSON, which encoding/json would replace in silence.
func hasLoneSurrogate(data []byte) bool {
	if !bytes.Contains(data, []byte(`\ud`)) && !bytes.Contains(data, []byte(`\uD`)) {
		return false
	}
	for _, match := range jsonEscape.FindAllSubmatchIndex(data, -1) {
		if match[2] >= 0 {
			return true
		}
	}
	return false
}

// headerToUTF8 takes what is not UTF-8 for ISO-8859-1, which HTTP's headers used to be in.
func headerToUTF8(value string) string {
	if !utf8.ValidString(value) {
		value, _ = charmap.ISO8859_1.NewDecoder().String(value) // Every byte is valid in it.
	}
	return value
}
