package expr

import (
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

type function struct {
	least, most int
	// call is nil where expr-lang's own function serves.
	call func(m *machine, args []any) any
}

const many = math.MaxInt

var functions = map[string]function{
	"trim": {1, 2, nil}, "trimPrefix": {1, 2, nil}, "trimSuffix": {1, 2, nil},
	"upper": {1, 1, nil}, "lower": {1, 1, nil}, "split": {2, 3, nil}, "splitAfter": {2, 3, nil},
	"replace": {3, 4, nil}, "repeat": {2, 2, nil}, "indexOf": {2, 2, nil}, "lastIndexOf": {2, 2, nil},
	"hasPrefix": {2, 2, nil}, "hasSuffix": {2, 2, nil}, "toBase64": {1, 1, nil}, "fromBase64": {1, 1, nil},
	"date": {1, 3, nil}, "timezone": {1, 1, nil},
	"take": {2, 2, nil}, "reverse": {1, 1, nil}, "concat": {1, many, nil}, "flatten": {1, 1, nil},
	"bitand": {2, 2, nil}, "bitor": {2, 2, nil}, "bitxor": {2, 2, nil}, "bitnand": {2, 2, nil},
	"bitnot": {1, 1, nil}, "bitshr": {2, 2, nil}, "log2": {1, 1, nil},

	"now":       {0, 1, now},
	"duration":  {1, 1, readDuration},
	"len":       {1, 1, length},
	"type":      {1, 1, typeName},
	"abs":       {1, 1, absolute},
	"ceil":      {1, 1, rounding(ceil)},
	"floor":     {1, 1, rounding(floor)},
	"round":     {1, 1, rounding(round)},
	"int":       {1, 1, rounding(truncate)},
	"float":     {1, 1, func(_ *machine, args []any) any { return numeric(args[0]) }},
	"string":    {1, 1, func(m *machine, args []any) any { return m.text(args[0]) }},
	"toJSON":    {1, 1, func(m *machine, args []any) any { return string(encode(m.export(args[0]))) }},
	"fromJSON":  {1, 1, fromJSON},
	"join":      {1, 2, join},
	"max":       {1, many, func(m *machine, args []any) any { return slices.MaxFunc(m.samples(args), m.compare) }},
	"min":       {1, many, func(m *machine, args []any) any { return slices.MinFunc(m.samples(args), m.compare) }},
	"mean":      {1, many, func(m *machine, args []any) any { return m.mean(m.samples(args)) }},
	"median":    {1, many, median},
	"first":     {1, 1, func(m *machine, args []any) any { return get(m, []any{args[0], integer(0)}) }},
	"last":      {1, 1, func(m *machine, args []any) any { return get(m, []any{args[0], integer(-1)}) }},
	"get":       {2, 2, get},
	"keys":      {1, 1, keys},
	"values":    {1, 1, func(m *machine, args []any) any { return m.elements(object(args[0])) }},
	"toPairs":   {1, 1, toPairs},
	"fromPairs": {1, 1, fromPairs},
	"merge":     {1, many, merge},
	"uniq":      {1, 1, uniq},
	"sort":      {1, 2, sortList},
}

func functionNames() []string {
	names := slices.AppendSeq(slices.AppendSeq([]string{"uuid", "sent_at"}, maps.Keys(functions)), maps.Keys(loops))
	slices.Sort(names)
	return names
}

func (m *machine) builtin(n *ast.BuiltinNode) any {
	if kind, isLoop := loops[n.Name]; isLoop {
		return m.loop(kind, n)
	}
	args := make([]any, len(n.Arguments))
	for i, node := range n.Arguments {
		args[i] = there(m.eval(node))
	}
	if call := functions[n.Name].call; call != nil {
		return call(m, args)
	}
	return m.library(n.Name, args)
}

// library calls one of expr-lang's functions.
func (m *machine) library(name string, args []any) any {
	for i, arg := range args {
		if arg == nil {
			panic(&Error{Message: messages.ExprFunctionNull(name), empty: true})
		}
		m.weigh(arg)
		args[i] = native(arg)
	}
	m.payForGrowth(name, args)
	result, err := callLibrary(builtin.Builtins[builtin.Index[name]], args)
	if err != nil {
		panic(failure(messages.ExprFunctionBadValues(name)))
	}
	if list, isList := result.([]any); isList && list == nil {
		return []any{} // Not null.
	}
	return normal(result)
}

func callLibrary(f *builtin.Function, args []any) (result any, err error) {
	defer catch(&err)
	switch {
	case f.Fast != nil:
		return f.Fast(args[0]), nil
	case f.Safe != nil:
		result, _, err = f.Safe(budget, args...)
		return result, err
	default:
		return f.Func(args...)
	}
}

// payForGrowth pays, before it is made, for a result that is larger than its arguments.
func (m *machine) payForGrowth(name string, args []any) {
	switch name {
	case "repeat":
		count, _ := args[1].(int)
		m.spendEach(count, len(text(args[0])))
	case "replace":
		m.spendEach(strings.Count(text(args[0]), text(args[1])), len(text(args[2])))
	case "split", "splitAfter":
		m.spendEach(strings.Count(text(args[0]), text(args[1])), 3*stepCost)
	case "timezone", "date":
		const zoneFileCost = 1 << 10
		m.spend(zoneFileCost)
	}
}

// native gives a number the Go type that a library function expects.
func native(value any) any {
	written, ok := value.(json.Number)
	if !ok {
		return value
	}
	rat := exact(written)
	if rat.IsInt() {
		return int(fit(rat.Num()))
	}
	approximate, _ := rat.Float64()
	return approximate
}

func length(m *machine, args []any) any {
	switch value := args[0].(type) {
	case string:
		return integer(int64(utf8.RuneCountInString(m.paid(value))))
	case map[string]any:
		return integer(int64(len(value)))
	}
	return integer(int64(len(as[[]any](args[0], messages.ExprListObjectOrText))))
}

func typeName(_ *machine, args []any) any {
	switch value := args[0].(type) {
	case json.Number:
		if isInteger(value) {
			return "int"
		}
		return "float"
	case time.Time:
		return "time.Time"
	case time.Duration:
		return "time.Duration"
	}
	return builtin.Type(args[0])
}

func absolute(_ *machine, args []any) any {
	value := number(args[0])
	if exact(value).Sign() < 0 {
		return negate(value)
	}
	return numeric(string(value))
}

func rounding(toWhole func(*big.Rat) *big.Int) func(*machine, []any) any {
	return func(m *machine, args []any) any {
		m.spend(4 * stepCost)
		return integer(fit(toWhole(exact(numeric(args[0])))))
	}
}

func fromJSON(m *machine, args []any) any {
	m.spendEach(len(text(args[0])), stepCost)
	var value any
	if err := jsonvalue.Unmarshal([]byte(text(args[0])), &value); err != nil {
		panic(failure(messages.ExprNotJSON))
	}
	return value
}
