package expr

import (
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

var plainDecimal = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`)

func tooLarge() *Error { return failure(messages.ExprTooLarge) }

func integer(value int64) json.Number { return json.Number(strconv.FormatInt(value, 10)) }

func float(value float64) json.Number {
	switch {
	case math.IsNaN(value):
		panic(failure(messages.ExprNoResult))
	case math.IsInf(value, 0):
		panic(tooLarge())
	case value == 0:
		return "0" // Never -0.
	}
	return json.Number(strconv.FormatFloat(value, 'f', -1, 64))
}

// floatMark ends a whole float inside an evaluation, so that 1e21 is not taken
// for an integer that overflows. It changes no value, and export takes it off.
const floatMark = "e-000"

func keepFloat(value json.Number) json.Number {
	if isInteger(value) {
		return value + floatMark
	}
	return value
}

func exact(value json.Number) *big.Rat {
	rat, ok := jsonvalue.Rat(value)
	if !ok {
		panic(tooLarge())
	}
	return rat
}

func whole(value any) int64 {
	if small, err := number(value).Int64(); err == nil {
		return small
	}
	rat := exact(number(value))
	if !rat.IsInt() {
		panic(failure(messages.ExprFraction))
	}
	return fit(rat.Num())
}

func fit(value *big.Int) int64 {
	if !value.IsInt64() {
		panic(tooLarge())
	}
	return value.Int64()
}

func isInteger(value json.Number) bool { return !strings.ContainsAny(string(value), ".eE") }

func smallIntegers(x, y json.Number) (a, b int64, ok bool) {
	if !isInteger(x) || !isInteger(y) {
		return 0, 0, false
	}
	a, errA := x.Int64()
	b, errB := y.Int64()
	return a, b, errA == nil && errB == nil
}

// operand refuses an integer beyond 64 bits, whose digits arithmetic would lose.
func operand(value json.Number) *big.Rat {
	if isInteger(value) {
		return new(big.Rat).SetInt64(whole(value))
	}
	return exact(value)
}

// nearest rounds an exact result, once, to a 64-bit integer or float.
func nearest(value *big.Rat) json.Number {
	if value.IsInt() && value.Num().IsInt64() {
		return integer(value.Num().Int64())
	}
	rounded, _ := value.Float64()
	return keepFloat(float(rounded))
}

// arithmetic works on the written digits, so that 19.99 * 100 is 1999.
func arithmetic(operator string, left, right json.Number) json.Number {
	x, y := operand(left), operand(right)
	if y.Sign() == 0 && (operator == "/" || operator == "%") {
		panic(failure(messages.ExprDividesByZero))
	}
	switch operator {
	case "+":
		x.Add(x, y)
	case "-":
		x.Sub(x, y)
	case "*":
		x.Mul(x, y)
	case "/":
		x.Quo(x, y)
	case "%":
		return integer(whole(left) % whole(right))
	default:
		x = power(x, y)
	}
	if x.IsInt() && isInteger(left) && isInteger(right) {
		return integer(fit(x.Num()))
	}
	return nearest(x)
}

func power(base, exponent *big.Rat) *big.Rat {
	const wordBits = 64
	if n := exponent.Num(); base.IsInt() && base.Num().IsInt64() && exponent.IsInt() && n.IsUint64() && n.Uint64() <= wordBits {
		return new(big.Rat).SetInt(new(big.Int).Exp(base.Num(), n, nil))
	}
	x, _ := base.Float64()
	y, _ := exponent.Float64()
	return exact(float(math.Pow(x, y)))
}

// negate keeps the digits, so that -12.50 is as it was written.
func negate(value json.Number) json.Number {
	switch {
	case isInteger(value) || strings.ContainsAny(string(value), "eE") || exact(value).Sign() == 0:
		return arithmetic("-", "0", value)
	case value[0] == '-':
		return value[1:]
	default:
		return "-" + value
	}
}

func floor(value *big.Rat) *big.Int { return new(big.Int).Div(value.Num(), value.Denom()) }

func ceil(value *big.Rat) *big.Int {
	result := floor(new(big.Rat).Neg(value))
	return result.Neg(result)
}

func truncate(value *big.Rat) *big.Int { return new(big.Int).Quo(value.Num(), value.Denom()) }

// round takes halves away from zero.
func round(value *big.Rat) *big.Int {
	return truncate(new(big.Rat).Add(value, big.NewRat(int64(value.Sign()), 2)))
}

// numeric takes a number, or text that holds one.
func numeric(value any) json.Number {
	written, isText := value.(string)
	if !isText {
		return number(value)
	}
	rat, ok := jsonvalue.Rat(json.Number(written))
	if !ok {
		panic(failure(messages.ExprTextNotNumber))
	}
	if plainDecimal.MatchString(written) {
		return json.Number(written)
	}
	return nearest(rat)
}
