// Package expr compiles and evaluates values that hold ${{ … }} expressions.
//
// The syntax and the text and list functions are expr-lang's. Its syntax tree is
// evaluated here, because its own machine rounds numbers to floats, cannot tell
// an absent field from a null one, and walks maps in random order.
//
// The same template and [Env] always give the same result, within a fixed budget of work
// and without reading a clock. A failed evaluation is an [Error], whose [messages.Message]
// never holds a value. A [CompileError] is for the template's author, in plain English.
package expr

import (
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Template is a compiled value of any JSON shape. It is safe for concurrent use.
// Values that it returns share memory with it and with the Env: do not change them.
type Template struct {
	shape   shape
	bounded bool
	literal any
	parts   []part
	members []Member // A list's members have no keys.
}

type shape uint8

const (
	shapeLiteral shape = iota
	shapeExpression
	shapeText
	shapeObject
	shapeList
)

// part is either fixed text or an expression.
type part struct {
	text       string
	expression *expression
}

// Member is one key of an object template.
type Member struct {
	Key   string
	Value *Template
}

// Error is a failed evaluation.
type Error struct {
	// Message is one plain sentence for a person. It never holds a value.
	Message messages.Message
	// Arg names the argument at fault, if one is: absent inside text, or unfit for a path.
	Arg string

	empty bool // The cause is something absent, null or lacking, which Display shows as nothing.
}

func (e *Error) Error() string { return e.Message.String() }

// Literal is the template of a fixed JSON value. Strings in it are not searched for expressions.
func Literal(value any) *Template { return &Template{literal: normal(value)} }

// Object is the template of an object. JSON keeps the members' order.
func Object(members ...Member) *Template {
	t := &Template{shape: shapeObject, members: members}
	for _, member := range members {
		t.bounded = t.bounded || member.Value != nil && member.Value.bounded
	}
	return t
}

// List is the template of a list.
func List(items ...*Template) *Template {
	members := make([]Member, len(items))
	for i, item := range items {
		members[i].Value = item
	}
	t := Object(members...)
	t.shape = shapeList
	return t
}

// Value evaluates strictly, for a request, a rule or a lookup's arguments.
// present is false when the whole template is an absent optional argument.
func (t *Template) Value(env *Env) (value any, present bool, err error) {
	defer catch(&err)
	value, present = t.value(newMachine(env, t.bounded))
	return value, present, nil
}

// JSON is Value, encoded with objects in their written order.
func (t *Template) JSON(env *Env) (encoded []byte, present bool, err error) {
	defer catch(&err)
	encoded, present = t.appendJSON(newMachine(env, t.bounded), nil)
	return encoded, present, nil
}

// Bool evaluates a condition. Anything but a boolean is an error.
func (t *Template) Bool(env *Env) (holds bool, err error) {
	defer catch(&err)
	m := newMachine(env, t.bounded)
	if t.shape == shapeExpression {
		return truth(m.run(t.parts[0].expression)), nil
	}
	value, _ := t.value(m)
	return truth(value), nil
}

// Display evaluates to text for people: what is absent, null or lacking is empty.
func (t *Template) Display(env *Env) (text string, err error) {
	defer catch(&err)
	m := newMachine(env, t.bounded)
	m.lenient = true
	value, _ := t.value(m)
	return jsonvalue.Text(value), nil
}

func (t *Template) value(m *machine) (value any, present bool) {
	switch t.shape {
	case shapeExpression:
		value, _ := m.show(t.parts[0].expression)
		return m.optional(value)
	case shapeText:
		return t.text(m), true
	case shapeObject:
		object := make(map[string]any, len(t.members))
		for _, member := range t.members {
			if value, present := member.Value.value(m); present {
				object[member.Key] = value
			}
		}
		return object, true
	case shapeList:
		list := make([]any, 0, len(t.members))
		for _, member := range t.members {
			if value, present := member.Value.value(m); present {
				list = append(list, value)
			}
		}
		return list, true
	default:
		return t.literal, true
	}
}

func (t *Template) text(m *machine) string {
	var out strings.Builder
	for _, part := range t.parts {
		if part.expression == nil {
			out.WriteString(part.text)
			continue
		}
		value, _ := m.show(part.expression)
		if m.lenient && isEmpty(value) {
			continue
		}
		text := jsonvalue.Text(part.expression.filled(value))
		m.spend(len(text))
		out.WriteString(text)
	}
	return out.String()
}

func (t *Template) appendJSON(m *machine, out []byte) (extended []byte, present bool) {
	if t.shape != shapeObject && t.shape != shapeList {
		value, present := t.value(m)
		if !present {
			return out, false
		}
		encoded := encode(value)
		m.spend(len(encoded))
		return append(out, encoded...), true
	}
	brackets := "[]"
	if t.shape == shapeObject {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	start := len(out)
	for _, member := range t.members {
		before := len(out)
		if before > start {
			out = append(out, ',')
		}
		if t.shape == shapeObject {
			out = append(append(out, encode(member.Key)...), ':')
		}
		if out, present = member.Value.appendJSON(m, out); !present {
			out = out[:before]
		}
	}
	return append(out, brackets[1]), true
}

func encode(value any) []byte {
	encoded, err := jsonvalue.Marshal(value)
	if err != nil {
		panic(failure(messages.ExprNotWritable))
	}
	return encoded
}
