package expr

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// An evaluation pays for each byte of text that it handles, and stepCost for each step and element.
const (
	budget        = 64 << 20
	budgetBounded = 4 << 20
	stepCost      = 16
)

// machine holds the state of one evaluation. It fails by panicking with an
// *Error, which Template's methods catch.
type machine struct {
	env    *Env
	budget int
	// lenient makes what the data lacks count as null, for Display.
	lenient   bool
	variables []variable
	frames    []frame
	// watching is set while evaluating in a public Env, where sawMask records that a secret was used.
	watching, sawMask bool
}

type variable struct {
	name  string
	value any
}

// frame is the current round of a function such as filter.
type frame struct {
	element, total any
	index          int
}

func newMachine(env *Env, bounded bool) *machine {
	if env == nil {
		env = &Env{}
	}
	if bounded {
		return &machine{env: env, budget: budgetBounded}
	}
	return &machine{env: env, budget: budget}
}

func failure(message messages.Message) *Error { return &Error{Message: message} }

// catch also takes a library's panics, whose text is dropped because it can quote a value.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		*err = failure(messages.ExprBadValues)
	}
}

func (m *machine) spend(cost int) { m.spendEach(1, cost) }

func (m *machine) spendEach(count, cost int) {
	if cost > 0 && count > m.budget/cost {
		m.budget = 0
		panic(failure(messages.ExprOverBudget))
	}
	m.budget -= max(count, 0) * cost
}

// run evaluates an expression to a free-form value, or to missing.
func (m *machine) run(e *expression) any {
	if m.waits(e) {
		return m.leaveBlank(e)
	}
	if e.plain != nil {
		return e.plain.read(m.env)
	}
	if !m.lenient {
		return m.export(m.eval(e.tree))
	}
	value, err := m.try(e)
	if err != nil && !err.empty {
		panic(err)
	}
	return value
}

func (m *machine) try(e *expression) (value any, failed *Error) {
	var err error
	defer func() { failed, _ = err.(*Error) }() //nolint:errorlint // catch sets nothing else.
	defer catch(&err)
	m.variables, m.frames = nil, nil
	return m.export(m.eval(e.tree)), nil
}

// optional tells whether a value belongs in its object or list.
func (m *machine) optional(value any) (kept any, present bool) {
	if gap, ok := value.(missing); ok && (gap.absent() || m.lenient) {
		return nil, false
	}
	return there(value), true
}

// export pays for the whole of a value, and gives the times and floats in it their JSON form.
func (m *machine) export(value any) any {
	if !m.weigh(value) {
		return value
	}
	switch value := value.(type) {
	case json.Number:
		return json.Number(strings.TrimSuffix(string(value), floatMark))
	case time.Time:
		return value.UTC().Format(time.RFC3339Nano)
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = m.export(element)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, element := range value {
			object[key] = m.export(element)
		}
		return object
	default:
		return fmt.Sprint(value)
	}
}

// weigh pays for the whole of a value, and reports whether export must convert any of it.
func (m *machine) weigh(value any) (convertible bool) {
	m.spend(stepCost)
	switch value := value.(type) {
	case string:
		m.spend(len(value))
		m.watch(value)
	case json.Number:
		m.spend(len(value))
		return strings.HasSuffix(string(value), floatMark)
	case []any:
		for _, element := range value {
			convertible = m.weigh(element) || convertible
		}
	case map[string]any:
		for key, element := range value {
			m.spend(len(key))
			convertible = m.weigh(element) || convertible
		}
	case time.Time, time.Duration, *time.Location:
		return true
	}
	return convertible
}

func (m *machine) watch(text string) {
	if m.watching && !m.sawMask {
		m.spend(len(text))
		m.sawMask = strings.Contains(text, Mask)
	}
}

// normal turns a Go value from a host or a library function into a free-form one.
func normal(value any) any {
	switch typed := value.(type) {
	case nil, bool, string, json.Number, []any, map[string]any:
		return value
	case jsonvalue.Object:
		return map[string]any(typed)
	case int:
		return integer(int64(typed))
	case float64:
		return float(typed)
	case map[string]string:
		object := make(map[string]any, len(typed))
		for key, text := range typed {
			object[key] = text
		}
		return object
	case time.Time, time.Duration, *time.Location:
		return value
	}
	var decoded any
	_ = jsonvalue.Unmarshal(encode(value), &decoded) // It has just been encoded.
	return decoded
}

func kindOf(value any) messages.Message {
	switch value.(type) {
	case nil:
		return messages.ExprNull
	case bool:
		return messages.ExprBoolean
	case string:
		return messages.ExprText
	case json.Number:
		return messages.ExprNumber
	case []any:
		return messages.ExprList
	case time.Time:
		return messages.ExprTime
	case time.Duration:
		return messages.ExprDuration
	case *time.Location:
		return messages.ExprTimeZone
	default:
		return messages.ExprObject
	}
}

// as requires a value to have one type.
func as[T any](value any, wanted messages.Message) T {
	typed, ok := there(value).(T)
	if !ok {
		panic(&Error{Message: messages.ExprWrongKind(kindOf(value), wanted), empty: value == nil})
	}
	return typed
}

func truth(value any) bool            { return as[bool](value, messages.ExprBoolean) }
func text(value any) string           { return as[string](value, messages.ExprText) }
func number(value any) json.Number    { return as[json.Number](value, messages.ExprNumber) }
func object(value any) map[string]any { return as[map[string]any](value, messages.ExprObject) }

// elements returns a list itself, or an object's values in key order.
func (m *machine) elements(value any) []any {
	fields, isObject := value.(map[string]any)
	if !isObject {
		return as[[]any](value, messages.ExprList)
	}
	return m.eachKey(fields, func(key string) any { return fields[key] })
}

func (m *machine) eachKey(fields map[string]any, convert func(key string) any) []any {
	m.spendEach(len(fields), 4*stepCost)
	list := make([]any, 0, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		list = append(list, convert(key))
	}
	return list
}
