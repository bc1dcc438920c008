package expr

import (
	"math"
	"reflect"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/countersign-bot/countersign/internal/duration"
	"github.com/countersign-bot/countersign/internal/messages"
)

// methods are what may be called on a time or a duration. None reads a clock or the machine's zone.
var methods = []string{
	"Add", "AddDate", "After", "Before", "Day", "Equal", "Format", "Hour", "Hours", "In", "Milliseconds",
	"Minute", "Minutes", "Month", "Round", "Second", "Seconds", "String", "Sub", "Truncate", "UTC",
	"Unix", "UnixMicro", "UnixMilli", "UnixNano", "Weekday", "Year", "YearDay",
}

// now drops fractions of a second, which a store might not keep.
func now(m *machine, args []any) any {
	instant := m.env.Now.UTC().Truncate(time.Second)
	if len(args) > 0 {
		return instant.In(as[*time.Location](args[0], messages.ExprTimeZone))
	}
	return instant
}

func readDuration(m *machine, args []any) any {
	if args[0] == nil {
		panic(&Error{Message: messages.ExprFunctionNull("duration"), empty: true})
	}
	m.weigh(args[0])
	written, _ := args[0].(string)
	length, err := duration.Parse(written)
	if err != nil {
		panic(failure(messages.ExprFunctionBadValues("duration")))
	}
	return length
}

// temporal is arithmetic whose left side is a time or a duration.
func temporal(operator string, left, right any) any {
	if instant, ok := left.(time.Time); ok {
		return shift(operator, instant, right)
	}
	duration := as[time.Duration](left, messages.ExprDuration)
	nanoseconds := integer(int64(duration))
	switch other := right.(type) {
	case time.Time:
		if operator == "+" {
			return other.Add(duration)
		}
	case time.Duration:
		if operator == "+" || operator == "-" {
			return time.Duration(whole(arithmetic(operator, nanoseconds, integer(int64(other)))))
		}
	default:
		if operator == "*" || operator == "/" {
			return time.Duration(fit(round(exact(arithmetic(operator, nanoseconds, number(right))))))
		}
	}
	panic(failure(messages.ExprDurationOperator(operator, kindOf(right))))
}

func shift(operator string, instant time.Time, right any) any {
	other, isTime := right.(time.Time)
	switch {
	case operator == "-" && isTime:
		between := instant.Sub(other)
		if between == math.MaxInt64 || between == math.MinInt64 {
			panic(tooLarge())
		}
		return between
	case operator == "-":
		return instant.Add(-as[time.Duration](right, messages.ExprDuration))
	case operator == "+":
		return instant.Add(as[time.Duration](right, messages.ExprDuration))
	}
	panic(failure(messages.ExprTimeOperator(operator)))
}

func (m *machine) method(n *ast.CallNode) any {
	callee := as[*ast.MemberNode](n.Callee, messages.ExprMethod)
	receiver := m.eval(callee.Node)
	if isEmpty(receiver) && forgiving(callee) {
		return nil
	}
	if _, isDuration := receiver.(time.Duration); !isDuration {
		as[time.Time](receiver, messages.ExprTimeOrDuration)
	}
	args := make([]reflect.Value, len(n.Arguments))
	for i, node := range n.Arguments {
		arg := there(m.eval(node))
		m.weigh(arg)
		args[i] = reflect.ValueOf(native(arg))
	}
	// A wrong method or argument panics, which catch reports.
	result := reflect.ValueOf(receiver).MethodByName(text(constantOf(callee.Property))).Call(args)[0]
	return normal(result.Interface())
}
