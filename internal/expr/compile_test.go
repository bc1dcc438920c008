package expr_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/expr"
)

func TestCompileFaults(t *testing.T) {
	t.Parallel()
	narrow := scope
	narrow.Roots &^= expr.RootItem
	for _, c := range []struct{ text, at, message string }{
		{`é ${{ "é" + args.amuont }}`, "args.amuont", `unknown argument "amuont"; did you mean "amount"?`},
		{`${{ args["odd_name"] }}`, "args", `did you mean "odd-name"?`},
		{`${{ "amuont" in args }}`, "args", `unknown argument "amuont"`},
		{`${{ arg.amount }}`, "arg", `did you mean "args"?`},
		{`${{ amount }}`, "amount", `did you mean "args.amount"?`},
		{`${{ headers.flags.etag }}`, "headers", `unknown lookup "flags"; did you mean "flag"?`},
		{`${{ user.phone }}`, "user", `unknown field of user "phone"`},
		{`${{ item.id }}`, "item", "item cannot be used here"},
		{`${{ toJSON(env) }}`, "env", "written name"},
		{`${{ $env }}`, "$env", "unknown name"},
		{`${{ uper("a") }}`, "uper", `did you mean "upper"?`},
		{`${{ headers.flag.last-modified }}`, "modified", "goes in brackets"},
		{`${{ now() + duration("2w") }}`, "duration", `such as "90s"`},
		{`${{ upper() }}`, "upper", "too few"},
		{`${{ now().Local() }}`, "Local", "unknown method"},
		{`${{ let args = 1; 2 }}`, "args", "cannot be the name"},
		{`${{ (let a = 1; a) + a }}`, "a }}", "unknown name"},
		{`${{ "a" matches "(" }}`, "matches", "pattern is not valid"},
		{`${{ 1 2 }}`, "2", "cannot be read"},
		{"${{" + strings.Repeat("1<(", 50) + "1" + strings.Repeat(")<1", 50) + "}}", "1", "too intricate"},
		{`${{ }}`, " }}", "no expression"},
		{`Order ${{ args.id }`, "${{", "never closed"},
		{`${{ "a }}`, "${{", "never closed"},
		{"${{" + strings.Repeat("(", 20000) + "}}", "(", "longer than"},
	} {
		template, faults := expr.Compile(c.text, narrow)
		if template != nil || len(faults) != 1 || !strings.Contains(faults[0].Message, c.message) ||
			!strings.HasPrefix(c.text[faults[0].Offset:], c.at) {
			t.Errorf("%.40s: got %v; want %q at %q", c.text, faults, c.message, c.at)
		}
	}
	if _, faults := expr.Compile("${{ args.x + args.y }} ${{ z }}", scope); len(faults) != 3 {
		t.Errorf("got %v; want all three faults", faults)
	}
}

func TestReferences(t *testing.T) {
	t.Parallel()
	template := expr.Object(
		expr.Member{Key: "plain", Value: compile(t, "${{ args.id }}")},
		expr.Member{Key: "deep", Value: compile(t, "${{ args.address.city }}")},
		expr.Member{Key: "text", Value: compile(t, `${{ args.id }}${{ "pin" in args }}${{ headers.flag.etag + env.URL }}`)},
	)
	got := slices.Concat(template.Args(), template.Needs(), template.Vars())
	if want := []string{"id", "address", "pin", "flag", "URL"}; !slices.Equal(got, want) {
		t.Errorf("names = %v; want %v", got, want)
	}
	if plain := template.PlainArgs(); !maps.Equal(plain, map[string]string{"plain": "id"}) {
		t.Errorf("PlainArgs = %v", plain)
	}
	if _, constant := template.Constant(); constant || template.UsesWhole(expr.RootArgs) || template.Uses(expr.RootBody) {
		t.Error("the template is constant, or uses what it does not name")
	}
	if whole := compile(t, "${{ args[user.id] }}"); !whole.UsesWhole(expr.RootArgs) || !slices.Equal(whole.Args(), scope.Args) {
		t.Errorf("a computed name reaches only %v", whole.Args())
	}
}

func TestSourceChangesWithMeaningOnly(t *testing.T) {
	t.Parallel()
	if a, b := compile(t, `${{args.id+1>2?'a':"b"}}`).Source(), compile(t, `${{ args.id + 1 > 2 ? "a" : "b" }}`).Source(); a != b {
		t.Errorf("%s differs from %s", a, b)
	}
	seen := map[string]bool{expr.Literal("${{args.id}}").Source(): true}
	for _, source := range []string{"args.id", `"args.id"`, "(1 + 2) * 3", "1 + 2 * 3", "1.5", "1.50", "body.a", "body?.a", `body["0"]`, "body[0]"} {
		text := compile(t, wrap(source)).Source()
		if seen[text] {
			t.Errorf("%s shares its source, %s", source, text)
		}
		seen[text] = true
	}
}

// FuzzTemplate checks that whatever compiles evaluates to the same valid JSON
// each time, and that what is shown does not depend on a secret.
func FuzzTemplate(f *testing.F) {
	for _, c := range slices.Concat(values, hidden) {
		f.Add(wrap(c[0]))
	}
	f.Add("/a/${{ args.name }}.${{ args.dot }}")
	bounded := scope
	bounded.Bounded = true
	f.Fuzz(func(t *testing.T, text string) {
		template, faults := expr.Compile(text, bounded)
		for _, fault := range faults {
			if fault.Offset < 0 || fault.Offset > len(text) {
				t.Fatalf("offset %d is outside the text", fault.Offset)
			}
		}
		if template == nil {
			return
		}
		first, present, err := template.JSON(sampleEnv())
		again, _, _ := template.JSON(sampleEnv())
		if !bytes.Equal(first, again) || err == nil && present && !json.Valid(first) {
			t.Fatalf("got %s, then %s", first, again)
		}
		if path, err := template.Path(sampleEnv()); err == nil && strings.Count(path, "/") > strings.Count(text, "/") {
			t.Fatalf("a value added a segment: %s", path)
		}
		a, errA := template.Display(hidingEnv("4711"))
		b, errB := template.Display(hidingEnv("93"))
		if errA == nil && errB == nil && a != b {
			t.Fatalf("%q and %q tell two secrets apart", a, b)
		}
	})
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		compile(b, "Refund ${{ args.amount }} of ${{ needs.order.total }} ${{ args.amount > 500 }}")
	}
}
