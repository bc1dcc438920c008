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
	"euros":{"type":"number"},"total":{"type":"number","title":"Total in USD"},"fee":{"type":"integer","title":"Fee in cents"},
	"rate":{"type":"number","description":"In euro cents."},"charge":{"type":"integer","description":"In the smallest currency unit."},
	"price_jpy":{"type":"integer"},"cfa":{"type":"number","description":"Price (XOF)."},"budget":{"type":"number","description":"In thousands of USD."},
	"preis":{"type":"number","description":"المبلغ بالريال"},"hourly":{"type":"number","description":"EUR per hour, for at most 8 hours."},
	"mass":{"type":"number","title":"Mass in kg"},"grams":{"type":"integer"},"weight":{"type":"number","description":"In pounds."},
	"min_price":{"type":"number"},"share":{"type":"number","description":"0.5 means 50%."},"disk_gb":{"type":"integer"},
	"laptops":{"type":"integer"},"wait_minutes":{"type":"integer"},"days":{"type":"number"},
	"period":{"type":"string","format":"duration"},"span":{"type":"string","pattern":"^([0-9]+h([0-9]+m)?|[0-9]+m)$"},
	"memory":{"type":"string","pattern":"^[0-9]+[kmg]$"},"ids":{"type":"array","items":{"type":"integer"}},
	"object":{"type":"object"},"anything":{}},"required":["text"]}`

// answers holds a field, what was typed, and its JSON or else ! and a part of the refusal.
var answers = [][3]string{
	{"number", " 12.50 ", `12.50`}, {"number", "1,234.50", `1234.50`}, {"number", "12,50", `12.50`}, {"number", "1.234,50", `1234.50`},
	{"euros", "€12.50", `12.50`}, {"euros", "12.50 EUR", `12.50`}, {"total", "-$5", `-5`}, {"number", "−.5", `-0.5`},
	{"number", "١٢٫٥٠", `12.50`}, {"number", "١٬٢٣٤", `1234`}, {"number", "１２．５", `12.5`}, {"number", "۱۲", `12`},
	{"number", "\u200f\u00a012\u200b", `12`}, {"number", "`12`", `12`}, {"number", "“12”", `12`}, {"number", "1\u202f234,5", `1234.5`},
	{"number", "1,234,567", `1234567`}, {"number", "1,23,456", `123456`}, {"number", "0,125", `0.125`}, {"number", "1.2340", `1.2340`},
	{"number", "1,234", "!thousands or decimals"}, {"euros", "€1.234", "!thousands or decimals"}, {"number", "1,2,3", "!must be a number"},
	{"number", "5k", "!must be a number"}, {"number", "12 50", "!must be a number"}, {"number", "10-20", "!not a range"},
	{"number", "2²", "!must be a number"}, {"number", "5%", "!number alone"}, {"number", "NaN", "!must be a number"},
	{"euros", "50¢", "!counted in euros"}, {"number", "1e999999", "!too long"}, {"number", "", "!must be a number"},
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

	// Separators and ranges.
	{"number", "1.500", "!thousands or decimals"}, {"number", "-2.750", "!thousands or decimals"}, {"number", "١.٥٠٠", "!thousands or decimals"},
	{"anything", "1.500", "!thousands or decimals"}, {"anything", "1.5010", `1.5010`}, {"number", "0.375", `0.375`}, {"number", "9.90", `9.90`},
	{"number", "1234.567", `1234.567`}, {"number", "١٫٥٠١", `1.501`}, {"number", "10 or 20", "!not a range"}, {"euros", "10 bis 20 €", "!not a range"},
	{"at", "14:00-16:00", "!a range"}, {"at", "tomorrow 2pm to 4pm", "!a range"}, {"at", "2027-06-04T10:00-11:00", "!a range"},
	{"at", "2027-06-04 10:00:00-11:00", "!a range"}, {"at", "2027-06-04T10:00:00-11:00", `"2027-06-04T10:00:00-11:00"`},
	{"date", "2027-06-04 - 2027-06-06", "!a range"}, {"date", "today or tomorrow", "!a range"},
	{"ids", "3,200, 4,100", "!one number or two"}, {"ids", "12,000", "!one number or two"}, {"ids", "١٢،٠٠٠", "!one number or two"},
	{"ids", "100,200\n300,400", "!one number or two"}, {"ids", "100 200", "!one number or two"}, {"ids", "5-8", "!not a range"},
	{"ids", "3200, 4100", `[3200,4100]`}, {"ids", "1001,1002", `[1001,1002]`}, {"ids", "1,5", `[1,5]`}, {"ids", "101, 102", `[101,102]`},
	{"numbers", "1.500, 2", "!number 1"}, {"numbers", "1.5010, 2", `[1.5010,2]`},

	// Currencies and units.
	{"total", "15 USD", `15`}, {"total", "usd 15", `15`}, {"total", "15 dollars", `15`}, {"total", "900 INR", "!counted in USD"},
	{"total", "C$5", "!counted in USD"}, {"total", "$5 CAD", "!counted in USD"}, {"euros", "2000 JPY", "!counted in euros"}, {"euros", "٢٠ يورو", `20`},
	{"number", "2000 JPY", "!which unit or currency"}, {"price_jpy", "¥2000", `2000`}, {"price_jpy", "$20", "!counted in JPY"},
	{"cfa", "500 xof", `500`}, {"cfa", "500 EUR", "!counted in XOF"}, {"budget", "$5000", "!number alone"}, {"preis", "20 SAR", `20`},
	{"hourly", "€80", `80`}, {"hourly", "8 hours", "!counted in EUR"}, {"min_price", "2 hours", "!number alone"}, {"share", "50%", "!number alone"},
	{"fee", "$20.00", "!in cents"}, {"fee", "€7", "!in cents"}, {"fee", "20.00", "!in cents"}, {"fee", "2000", `2000`}, {"fee", "50 cents", `50`},
	{"rate", "7 EUR", "!in cents"}, {"rate", "12.25", "!in cents"}, {"rate", "12.25 ct", `12.25`}, {"charge", "20 USD", "!in cents"},
	{"mass", "12 pounds", "!counted in kg"}, {"mass", "3 cup", "!must be a number"}, {"mass", "3 all", "!must be a number"}, {"mass", "12kg", `12`},
	{"mass", "500 g", `0.5`}, {"grams", "1,5 kg", `1500`}, {"grams", "1,500 kg", "!thousands or decimals"}, {"grams", "1 mg", "!counted in grams"},
	{"weight", "12 lbs", `12`}, {"weight", "£12", "!counted in pounds"}, {"disk_gb", "20 GB", `20`}, {"disk_gb", "1 TB", "!counted in gb"},
	{"laptops", "3 laptops", `3`}, {"laptops", "3 dozen", "!whole number"},

	// Durations.
	{"wait_minutes", "2 hours", `120`}, {"wait_minutes", "1h30m", `90`}, {"wait_minutes", "1,5 Stunden", `90`}, {"wait_minutes", "نصف ساعة", `30`},
	{"wait_minutes", "45", `45`}, {"wait_minutes", "90 seconds", "!counted in minutes"}, {"wait_minutes", "1.500 h", "!thousands or decimals"},
	{"wait_minutes", "1h30", "!whole number"}, {"days", "two weeks", `14`}, {"days", "1 month", "!counted in days"}, {"days", "1440m", "!counted in days"},
	{"period", "90 minutes", `"PT1H30M"`}, {"period", "٣ أيام", `"P3D"`}, {"period", "1 Jahr", `"P12M"`}, {"period", "P3D", `"P3D"`}, {"period", "6m", "!a duration"},
	{"span", "2 hours", `"2h"`}, {"span", "ساعتين", `"2h"`}, {"span", "eine halbe Stunde", `"30m"`}, {"span", "1 day", `"24h"`}, {"span", "90m", `"90m"`},
	{"span", "1 hour and 5 minutes", `"1h5m"`}, {"span", "2", "!a duration, such as 30m or 2h"}, {"memory", "2 minutes", "!made of"},

	// Days and times in three languages. Today is a Friday.
	{"flag", "Nein", `false`}, {"flag", "أيوة", `true`}, {"date", "morgen", `"2027-01-02"`}, {"date", "Übermorgen", `"2027-01-03"`},
	{"date", "heute morgen", "!a date"}, {"date", "بعد غد", `"2027-01-03"`}, {"date", "3. März 2027", `"2027-03-03"`}, {"date", "in 3 Tagen", `"2027-01-04"`},
	{"date", "Monday", `"2027-01-04"`}, {"date", "am Dienstag", `"2027-01-05"`}, {"date", "يوم الأربعاء", `"2027-01-06"`}, {"date", "next Friday", `"2027-01-08"`},
	{"date", "Friday", "!more than one day"}, {"date", "next Saturday", "!more than one day"}, {"date", "last Monday", "!more than one day"},
	{"date", "this Monday", "!more than one day"}, {"date", "Monday, 4 January 2027", `"2027-01-04"`}, {"date", "Monday 2027-01-05", "!more than one day"},
	{"at", "morgen um 14 Uhr", `"2027-01-02T14:00:00+01:00"`}, {"at", "Montag 9.30 Uhr", `"2027-01-04T09:30:00+01:00"`}, {"at", "morgen um 3 Uhr", "!am or pm"},
	{"at", "غداً الساعة ٣ مساءً", `"2027-01-02T15:00:00+01:00"`}, {"at", "بعد ساعتين", `"2027-01-01T02:30:00+01:00"`}, {"at", "heute Abend 10:00", "!am or pm"},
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
