package expr

// Root is a set of the names that an expression may start from.
type Root uint8

// The roots. Combine them with |.
const (
	RootArgs Root = 1 << iota
	RootNeeds
	RootHeaders
	RootUser
	RootContext
	RootBody
	RootItem
	RootEnv
)

// Scope says what the expressions of one value may refer to.
type Scope struct {
	Roots Root
	// Args are the declared arguments. With OpenArgs, other names pass too.
	Args     []string
	OpenArgs bool
	// Needs are the lookups that `needs` and `headers` may name.
	Needs []string
	// Site names the value, as in "refund/request/body/id". It makes each uuid()
	// distinct, so it must differ between values and hold no line number.
	Site string
	// Bounded tightens the limits on size and work, for authors who are not trusted.
	Bounded bool
}

// CompileError is a fault in a template's text.
type CompileError struct {
	// Offset counts bytes from the start of the text.
	Offset  int
	Message string
}

// Member is one key of an object template.
type Member struct {
	Key   string
	Value *Template
}

// Compile compiles a string that may hold expressions. The template is nil if there are faults.
func Compile(text string, scope Scope) (*Template, []CompileError) { panic("skeleton") }

// Literal is the template of a fixed JSON value. Strings in it are not searched for expressions.
func Literal(value any) *Template { panic("skeleton") }

// Object is the template of an object. JSON keeps the members' order.
func Object(members ...Member) *Template { panic("skeleton") }

// List is the template of a list.
func List(items ...*Template) *Template { panic("skeleton") }

// JSON is Value, encoded with objects in their written order.
func (t *Template) JSON(env *Env) (encoded []byte, present bool, err error) { panic("skeleton") }

// Needs lists the lookups that the template names, through `needs` or `headers`.
func (t *Template) Needs() []string { panic("skeleton") }

// Vars lists the names that the template reads from `env`. `env` can only be read by a written name.
func (t *Template) Vars() []string { panic("skeleton") }

// Uses reports whether the template refers to any of the roots.
func (t *Template) Uses(roots Root) bool { panic("skeleton") }

// UsesWhole reports whether the template takes one of the roots whole or by a
// computed name. Args and Needs then list every name in the scope.
func (t *Template) UsesWhole(roots Root) bool { panic("skeleton") }

// Source is canonical text for fingerprints: it ignores spacing within expressions.
func (t *Template) Source() string { panic("skeleton") }

// Constant returns the template's value if it holds no expression.
func (t *Template) Constant() (value any, ok bool) { panic("skeleton") }

// Members returns an object template's members in written order, or nil for any other template.
func (t *Template) Members() []Member { panic("skeleton") }
