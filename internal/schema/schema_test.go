package schema_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/schema"
)

func compile(t testing.TB, source string) *schema.Schema {
	t.Helper()
	s, faults := schema.Compile([]byte(source))
	if faults != nil {
		t.Fatalf("Compile(%s): %v", source, faults)
	}
	return s
}

func withField(t testing.TB, property string) *schema.Schema {
	t.Helper()
	return compile(t, `{"type":"object","properties":{"value":`+property+`}}`)
}

func object(text string) map[string]any {
	var value map[string]any
	if err := jsonvalue.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

func messages(problems []schema.Problem) string {
	var all []string
	for _, problem := range problems {
		all = append(all, problem.Message.String())
	}
	return strings.Join(all, " ")
}

func names(fields []schema.Field) string {
	var all []string
	for _, field := range fields {
		all = append(all, field.Name)
	}
	return strings.Join(all, " ")
}

func TestCompileFaults(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{`{"requird":["a"]}`, "requird", `did you mean "required"?`},
		{`{"properties":{"a":{"type":"strng"}}}`, "properties/a/type", `did you mean "string"?`},
		{`{"properties":{"a":"string"}}`, "properties/a", "map of keywords"},
		{`{"properties":{"a":{"required":true}}}`, "properties/a/required", "a list"},
		{`{"properties":{"email":{}},"required":["emial"]}`, "required/0", `did you mean "email"?`},
		{`{"anyOf":[{},{"minLength":-1}]}`, "anyOf/1/minLength", "at least 0"},
		{`{"exclusiveMinimum":true}`, "exclusiveMinimum", "a number"},
		{`{"multipleOf":0}`, "multipleOf", "above 0"},
		{`{"enum":[]}`, "enum", "one or more"},
		{`{"allOf":[]}`, "allOf", "one or more"},
		{`{"properties":[]}`, "properties", "a map"},
		{`{"format":"emial"}`, "format", `did you mean "email"?`},
		{`{"pattern":"(?=a)"}`, "pattern", "RE2"},
		{`{"patternProperties":{"(":{}}}`, "patternProperties/(", "RE2"},
		{`{"dependencies":{}}`, "dependencies", "dependentRequired"},
		{`{"$ref":"http://127.0.0.1:1/s.json"}`, "$ref", "outside this schema"},
		{`{"$ref":"#/$defs/b","$defs":{"a":{}}}`, "$ref", "names no schema"},
		{`{"allOf":[{"$ref":"#"}]}`, "allOf/0/$ref", "back to itself"},
		{`{"maximum":1e999999}`, "", "digits"},
		{`{`, "", "not valid JSON"},
	} {
		s, faults := schema.Compile([]byte(c[0]))
		if s != nil || len(faults) != 1 || strings.Join(faults[0].Path, "/") != c[1] || !strings.Contains(faults[0].Message, c[2]) {
			t.Errorf("%s: got %v; want %q at %s", c[0], faults, c[2], c[1])
		}
	}
}

func TestProblemsAreSentences(t *testing.T) {
	t.Parallel()
	const address = `{"type":"object","properties":{"zip":{"type":"string","minLength":5}},"required":["zip"],"additionalProperties":false}`
	for _, c := range [][3]string{
		{`{"type":"number","exclusiveMinimum":0,"title":"Amount"}`, `0`, "Amount must be a number above 0."},
		{`{"type":"integer","minimum":0,"maximum":100}`, `1.5`, "Value must be a whole number from 0 to 100."},
		{`{"type":"integer"}`, `"1"`, "Value must be a whole number."},
		{`{"type":"string"}`, `1`, "Value must be text."},
		{`{"type":"number","multipleOf":0.01}`, `19.99`, ""},
		{`{"type":"number","multipleOf":0.01}`, `19.999`, "Value must be a number, in steps of 0.01."},
		{`{"maximum":9007199254740992}`, `9007199254740993`, "Value must be a number of at most 9007199254740992."},
		{`{"enum":[9007199254740993]}`, `9007199254740992`, "Value must be 9007199254740993."},
		{`{"const":9007199254740993}`, `9007199254740993`, ""},
		{`{"const":9007199254740993}`, `9007199254740992`, "Value must be 9007199254740993."},
		{`{"const":null}`, `1`, "Value must be null."},
		{`{"enum":[1.5]}`, `1.50`, ""},
		{`{"type":"array","uniqueItems":true}`, `[9007199254740993,9007199254740992]`, ""},
		{`{"type":"array","uniqueItems":true}`, `[1,1.0]`, "Value must be a list without repeats."},
		{`{"type":"number"}`, `1e999999`, "Value holds a number that is too long, or is nested too deeply."},
		{`{"type":"integer","format":"int64","x-a":1,"example":1}`, `9007199254740993`, ""},
		{`{"type":"integer","format":"int32"}`, `2147483648`, "Value must be a whole number that fits in 32 bits."},
		{`{"type":"string","format":"password"}`, `"x"`, ""},
		{`{"type":"string","nullable":true}`, `null`, ""},
		{`{"type":"string","format":"email"}`, `"nobody"`, "Value must be an email address."},
		{`{"type":"string","maxLength":2}`, `"äö"`, ""},
		{`{"type":"string","maxLength":2.0}`, `"ab"`, ""},
		{`{"anyOf":[{"type":"string","format":"uuid"},{"type":"null"}]}`, `"x"`, "Value must be a UUID."},
		{`{"enum":["a","b","c"]}`, `"d"`, "Value must be one of a, b or c."},
		{address, `{}`, "Zip in Value is required, and must be text of at least 5 characters."},
		{address, `{"zip":"12345","x":1}`, "Value can hold only zip."},
		{`{"type":"array","items":` + address + `}`, `[{"zip":"12345"},{"zip":"1"}]`, "Zip in item 2 of Value must be text of at least 5 characters."},
	} {
		s, args := withField(t, c[0]), object(`{"value":`+c[1]+`}`)
		if whole, supplied := messages(s.Check(args)), messages(s.CheckSupplied(args)); whole != c[2] || supplied != c[2] {
			t.Errorf("%s with %s: got %q and %q; want %q", c[0], c[1], whole, supplied, c[2])
		}
	}
}

func TestUndeclaredNames(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`{"type":"object"}`:                          `There is no field called "x".`,
		`{"additionalProperties":false}`:             `There is no field called "x".`,
		`{"additionalProperties":true}`:              "",
		`{"additionalProperties":{"type":"string"}}`: "x must be text.",
		`{"patternProperties":{"^x":{}}}`:            "",
	} {
		if got := messages(compile(t, source).CheckSupplied(object(`{"x":1}`))); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

const payment = `{"type":"object","required":["method"],
	"properties":{"method":{"enum":["bank","card"]},"amount":{"type":"number"},"email":{"type":"string"},"phone":{"type":"string"},
		"gift":{"type":"boolean"},"note":{"type":"string"}},
	"dependentRequired":{"gift":["note"]},
	"oneOf":[{"required":["email"]},{"required":["phone"]}],
	"if":{"properties":{"method":{"const":"bank"}}},
	"then":{"properties":{"iban":{"type":"string"}},"required":["iban"]},
	"else":{"properties":{"amount":{"maximum":100}}}}`

func TestConditions(t *testing.T) {
	t.Parallel()
	s := compile(t, payment)
	for args, want := range map[string]string{
		`{}`:                            "method email",
		`{"method":"bank","phone":"1"}`: "iban",
		`{"method":"card","email":"a","gift":true}`: "note",
		`{"method":"card","email":"a"}`:             "",
	} {
		if got := names(s.Missing(object(args))); got != want {
			t.Errorf("Missing(%s) = %q, want %q", args, got, want)
		}
	}
	for args, want := range map[string]string{
		`{"method":"bank","phone":"1"}`:              "Iban is required, and must be text.",
		`{"method":"card","email":"a","amount":101}`: "With the other values given, Amount must be a number of at most 100.",
		`{"method":"card","email":"a","phone":"1"}`:  "Email and Phone cannot be given together like this.",
		`{"method":"bank","email":"a","iban":"1"}`:   "",
	} {
		if got := messages(s.Check(object(args))); got != want {
			t.Errorf("Check(%s) = %q, want %q", args, got, want)
		}
	}
}

const tree = `{"$id":"https://example.com/same","$ref":"#/definitions/in","definitions":{
	"in":{"type":"object","properties":{"top":{"$ref":"#/definitions/a~1node"},"order_id":{"type":"integer"}},"required":["top","order_id"]},
	"a/node":{"type":"object","properties":{"size":{"type":"integer","minimum":1,"default":1},"kids":{"type":"array","items":{"$ref":"#/definitions/a~1node"}}}}}}`

func TestRecursiveReferences(t *testing.T) {
	t.Parallel()
	s := compile(t, tree)
	const want = "Size in item 1 of Kids in Top must be a whole number of at least 1."
	if got := messages(s.Check(object(`{"order_id":1,"top":{"kids":[{"size":0}]}}`))); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	given := object(`{"top":{"kids":[{}]}}`)
	if got := jsonvalue.Text(s.WithDefaults(given)); got != `{"top":{"kids":[{"size":1}],"size":1}}` || jsonvalue.Text(given) != `{"top":{"kids":[{}]}}` {
		t.Errorf("WithDefaults = %s, leaving %v", got, given)
	}
	field, _ := s.Field("top")
	if alone := compile(t, string(field.Schema)); alone.Check(object(`{"kids":[{"size":0}]}`)) == nil {
		t.Errorf("%s lost its references", field.Schema)
	}
}

func TestWithout(t *testing.T) {
	t.Parallel()
	whole := compile(t, tree)
	s := whole.Without("order_id")
	if shown := string(s.JSON()) + string(s.ForModel()) + s.SearchText(); strings.Contains(shown, "order") {
		t.Errorf("the field is still in %s", shown)
	}
	if got := names(s.Missing(nil)) + "|" + names(whole.Missing(nil)); got != "top|top order_id" {
		t.Errorf("Missing = %q", got)
	}
	if s.Check(object(`{"top":{"kids":[{}]}}`)) != nil || s.Check(object(`{"top":{"kids":[1]}}`)) == nil || s.CheckSupplied(object(`{"order_id":1}`)) == nil {
		t.Error("the remaining schema checks wrongly")
	}
	if problems := compile(t, payment).Without("method", "email").Check(object(`{"phone":"1"}`)); problems != nil {
		t.Errorf("conditions on removed fields still apply: %v", problems)
	}
}

func TestForModel(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`{}`: `{"type":"object","properties":{}}`,
		tree: `{"type":"object","properties":{"top":{"type":"object","properties":{` +
			`"size":{"type":"integer","description":"Must be a whole number of at least 1. Default: 1.","minimum":1},` +
			`"kids":{"type":"array","description":"Must be a list, each a JSON object.","items":{"type":"object"}}}},` +
			`"order_id":{"type":"integer"}},"required":["top","order_id"]}`,
		`{"anyOf":[{"required":["z"]}],"properties":{"z":{"type":["string","null"],"title":"Zed"},"a-b":{"type":"array"},"n":{"oneOf":[{"const":1},{"const":2}]}}}`: `{"type":"object","properties":{` +
			`"z":{"type":"string","description":"Zed"},"a-b":{"type":"array","items":{"type":"string"}},"n":{"type":"number","enum":[1,2]}},"required":["z"]}`,
	} {
		if got := string(compile(t, source).ForModel()); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFields(t *testing.T) {
	t.Parallel()
	s := compile(t, `{"required":["orderId"],"properties":{"orderId":{"type":"integer"},"why":{"type":"string","maxLength":9,"description":"The cause"},
		"tags":{"type":"array","items":{"enum":["red","blue"]}},"due_on":{"type":"string","format":"date"}}}`)
	var got []string
	for _, f := range s.Fields() {
		got = append(got, fmt.Sprint(f.Title, " ", f.Kind, " ", f.Required, f.FreeText, f.MaxLength, f.Choices))
	}
	const want = "Order id integer true false 0 []|Why text false true 9 []|Tags list false false 0 [red blue]|Due on date false false 0 []"
	if strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
	if text := s.SearchText(); text != "order id\nwhy\nThe cause\ntags\nred\nblue\ndue on" {
		t.Errorf("SearchText = %q", text)
	}
}

func TestWants(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		property, wants string
		anyText         bool
	}{
		{`{"type":"string"}`, "text", true},
		{`{"anyOf":[{"type":"string","title":"A"},{"type":"string","title":"B"}]}`, "text", true},
		{`{"anyOf":[{"type":"boolean"},{"type":"string","enum":["yes","no"]}]}`, "yes or no", false},
		{`{}`, "a value", false},
		{`{"type":"string","maxLength":1}`, "text of at most 1 character", false},
		{`{"format":"duration","minLength":2}`, "a duration of at least 2 characters, such as P3D or PT90M", false},
		{`{"pattern":"^[A-Z]{2}-\\d{4}$","examples":["HQ-0417"]}`, `text made of 2 capital letters, then "-", then 4 digits, such as HQ-0417`, false},
		{`{"pattern":"^[a-z][a-z0-9_]{0,9}$"}`, `text made of 1 small letter, then optionally 1 to 9 characters (small letters, digits or "_")`, false},
		{`{"pattern":"^#?[0-9a-f]+$"}`, `text made of optionally "#", then at least 1 character (digits or a to f)`, false},
		{`{"pattern":"@example\\.com$","format":"email"}`, `an email address that ends with "@example.com"`, false},
		{`{"pattern":"^ord_","example":"ord_7"}`, `text that starts with "ord_", such as ord_7`, false},
		{`{"pattern":"^(INC|REQ)[0-9]{3}(-[a-z]+)?$"}`, "text shaped like INC111", false},
		{`{"pattern":"^[1-9][0-9]*[smh]$"}`, "a duration, such as 30m or 2h", false},
		{`{"pattern":"^(a|bc)+$","minLength":4}`, "text of at least 4 characters in the required form", false},
		{`{"items":{"pattern":"^\\d$"}}`, "a list, each text made of 1 digit", false},
		{`{"pattern":"^$"}`, "text in the required form", false},
		{`{"exclusiveMinimum":0,"maximum":5}`, "a number above 0 and at most 5", false},
		{`{"type":["integer","boolean"],"not":{"const":0}}`, "a whole number, or yes or no other than 0", false},
		{`{"items":{"type":"string"},"minItems":1,"maxItems":3}`, "a list of 1 to 3 items, each text", false},
		{`{"enum":[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16]}`, "one of 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 or 2 more", false},
	} {
		if field, _ := withField(t, c.property).Field("value"); field.Wants.String() != c.wants || field.AnyText != c.anyText {
			t.Errorf("%s: got %q, %v; want %q, %v", c.property, field.Wants, field.AnyText, c.wants, c.anyText)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	t.Parallel()
	s := compile(t, `{"properties":{"a":{"pattern":"^a"}},"patternProperties":{"^x":{"pattern":"^x"}}}`)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 50 {
				if problems := s.Check(object(`{"a":"b","x1":"y"}`)); len(problems) != 2 {
					t.Errorf("got %v", problems)
				}
			}
		})
	}
	group.Wait()
}

// BenchmarkCatalog compiles and describes 10,000 different schemas of five fields.
func BenchmarkCatalog(b *testing.B) {
	for b.Loop() {
		schemas := make([]*schema.Schema, 10_000)
		for i := range schemas {
			schemas[i] = compile(b, fmt.Sprintf(`{"type":"object","required":["email","id%[1]d"],"properties":{
				"email":{"type":"string","format":"email","title":"Email %[1]d"},"id%[1]d":{"type":"integer","minimum":1},
				"amount":{"type":"number","exclusiveMinimum":0},"state":{"enum":["open","closed%[1]d"]},"note":{"type":"string","maxLength":8000}}}`, i))
			schemas[i].Fields()
			schemas[i].SearchText()
		}
		b.StopTimer()
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-held")
		runtime.KeepAlive(schemas)
		b.StartTimer()
	}
}

func TestOnlyAModelIsShownAPattern(t *testing.T) {
	t.Parallel()
	const pattern = "^(x|yz)[0-9]+$"
	s := withField(t, `{"anyOf":[{"type":"string","pattern":"`+pattern+`"},{"type":"integer"}]}`)
	if said := messages(s.CheckSupplied(object(`{"value":"q"}`))); said == "" || strings.ContainsAny(said, "^[$") {
		t.Errorf("a person is told %q", said)
	}
	if !strings.Contains(string(s.ForModel()), pattern) {
		t.Errorf("a model is told %s", s.ForModel())
	}
}
