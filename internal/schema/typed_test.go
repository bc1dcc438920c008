package schema_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

const typedSchema = `{"properties":{
	"number":{"type":"number"},"integer":{"type":"integer"},"percent":{"type":"integer"},"flag":{"type":"boolean"},
	"state":{"enum":["open","in_progress","Ab","aB",2.5]},"size":{"oneOf":[{"const":1,"title":"Small"},{"const":2,"title":"Large"}]},
	"email":{"type":"string","format":"email"},"link":{"type":"string","format":"uri"},"host":{"type":"string","format":"hostname"},
	"code":{"type":"string","pattern":"^[A-Z][0-9]+$"},"text":{"type":"string"},
	"date":{"type":"string","format":"date"},"at":{"type":"string","format":"date-time"},
	"words":{"type":"array","items":{"type":"string"}},"numbers":{"type":"array","items":{"type":"number"}},
	"emails":{"type":"array","items":{"type":"string","format":"email"}},"dates":{"type":"array","items":{"type":"string","format":"date"}},
	"object":{"type":"object"},"anything":{}},"required":["text"]}`

// answers holds a field, what was typed, and its JSON or else ! and a part of the refusal.
var answers = [][3]string{
	{"number", " 12.50 ", `12.50`}, {"number", "1,234.50", `1234.50`}, {"number", "12,50", `12.50`}, {"number", "1.234,50", `1234.50`},
	{"number", "€12.50", `12.50`}, {"number", "12.50 EUR", `12.50`}, {"number", "-$5", `-5`}, {"number", "−.5", `-0.5`},
	{"number", "١٢٫٥٠", `12.50`}, {"number", "١٬٢٣٤", `1234`}, {"number", "１２．５", `12.5`}, {"number", "۱۲", `12`},
	{"number", "\u200f\u00a012\u200b", `12`}, {"number", "`12`", `12`}, {"number", "“12”", `12`}, {"number", "1\u202f234,5", `1234.5`},
	{"number", "1,234,567", `1234567`}, {"number", "1,23,456", `123456`}, {"number", "0,125", `0.125`}, {"number", "1.234", `1.234`},
	{"number", "1,234", "!thousands or decimals"}, {"number", "€1.234", "!thousands or decimals"}, {"number", "1,2,3", "!must be a number"},
	{"number", "5k", "!must be a number"}, {"number", "12 50", "!must be a number"}, {"number", "10-20", "!must be a number"},
	{"number", "2²", "!must be a number"}, {"number", "5%", "!must be a number"}, {"number", "NaN", "!must be a number"},
	{"number", "50¢", "!must be a number"}, {"number", "1e999999", "!too long"}, {"number", "", "!must be a number"},
	{"integer", "9007199254740993", `9007199254740993`}, {"integer", "1,234", `1234`}, {"integer", "#007", `7`}, {"integer", "12.0", `12`},
	{"integer", "1.000", "!thousands or decimals"}, {"integer", "1.5", "!whole number"}, {"percent", "50 %", `50`},
	{"flag", "Yes", `true`}, {"flag", "no.", `false`}, {"flag", "نعم", `true`}, {"flag", "maybe", "!yes or no"},
	{"state", "OPEN", `"open"`}, {"state", "In progress", `"in_progress"`}, {"state", "aB", `"aB"`}, {"state", "2,50", `2.5`},
	{"state", "ab", "!more than one"}, {"state", "shut", "!one of open"}, {"size", "large", `2`},
	{"email", "<mailto:a@b.co|a@b.co>", `"a@b.co"`}, {"email", "‘a@b.co’", `"a@b.co"`}, {"email", "a", "!an email address"},
	{"link", "<https://a.example/x?y=1|a.example>", `"https://a.example/x?y=1"`}, {"link", "<https://a.example>", `"https://a.example"`},
	{"host", "<http://a.example|a.example>", `"a.example"`}, {"code", "`A١٢`", `"A12"`},
	{"text", " “Yes” ١٢ <b>\n", `"“Yes” ١٢ <b>"`}, {"text", " \u200b", "!is required"}, {"text", "\xff", "!cannot be read"},
	{"date", "2027-04-03", `"2027-04-03"`}, {"date", "3 April 2027", `"2027-04-03"`}, {"date", "Apr 3rd, 2027", `"2027-04-03"`},
	{"date", "Today", `"2027-01-01"`}, {"date", "غداً", `"2027-01-02"`}, {"date", "25/12/2027", `"2027-12-25"`}, {"date", "12/25/2027", `"2027-12-25"`},
	{"date", "٣ أبريل ٢٠٢٧", `"2027-04-03"`}, {"date", "4.4.2027", `"2027-04-04"`}, {"date", "03/04/2027", "!either way round"},
	{"date", "31 February 2027", "!not a day"}, {"date", "25/12/27", "!four digits"}, {"date", "3 April", "!four digits"},
	{"at", "2027-04-03T10:00:00.5Z", `"2027-04-03T10:00:00.5Z"`}, {"at", "2027-04-03 14:30", `"2027-04-03T14:30:00+02:00"`},
	{"at", "tomorrow at 3pm", `"2027-01-02T15:00:00+01:00"`}, {"at", "3 August 2027, 9:05 UTC", `"2027-08-03T09:05:00Z"`},
	{"at", "2027-04-03T14:30-0500", `"2027-04-03T14:30:00-05:00"`}, {"at", "today 12am", `"2027-01-01T00:00:00+01:00"`},
	{"at", "in 2 hours", `"2027-01-01T02:30:00+01:00"`}, {"at", "in a week", `"2027-01-08T00:30:00+01:00"`}, {"at", "tonight at 22:00", `"2027-01-01T22:00:00+01:00"`},
	{"at", "at 11pm", `"2027-01-01T23:00:00+01:00"`}, {"at", "tonight 10:00", "!am or pm"}, {"at", "2027-06-04 10:00-11:00", "!a range"},
	{"at", "tonight 12:30", "!am or pm"}, {"at", "23:45 UTC", `"2026-12-31T23:45:00Z"`}, {"at", "tomorrow 10:00-1100", "!a range"},
	{"at", "2027-04-23T14:30-05:00", `"2027-04-23T14:30:00-05:00"`},
	{"at", "2027-06-04 10:00 UTC-11:00", `"2027-06-04T10:00:00-11:00"`},
	{"at", "2027-04-03", "!time of day"}, {"at", "tomorrow at 3", "!am or pm"}, {"at", "03/04/2027 10:00", "!either way round"},
	{"at", "2027-03-28 02:30", "!clocks change"}, {"at", "2027-10-31 02:30", "!clocks change"}, {"at", "today 25:00", "!a date and time"},
	{"words", "a, b،c", `["a","b","c"]`}, {"words", "- a, b\r\n- c\n", `["a, b","c"]`}, {"words", `["a,b"]`, `["a,b"]`},
	{"numbers", "1, 2.50", `[1,2.50]`}, {"numbers", "1,5", "!one number or two"}, {"numbers", "1,234.50", "!one number or two"},
	{"numbers", "1,50, 2,50", "!one number or two"}, {"numbers", "1,2,3", `[1,2,3]`}, {"numbers", "1, x", "!Item 2 of Numbers"},
	{"emails", "<mailto:a@b.co|a@b.co>, c@d.co", `["a@b.co","c@d.co"]`}, {"dates", "today, 03/04/2027", "!number 2"},
	{"object", "```json\n{\"a\": 1.50}\n```", `{"a":1.50}`}, {"object", "{“a”: 1}", `{"a":1}`}, {"object", "a=1", "!JSON object"},
	{"anything", "12", `12`}, {"anything", `"12"`, `"12"`}, {"anything", "twelve", `"twelve"`}, {"anything", "true", `true`},
}

func newYearInBerlin(t testing.TB) time.Time {
	t.Helper()
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2027, 1, 1, 0, 30, 0, 0, berlin)
}

func TestReadTyped(t *testing.T) {
	t.Parallel()
	s, now := compile(t, typedSchema), newYearInBerlin(t)
	for _, c := range answers {
		value, problem := s.ReadTyped(c[0], c[1], now)
		got, _ := jsonvalue.Marshal(value)
		if reason, refused := strings.CutPrefix(c[2], "!"); refused {
			if problem == nil || problem.Field != c[0] || !strings.Contains(problem.Message.String(), reason) {
				t.Errorf("%s %q = %s, %v; want a refusal with %q", c[0], c[1], got, problem, reason)
			}
		} else if problem != nil || string(got) != c[2] {
			t.Errorf("%s %q = %s, %v; want %s", c[0], c[1], got, problem, c[2])
		}
	}
}

// FuzzReadTyped checks that whatever is read is valid, and survives being shown in a form and read again.
func FuzzReadTyped(f *testing.F) {
	for _, c := range answers {
		f.Add(c[0], c[1])
	}
	s, now := compile(f, typedSchema), newYearInBerlin(f)
	f.Fuzz(func(t *testing.T, name, text string) {
		value, problem := s.ReadTyped(name, text, now)
		if problem != nil {
			return
		}
		if _, err := jsonvalue.Marshal(value); err != nil || s.CheckSupplied(map[string]any{name: value}) != nil {
			t.Fatalf("%q gave the invalid %#v", text, value)
		}
		shown := s.AsTyped(name, value)
		if again, problem := s.ReadTyped(name, shown, now); problem != nil || !jsonvalue.Equal(again, value) {
			t.Fatalf("%#v is shown as %q, which gives %#v, %v", value, shown, again, problem)
		}
	})
}
