package expr

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/parser/utils"

	"github.com/countersign-bot/countersign/internal/messages"
)

// rootNames is in the order of Root's bits.
var rootNames = []string{"args", "needs", "headers", "user", "context", "body", "item", "env", "tool", "steps", SentAt}

// reference is a root followed by written names and positions, as in needs.order.lines[0].
type reference struct {
	root     Root
	optional bool
	path     []any // Strings and json.Numbers.
	// reaches holds the scope's names when the path is empty.
	reaches []string
}

func (r *reference) name() string {
	if len(r.path) == 0 {
		return ""
	}
	name, _ := r.path[0].(string)
	return name
}

func (r *reference) arg() string {
	if r.root != RootArgs {
		return ""
	}
	return r.name()
}

func (r *reference) String() string {
	var out strings.Builder
	out.WriteString(rootNames[bits.TrailingZeros16(uint16(r.root))])
	for _, step := range r.path {
		switch name, isName := step.(string); {
		case !isName:
			fmt.Fprintf(&out, "[%v]", step)
		case utils.IsValidIdentifier(name):
			out.WriteString("." + name)
		default:
			out.WriteString("[" + strconv.Quote(name) + "]")
		}
	}
	return out.String()
}

func (r *reference) read(env *Env) any {
	if env.knownOnly || r.root&(RootSteps|RootSentAt) != 0 {
		if value, known := env.Known[r.String()]; known {
			return value
		}
		return r.lacking()
	}
	value := env.root(r.root)
	if r.root == RootUser && (len(r.path) > 0 || env.Tool.Name != "") {
		value = env.User.byName()
	}
	for _, step := range r.path {
		var found bool
		if value, found = child(value, step); !found {
			return r.lacking()
		}
	}
	return value
}

func (r *reference) lacking() any {
	if r.optional && r.root != RootArgs {
		return nil
	}
	return missing{ref: r}
}

func (e *Env) root(root Root) any {
	switch root {
	case RootArgs:
		return orEmpty(e.Args)
	case RootNeeds:
		return orEmpty(e.Needs)
	case RootHeaders:
		headers := make(map[string]any, len(e.Headers))
		for name, values := range e.Headers {
			headers[name] = normal(values)
		}
		return headers
	case RootUser:
		return map[string]any{"id": e.User.ID, "name": e.User.Name, "platform": e.User.Platform}
	case RootTool:
		return map[string]any{"name": e.Tool.Name, "effect": e.Tool.Effect, "api": e.Tool.API}
	case RootContext:
		return orEmpty(e.Context)
	case RootBody:
		return normal(e.Body)
	case RootItem:
		return normal(e.Item)
	default:
		return normal(e.Vars)
	}
}

// orEmpty keeps a root that was never set from being written as null.
func orEmpty(object map[string]any) map[string]any {
	if object == nil {
		return map[string]any{}
	}
	return object
}

// child takes a field of an object or an element of a list, counted from the end if negative.
func child(parent, key any) (value any, found bool) {
	switch parent := parent.(type) {
	case map[string]any:
		switch key := key.(type) {
		case string:
			value, found = parent[key]
		case json.Number:
			value, found = parent[string(key)]
		}
	case []any:
		if number, ok := key.(json.Number); ok {
			at := position(number, len(parent))
			if found = 0 <= at && at < len(parent); found {
				value = parent[at]
			}
		}
	}
	return normal(value), found
}

func position(index any, length int) int {
	at := int(whole(index))
	if at < 0 {
		return at + length
	}
	return at
}

// missing is the value of an absent argument, or of a field that the data lacks.
type missing struct {
	ref *reference // Nil where the way to the field was computed.
}

// absent reports that it is an argument, or a part of one, that was not given.
func (v missing) absent() bool { return v.ref != nil && v.ref.root == RootArgs }

func (v missing) failure() *Error {
	switch {
	case v.ref == nil:
		return &Error{Message: messages.ExprDataLacksUnnamed, empty: true}
	case v.absent():
		name := strings.TrimPrefix(v.ref.String(), "args.")
		return &Error{Message: messages.ExprArgumentAbsent(name), Arg: v.ref.arg(), empty: true}
	case v.ref.root == RootEnv:
		return &Error{Message: messages.ExprVariableUnset(v.ref.name()), empty: true}
	default:
		return &Error{Message: messages.ExprDataLacks(v.ref.String()), empty: true}
	}
}

// there refuses a missing value.
func there(value any) any {
	if gap, ok := value.(missing); ok {
		panic(gap.failure())
	}
	return value
}

func isMissing(value any) bool {
	_, is := value.(missing)
	return is
}

func isEmpty(value any) bool { return isMissing(value) || value == nil }
