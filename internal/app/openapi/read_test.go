package openapi_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/countersign-bot/countersign/internal/app/openapi"
)

// inJSON has the operation's keys on line 2.
func inJSON(operation string) string {
	return `{"openapi": "3.0.0", "info": {"title": "Shop"}, "paths": {"/a": {"get": {` + "\n" + operation + "}}}}"
}

// inYAML has the operation's keys from line 6 on.
func inYAML(lines ...string) string {
	return head + "paths:\n  /a:\n    get:\n      " + strings.Join(lines, "\n      ") + "\n"
}

func TestWhatJSONAndYAMLAllowIsRead(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(inJSON(`"summary": "café\/"`))
	if err != nil {
		t.Fatal(err)
	}
	const numbers = `[0.10, 1e3, 123456789012345678901234567890, "7", true, null]`
	for name, c := range map[string]struct{ document, want string }{
		"JSON: an escaped slash":  {inJSON(`"summary": "a\/b\\/c"`), `title: a/b\/c`},
		"JSON: a surrogate pair":  {inJSON(`"summary": "a\ud83d\ude00"`), `title: "a\U0001F600"`},
		"JSON: tabs":              {inJSON("\t\"summary\":\t\"a\\tb\"\n\t"), "title: a b\n"},
		"JSON: a byte order mark": {"\uFEFF" + inJSON(`"summary": "\ud83d\ude00"`), `title: "\U0001F600"`},
		"JSON: UTF-16":            {utf16, "title: café/\n"},
		"JSON: a comma too many":  {inJSON(`"summary": "a\/b",`), "title: a/b\n"},
		"JSON: exact numbers":     {inJSON(`"parameters": [{"name": "q", "in": "query", "schema": {"enum": ` + numbers + `}}]`), numbers},

		"YAML: an escaped slash":          {inYAML(`summary: "a\/b\\/c"`, `description: d\/e`), "title: a/b\\/c\n    description: d\\/e\n"},
		"YAML: a tab after a key":         {inYAML("summary:\ta\t# b"), "title: a\n"},
		"YAML: a tab that starts a block": {inYAML("summary: |", "  \ta", "  b"), "title: a b\n"},
		"YAML: tabs on empty lines":       {inYAML(`summary: "a"`, "\t", "\t# b", "tags:", "-\tc"), "keywords: [c]"},
		"YAML: signs in a list":           {inYAML("tags: [why?, :id]"), "keywords: ['why?', ':id']"},
		"YAML: a control character":       {inYAML("summary: \"a\u0080b\""), "title: a b\n"},
		"YAML: a byte order mark":         {"\uFEFF" + inYAML("summary: a"), "title: a\n"},
		"YAML: all in braces":             {"{openapi: 3.0.0, paths: {/a: {get: {summary: a}}}}", "title: a\n"},
		"YAML: exact numbers":             {inYAML("parameters: [{name: q, in: query, schema: {enum: " + numbers + "}}]"), numbers},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantAll(t, string(importText(t, "api", c.document, local).YAML), c.want)
		})
	}
}

func TestARepeatedKeyKeepsItsFirstPlaceAndItsLastValue(t *testing.T) {
	t.Parallel()
	const paths = `"paths": {"/z": {"get": {"summary": "old"}}, "/a": {"get": {}}, "/z": {"get": {"summary": "new"}}}`
	for _, document := range []string{`{"openapi": "3.0.0", ` + paths + "}", head + paths} {
		before, _, _ := strings.Cut(string(importText(t, "api", document, local).YAML), "get_a:")
		wantAll(t, before, "get_z:\n    title: new\n")
	}
}

func TestASyntaxErrorHasItsPlace(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{inJSON(`"é": "\/" "b": 1`), `line 2, column 11: invalid character '"' after object key:value pair`},
		{inJSON(`"a": "\q"`), "line 2, column 8: invalid character 'q' in string escape code"},
		{inJSON(`"a": 1`) + "\n}", "line 3, column 1: invalid character '}' after top-level value"},
		{inJSON("\"a\": \"caf\xe9\""), "line 2, column 10: the file is not in UTF-8"},
		{inJSON(`"a": ` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)), "exceeded max depth"},
		{inYAML(`summary: "a\/b"`) + "\ttags: []", "line 7, column 1: this line is indented with a tab"},
	} {
		_, err := openapi.Import("api", strings.NewReader(c[0]), local)
		wantAll(t, fmt.Sprint(err), "cannot read api: it is not valid YAML or JSON: ", c[1])
	}
}
