package expr_test

import (
	"testing"

	"github.com/countersign-bot/countersign/internal/expr"
)

func hidingEnv(secret string) *expr.Env {
	with := func(value string) *expr.Env {
		env := sampleEnv()
		env.Args["pin"] = value
		env.Args["name"] = "not " + expr.Mask + " secret"
		env.Needs = object(`{"order":{"cards":[{"id":1,"number":"` + value + `"}],"byPin":{"4711":"found"}}}`)
		return env
	}
	return with(secret).Hiding(with(expr.Mask))
}

var hidden = [][2]string{
	{`args.pin`, `••••`}, {`upper(args.pin)`, `••••`}, {`args.pin + "x"`, `••••`}, {`toJSON(args)`, `••••`},
	{`args.pin[0:2]`, `••••`}, {`len(args.pin)`, `••••`}, {`args.pin == "0000"`, `••••`}, {`int(args.pin) * 2`, `••••`},
	{`args.pin startsWith "9" ? "a" : "b"`, `••••`}, {`"0000" in values(args)`, `••••`}, {`len(toJSON(args))`, `••••`},
	{`let a = args; a.pin > "5"`, `••••`}, {`needs.order.byPin[args.pin]`, `••••`}, {`toBase64(get(args, "pin"))`, `••••`},
	{`any(needs.order.cards, .number == "0000")`, `••••`}, {`needs.order.cards == [{"id": 1, "number": "0000"}]`, `••••`},
	{`needs.order.cards`, `[{"id":1,"number":"••••"}]`}, {`map(needs.order.cards, .number)`, `["••••"]`},
	{`{"n": len(args.pin), "a": args.amount + 1}`, `{"a":601,"n":"••••"}`},
	// What no secret decides is shown.
	{`args.amount`, `600`}, {`find(needs.order.cards, .id == 1).id`, `1`}, {`len(needs.order.cards)`, `1`},
	{`args.amount > 1 ? "big" : args.pin`, `big`}, {`"pin" in args`, `true`}, {`upper(args.name)`, `NOT •••• SECRET`},
}

func TestHidingCoversDerivedValues(t *testing.T) {
	t.Parallel()
	for _, c := range hidden {
		if got, err := compile(t, wrap(c[0])).Display(hidingEnv("4711")); got != c[1] || err != nil {
			t.Errorf("%s = %s, %v; want %s", c[0], got, err, c[1])
		}
	}
}

func TestHidingInRequests(t *testing.T) {
	t.Parallel()
	env := hidingEnv("4711")
	if got, err := compile(t, "/p/${{ args.pin }}/${{ args.address.city }}").Path(env); got != "/p/••••/K%C3%B6ln" || err != nil {
		t.Errorf("Path = %q, %v", got, err)
	}
	if got, _, err := compile(t, "pin ${{ int(args.pin) }} of ${{ args.price }}").Value(env); got != "pin •••• of 12.50" || err != nil {
		t.Errorf("Value = %q, %v", got, err)
	}
	if holds, err := compile(t, `${{ args.pin == "4711" }}`).Bool(env); !holds || err != nil {
		t.Errorf("Bool = %v, %v; rules must see the real value", holds, err)
	}
}
