package expr

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

func unary(operator string, value any) any {
	switch operator {
	case "-":
		if duration, ok := value.(time.Duration); ok {
			return -duration
		}
		return negate(number(value))
	case "+":
		return number(value)
	default:
		return !truth(value)
	}
}

func (m *machine) binary(n *ast.BinaryNode) any {
	switch n.Operator {
	case "??":
		if left := m.eval(n.Left); !isEmpty(left) {
			return left
		}
		return m.eval(n.Right)
	case "and", "&&":
		return truth(m.eval(n.Left)) && truth(m.eval(n.Right))
	case "or", "||":
		return truth(m.eval(n.Left)) || truth(m.eval(n.Right))
	case "==", "!=":
		left, _ := m.optional(m.eval(n.Left))
		right, _ := m.optional(m.eval(n.Right))
		return m.equal(left, right) == (n.Operator == "==")
	case "in":
		sought, _ := m.optional(m.eval(n.Left))
		return m.within(sought, m.eval(n.Right))
	}
	return m.apply(n.Operator, there(m.eval(n.Left)), there(m.eval(n.Right)))
}

func (m *machine) apply(operator string, left, right any) any {
	switch operator {
	case "<":
		return m.compare(left, right) < 0
	case "<=":
		return m.compare(left, right) <= 0
	case ">":
		return m.compare(left, right) > 0
	case ">=":
		return m.compare(left, right) >= 0
	case "..":
		return m.span(whole(left), whole(right))
	case "matches":
		return m.matches(text(left), right)
	case "contains":
		return strings.Contains(m.paid(left), m.paid(right))
	case "startsWith":
		return strings.HasPrefix(text(left), m.paid(right))
	case "endsWith":
		return strings.HasSuffix(text(left), m.paid(right))
	}
	switch left.(type) {
	case string:
		if operator == "+" {
			refuseMixed(left, right, messages.ExprAddsMixed)
			return m.paid(left) + m.paid(right)
		}
	case time.Time, time.Duration:
		return temporal(operator, left, right)
	}
	if duration, ok := right.(time.Duration); ok && operator == "*" {
		return temporal(operator, duration, left)
	}
	m.spend(4*stepCost + len(number(left)) + len(number(right)))
	return arithmetic(operator, number(left), number(right))
}

// paid requires text, and pays for going through it.
func (m *machine) paid(value any) string {
	m.spend(len(text(value)))
	return text(value)
}

func (m *machine) equal(left, right any) bool {
	m.spend(stepCost)
	left, right = normal(left), normal(right)
	if left == nil || right == nil {
		return left == nil && right == nil
	}
	if disguised(left, right) || disguised(right, left) {
		panic(failure(messages.ExprNumberAsText))
	}
	switch left := left.(type) {
	case json.Number:
		other, ok := right.(json.Number)
		return ok && m.compare(left, other) == 0
	case time.Time:
		return m.compare(left, right) == 0
	case string:
		m.spend(len(left))
		m.watch(left)
	case []any:
		other, ok := right.([]any)
		return ok && slices.EqualFunc(left, other, m.equal)
	case map[string]any:
		other, ok := right.(map[string]any)
		return ok && m.equalObjects(left, other)
	}
	switch right := right.(type) {
	case string:
		m.watch(right)
	case time.Time:
		return m.compare(left, right) == 0
	}
	return left == right
}

// equalObjects goes in key order, so that the same inputs fail or pass alike.
func (m *machine) equalObjects(left, right map[string]any) bool {
	if len(left) != len(right) {
		return false
	}
	m.spendEach(len(left), 4*stepCost)
	for _, key := range slices.Sorted(maps.Keys(left)) {
		if other, found := right[key]; !found || !m.equal(left[key], other) {
			return false
		}
	}
	return true
}

// disguised finds "600" against 600, where a silent false could skip an approval rule.
func disguised(a, b any) bool {
	written, isText := a.(string)
	_, isNumber := b.(json.Number)
	return isText && isNumber && jsonvalue.Equal(json.Number(written), b)
}

func (m *machine) within(sought, container any) bool {
	if fields, ok := container.(map[string]any); ok {
		if sought == nil {
			return false
		}
		_, found := fields[m.text(sought)]
		return found
	}
	return slices.ContainsFunc(as[[]any](container, messages.ExprListOrObject), func(element any) bool {
		return m.equal(sought, element)
	})
}

func (m *machine) compare(left, right any) int {
	m.spend(stepCost)
	left, right = normal(left), normal(right)
	if right == nil {
		number(right)
	}
	refuseMixed(left, right, messages.ExprComparesMixed)
	switch left := left.(type) {
	case string:
		m.watch(left)
		m.watch(text(right))
		return strings.Compare(m.paid(left), text(right))
	case time.Time:
		return left.Compare(as[time.Time](right, messages.ExprTime))
	case time.Duration:
		return cmp.Compare(left, as[time.Duration](right, messages.ExprDuration))
	}
	x, y := number(left), number(right)
	if a, b, ok := smallIntegers(x, y); ok {
		return cmp.Compare(a, b)
	}
	m.spend(4*stepCost + len(x) + len(y))
	return exact(x).Cmp(exact(y))
}

// refuseMixed names both sides, since either may be the one that is wrong.
func refuseMixed(left, right any, refusal messages.Message) {
	mixed := func(a, b any) bool {
		_, isText := a.(string)
		_, isNumber := b.(json.Number)
		return isText && isNumber
	}
	if mixed(left, right) || mixed(right, left) {
		panic(failure(refusal))
	}
}

func (m *machine) span(from, to int64) []any {
	if to < from {
		return []any{}
	}
	count := int(min(uint64(to-from), budget)) + 1 //nolint:gosec // The difference is right as unsigned, and then bounded.
	m.spendEach(count, 3*stepCost)
	list := make([]any, count)
	for i := range list {
		list[i] = integer(from + int64(i))
	}
	return list
}

func (m *machine) matches(subject string, source any) bool {
	pattern, compiled := source.(*regexp.Regexp)
	if !compiled {
		const compileCost = 1 << 10
		m.spendEach(len(text(source)), compileCost)
		var err error
		if pattern, err = regexp.Compile(text(source)); err != nil {
			panic(failure(messages.ExprBadPattern))
		}
	}
	m.spendEach(len(subject), 1+len(pattern.String()))
	return pattern.MatchString(subject)
}
