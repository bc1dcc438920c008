package expr_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

var scope = expr.Scope{
	Roots: ^expr.Root(0),
	Args:  strings.Fields("amount price id huge sci name ids none gone address odd-name d pin dot empty"),
	Needs: []string{"order", "flag"},
	Site:  "tool/body",
}

func object(text string) map[string]any {
	var value map[string]any
	if err := jsonvalue.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

func sampleEnv() *expr.Env {
	return &expr.Env{
		Args: object(`{"amount":600,"price":12.50,"id":9007199254740993,"huge":123456789012345678901234567890,"sci":6e2,
			"name":"a/b c?","ids":[1,2.50,3],"none":null,"address":{"city":"Köln"},"odd-name":"odd","d":"90m","pin":"4711","dot":".","empty":""}`),
		Needs: object(`{"order":{"total":600.0,"code":"600","customer":null,"card":"4242","bomb":1e999999,
			"lines":[{"sku":"b","price":19.99,"n":2},{"sku":"a","price":600,"n":1}],"tags":{"z":1,"m":2,"a":3}}}`),
		Headers: map[string]map[string]string{"flag": {"etag": `"v1"`}},
		User:    expr.User{ID: "U1", Name: "Dana", Platform: "slack"},
		Context: map[string]any{"tenant": 7},
		Vars:    map[string]string{"URL": "http://localhost"},
		Now:     time.Date(2027, 4, 3, 12, 0, 0, 123456789, time.FixedZone("", 7200)),
		Seed:    "seed",
	}
}

func compile(t testing.TB, text string) *expr.Template {
	t.Helper()
	template, faults := expr.Compile(text, scope)
	if faults != nil {
		t.Fatalf("Compile(%q): %v", text, faults)
	}
	return template
}

func wrap(source string) string { return "${{ " + source + " }}" }

const leftOut = "left out"

var values = [][2]string{
	// References keep their digits.
	{`args.price`, `12.50`}, {`args.id`, `9007199254740993`}, {`args.huge`, `123456789012345678901234567890`},
	{`args.gone ?? args.price`, `12.50`}, {`args?.price`, `12.50`}, {`true ? args.huge : 0`, `123456789012345678901234567890`},
	{`{"a": {"b": args.price}}`, `{"a":{"b":12.50}}`}, {`max(args.ids[1], 1)`, `2.50`}, {`-12.50`, `-12.50`},
	{`args["odd-name"]`, `"odd"`}, {`args.ids[-1]`, `3`}, {`context.tenant + 1`, `8`}, {`user.name`, `"Dana"`},
	{`headers.flag.ETag`, `"\"v1\""`}, {`env.URL`, `"http://localhost"`}, {`args[lower("PRICE")]`, `12.50`},
	// Numbers compare by value.
	{`args.amount == 600`, `true`}, {`args.sci == 600.0`, `true`}, {`needs.order.total == 6e2`, `true`},
	{`args.id == 9007199254740992`, `false`}, {`args.id > 9007199254740992`, `true`}, {`args.huge > args.id`, `true`},
	{`args.sci in [1, 600]`, `true`}, {`args.amount not in 1..599`, `true`}, {`args.ids == [1.0, 2.5, 3]`, `true`},
	{`any(needs.order.lines, .price == 600)`, `true`}, {`1 < args.amount < 601`, `true`}, {`args.amount == "many"`, `false`},
	// Arithmetic.
	{`args.id + 1`, `9007199254740994`}, {`int(19.99 * 100)`, `1999`}, {`0.1 + 0.2`, `0.3`}, {`7 / 2`, `3.5`}, {`-7 % 3`, `-1`},
	{`1e21 * 1`, `1000000000000000000000`}, {`[args.amount * 1e18 / 2, 1e3, "n" + string(-1e3)]`, `[300000000000000000000,1000,"n-1000"]`},
	{`1 / 1e9`, `0.000000001`}, {`2 ** 62`, `4611686018427387904`}, {`4 ** 0.5`, `2`},
	{`[round(2.5), round(-2.5), floor(-1.5), ceil(1.2), abs(-1.50), int("12"), float("1.50")]`, `[3,-3,-2,2,1.50,12,1.50]`},
	{`sum(needs.order.lines, .price * .n)`, `639.98`}, {`[mean(1, 2), median(args.ids), min(args.ids), bitand(6, 3)]`, `[1.5,2.5,1,2]`},
	// Absent, null and lacking.
	{`args.gone`, leftOut}, {`args.none`, `null`}, {`args.address.zip`, leftOut}, {`args.gone.zip`, leftOut},
	{`true ? args.gone : 1`, leftOut}, {`[1, args.gone, args.none]`, `[1,null]`}, {`{"a": args.gone}`, `{}`},
	{`args.gone != nil`, `false`}, {`args.gone == "x"`, `false`}, {`["gone" in args, "none" in args]`, `[false,true]`},
	{`args.gone != nil && args.gone > 5`, `false`}, {`needs.order.lacks ?? 0`, `0`}, {`needs.order?.lacks`, `null`},
	{`needs.order.customer?.name`, `null`}, {`needs.order.lacks?.a[0].b`, `null`}, {`first(needs.order.lines)?.lacks`, `null`},
	{`args.ids == nil ? nil : join(args.ids, ",")`, `"1,2.50,3"`}, {`args.gone == nil ? nil : join(args.gone, ",")`, `null`},
	// Maps go in key order.
	{`keys(needs.order.tags)`, `["a","m","z"]`}, {`values(needs.order.tags)`, `[3,2,1]`}, {`map(needs.order.tags, # * 2)`, `[6,4,2]`},
	{`toPairs(needs.order.tags)`, `[["a",3],["m",2],["z",1]]`}, {`toJSON(needs.order.tags)`, `"{\"a\":3,\"m\":2,\"z\":1}"`},
	{`fromPairs([["a", 1]])`, `{"a":1}`}, {`merge({"a": 1}, {"a": 2, "b": 3})`, `{"a":2,"b":3}`},
	// Lists and text.
	{`needs.order.lines | sortBy(.price, "desc") | map(.sku)`, `["a","b"]`}, {`sort([10, 9.5, 2])`, `[2,9.5,10]`},
	{`uniq([1, 1.0, 2])`, `[1,2]`}, {`reduce(1..4, #acc * #, 1)`, `24`}, {`groupBy(1..3, # % 2)`, `{"0":[2],"1":[1,3]}`},
	{`[find(args.ids, # > 1), findLastIndex(args.ids, # > 1), count(args.ids, # > 1)]`, `[2.50,2,2]`},
	{`[all(args.ids, # > 1), none(args.ids, # > 3), one(args.ids, # > 2.5)]`, `[false,true,true]`},
	{`[take(args.ids, 2), reverse(args.ids), concat([1], [2]), flatten([[1], [2]]), take([], 1)]`, `[[1,2.50],[3,2.50,1],[1,2],[1,2],[]]`},
	{`flatten([])`, `[]`}, {`concat([], [])`, `[]`}, {`reverse([])`, `[]`},
	{`split("a,b", ",")`, `["a","b"]`}, {`upper(args.address.city)[0:2]`, `"KÖ"`}, {`len(args.address.city)`, `4`},
	{`args.name matches "^a/"`, `true`}, {`let n = args.amount; n + n`, `1200`}, {`fromJSON("[1.10]")`, `[1.10]`},
	{`string(args.price) + "€"`, `"12.50€"`}, {`[type(1), type(1.5), type("a"), type([])]`, `["int","float","string","array"]`},
	// Times.
	{`now()`, `"2027-04-03T10:00:00Z"`}, {`now() + duration("2h")`, `"2027-04-03T12:00:00Z"`},
	{`{"at": [now() - duration(args.d)]}`, `{"at":["2027-04-03T08:30:00Z"]}`}, {`now().Format("2006-01-02")`, `"2027-04-03"`},
	{`now().AddDate(0, 1, 0).Month()`, `5`}, {`date("2027-04-04") > now()`, `true`}, {`(2 * duration(args.d)).Hours()`, `3`},
	{`date("2027-04-04") - now()`, `"14h0m0s"`}, {`now().Unix()`, `1806746400`},
	// Braces.
	{`"}}"`, `"}}"`}, {`'it\'s }}'`, `"it's }}"`}, {`"${{"`, `"${{"`},
}

func TestValues(t *testing.T) {
	t.Parallel()
	for _, c := range values {
		encoded, present, err := compile(t, wrap(c[0])).JSON(sampleEnv())
		got := string(encoded)
		if !present {
			got = leftOut
		}
		if err != nil || got != c[1] {
			t.Errorf("%s = %s, %v; want %s", c[0], got, err, c[1])
		}
	}
}

func TestDoubtIsAnError(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ text, message, arg string }{
		{`${{ args.gone > 500 }}`, "No value was given for gone", "gone"},
		{`a ${{ args.gone }}`, "No value was given for gone", "gone"},
		{`a ${{ args.none }}`, "is empty", "none"},
		{`${{ upper(args.gone) }}`, "No value was given", "gone"},
		{`${{ args.none > 500 }}`, "null where it needs a number", ""},
		{`${{ needs.order.lacks }}`, "no needs.order.lacks", ""},
		{`${{ needs.order.lacks == 1 }}`, "no needs.order.lacks", ""},
		{`${{ needs.order.customer.name }}`, "no needs.order.customer.name", ""},
		{`${{ any(needs.order.lines, .lacks == 1) }}`, "lacks a field", ""},
		{`${{ needs.order.code == 600 }}`, "written as text", ""},
		{`${{ needs.order.code > 500 }}`, "compares text and a number", ""},
		{`${{ 500 < needs.order.code }}`, "compares text and a number", ""},
		{`${{ needs.order.code + 1 }}`, "adds text and a number", ""},
		{`${{ needs.order.bomb > 1 }}`, "too large", ""},
		{`${{ 9223372036854775807 + 1 }}`, "too large", ""},
		{`${{ args.id * args.id }}`, "too large", ""},
		{`${{ args.huge + 0 }}`, "too large", ""},
		{`${{ 2 ** 64 }}`, "too large", ""},
		{`${{ 1e308 * 10 }}`, "too large", ""},
		{`${{ 1 / 0 }}`, "divides by zero", ""},
		{`${{ (-1) ** 0.5 }}`, "no result", ""},
		{`${{ duration(args.pin) }}`, "duration()", ""},
		{`${{ int(args.pin + "x") }}`, "not a number", ""},
		{`${{ env.UNSET }}`, "UNSET is not set", ""},
	} {
		_, _, err := compile(t, c.text).Value(sampleEnv())
		var failure *expr.Error
		if !errors.As(err, &failure) || !strings.Contains(failure.Message.String(), c.message) || failure.Arg != c.arg {
			t.Errorf("%s: got %#v; want %q about %q", c.text, err, c.message, c.arg)
		} else if strings.Contains(failure.Message.String(), "4711") {
			t.Errorf("%s: %q holds a value", c.text, failure.Message)
		}
	}
}

func TestConditionMustBeBoolean(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"${{ args.amount }}", "${{ args.gone }}", "${{ needs.order?.lacks }}", "true", " ${{ true }}"} {
		if holds, err := compile(t, text).Bool(sampleEnv()); holds || err == nil {
			t.Errorf("%q = %v, %v; want an error", text, holds, err)
		}
	}
	if holds, err := compile(t, "${{ args.amount > 500 }}\n").Bool(sampleEnv()); !holds || err != nil {
		t.Errorf("a condition in a YAML block = %v, %v", holds, err)
	}
}

func TestDisplayLeavesGapsEmpty(t *testing.T) {
	t.Parallel()
	got, err := compile(t, `$${{ args.price }}|${{ args.gone }}|${{ args.none }}|${{ needs.order.lacks.x }}|`+
		`${{ upper(args.gone) }}|${{ needs.order.lacks ? "a" : "b" }}|${{ args.ids }}`).Display(sampleEnv())
	if want := "$12.50|||||b|[1,2.50,3]"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := compile(t, "${{ 1 / 0 }}").Display(sampleEnv()); err == nil {
		t.Error("a real fault was hidden")
	}
}

func TestJSONKeepsWrittenOrder(t *testing.T) {
	t.Parallel()
	gone := compile(t, "${{ args.gone }}")
	template := expr.Object(
		expr.Member{Key: "gone", Value: gone},
		expr.Member{Key: "z", Value: compile(t, "${{ args.price }}")},
		expr.Member{Key: "a", Value: expr.List(gone, expr.Literal("<${{"), gone, compile(t, "${{ args.none }}"), gone)},
	)
	got, _, err := template.JSON(sampleEnv())
	if want := `{"z":12.50,"a":["<${{",null]}`; string(got) != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if value, _, _ := template.Value(sampleEnv()); !jsonvalue.Equal(value, object(string(got))) {
		t.Errorf("Value = %v, which is not %s", value, got)
	}
}

func TestPathValuesStayInTheirSegment(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"/o/${{ args.id }}/r":               "/o/9007199254740993/r",
		"/o/${{ args.name }}":               "/o/a%2Fb%20c%3F",
		`/o/${{ "%2e%2e" }}`:                "/o/%252e%252e",
		"/o/a${{ args.dot }}b/":             "/o/a.b/",
		`/o/a${{ args.gone ?? "" }}`:        "/o/a",
		"/plain":                            "/plain",
		"/o/${{ args.dot }}":                "",
		"/o/${{ args.dot }}${{ args.dot }}": "",
		"/o/.${{ args.dot }}/x":             "",
		"/o/%2e${{ args.dot }}":             "",
		"/o/${{ args.empty }}/x":            "",
		"/o/${{ args.empty }}.json":         "",
		`/o/${{ args.gone ?? "" }}`:         "",
		"/o/${{ args.gone }}":               "",
		"/o/${{ args.none }}":               "",
		"/o/${{ args.ids }}":                "",
	} {
		got, err := compile(t, text).Path(sampleEnv())
		var failure *expr.Error
		if got != want || want == "" && (!errors.As(err, &failure) || failure.Arg == "") {
			t.Errorf("%s = %q, %#v; want %q", text, got, err, want)
		}
	}
	if got, err := compile(t, `/o/%${{ "2F" }}`).Path(sampleEnv()); err == nil {
		t.Errorf("a value completed an escape: %q", got)
	}
}

func TestUUIDDependsOnSeedAndPlace(t *testing.T) {
	t.Parallel()
	generate := func(site, seed string) string {
		template, _ := expr.Compile(`${{ uuid() }} ${{ uuid() }} ${{ join(map(1..2, uuid()), " ") }}`, expr.Scope{Site: site})
		text, _ := template.Display(&expr.Env{Seed: seed})
		return text
	}
	first := generate("a", "1")
	if again := generate("a", "1"); again != first {
		t.Errorf("%s became %s", first, again)
	}
	seen := map[string]bool{}
	for text := range strings.FieldsSeq(first + " " + generate("b", "1") + " " + generate("a", "2")) {
		if id, err := uuid.Parse(text); err != nil || id.Version() != 4 || id.Variant() != uuid.RFC4122 {
			t.Errorf("%s is not a version 4 UUID", text)
		}
		seen[text] = true
	}
	if len(seen) != 12 {
		t.Errorf("got %d different values, want 12", len(seen))
	}
}

func TestWorkIsBounded(t *testing.T) {
	t.Parallel()
	bounded := scope
	bounded.Bounded = true
	for _, source := range []string{
		`1..9223372036854775807`, `repeat("ab", 999999999999)`, `map(1..1000, map(1..1000, map(1..1000, 1)))`,
		`reduce(1..99, #acc + #acc, "a")`, `reduce(1..99, [#acc, #acc], 1)`, `let a = reduce(1..99, [#acc, #acc], 1); a == a`,
		`replace(repeat("a", 99999), "a", repeat("b", 99999))`, `uniq(1..50000)`, `len(1..200000)`,
	} {
		template, _ := expr.Compile(wrap(source), bounded)
		if _, _, err := template.Value(nil); err == nil || !strings.Contains(err.Error(), "more work or memory") {
			t.Errorf("%s: got %v", source, err)
		}
	}
	if _, _, err := compile(t, wrap(`len(1..200000)`)).Value(nil); err != nil {
		t.Errorf("the ordinary budget refused: %v", err)
	}
	if _, _, err := compile(t, wrap(`reduce(1..99, #acc + #acc, "a")`)).Value(nil); err == nil {
		t.Error("the ordinary budget has no limit")
	}
}

func BenchmarkValue(b *testing.B) {
	env := sampleEnv()
	for _, source := range []string{"args.price", "args.amount > 500", "sum(needs.order.lines, .price * .n)"} {
		template := compile(b, wrap(source))
		b.Run(source, func(b *testing.B) {
			for b.Loop() {
				_, _, _ = template.Value(env)
			}
		})
	}
}
