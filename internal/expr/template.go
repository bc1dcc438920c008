// Package expr compiles and evaluates values that hold ${{ … }} expressions.
package expr

// SKELETON: the signatures are agreed; the bodies and the compile side are to be written.

// Template is a compiled value of any JSON shape. It is safe for concurrent use.
type Template struct{}

// Value evaluates strictly, for a request, a rule or a lookup's arguments.
// present is false when the whole template is an absent optional argument.
func (t *Template) Value(env *Env) (value any, present bool, err error) { panic("skeleton") }

// Bool evaluates a condition. Anything but a boolean is an error.
func (t *Template) Bool(env *Env) (bool, error) { panic("skeleton") }

// Path evaluates a URL path, escaping each expression's value within its segment.
func (t *Template) Path(env *Env) (string, error) { panic("skeleton") }

// Display evaluates to text for people: what is absent, null or lacking is empty.
func (t *Template) Display(env *Env) (string, error) { panic("skeleton") }

// Args lists the arguments that the template refers to by name.
func (t *Template) Args() []string { panic("skeleton") }

// PlainArgs maps each key of an object template whose value is exactly
// ${{ args.NAME }} to that NAME.
func (t *Template) PlainArgs() map[string]string { panic("skeleton") }

// Mask stands for a value that must not be shown.
const Mask = "••••"

// Hiding returns an environment for showing things. In it, each expression has
// its value from e, unless that depends on what differs between e and public,
// which is e with its secrets replaced by Mask. Then the value is Mask or, for an
// object or a list, public's. Value, Path (which leaves Mask unescaped) and
// Display all honour it.
func (e *Env) Hiding(public *Env) *Env { panic("skeleton") }

// Error is a failed evaluation.
type Error struct {
	// Message is one plain sentence for a person. It never holds a value.
	Message string
	// Arg names the argument at fault, if one is: absent inside text, or unfit for a path.
	Arg string
}

func (e *Error) Error() string { return e.Message }
