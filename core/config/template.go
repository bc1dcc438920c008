package config

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/internal/expr"
)

// callRoots are what every expression that prepares or describes a call can use.
const callRoots = expr.RootArgs | expr.RootNeeds | expr.RootHeaders | expr.RootUser | expr.RootContext

// scope is what the expressions at one place can refer to.
type scope struct {
	roots expr.Root
	args  []string
	needs []string
	steps []string
	// anyArg and anyNeed let undeclared names pass, where the declarations are open or unreadable.
	anyArg, anyNeed bool
	site            string
	// reads, if set, gathers what must be looked up about the user.
	reads *expr.UserFields
}

func (s scope) in(key string) scope {
	s.site += "/" + key
	return s
}

func (s scope) with(roots expr.Root) scope {
	s.roots |= roots
	return s
}

var (
	needReference = regexp.MustCompile(`\b(?:needs|headers)\??(?:\.|\[["'])(\w+)`)
	// foreignPlaceholder matches {{ args.id }} and ${args.id}.
	foreignPlaceholder = regexp.MustCompile(`(?:^|[^$])(\{\{|\$\{) *(?:args|needs|item|body|user|context)\.`)
	expressionSpan     = regexp.MustCompile(`(?s)\$\{\{.*?\}\}+`)
)

// template compiles a value of any shape. It returns nil if the value is absent or has a mistake.
func (c *compiler) template(n *node, s scope) *expr.Template {
	if !n.readable() {
		return nil
	}
	switch n.kind {
	case kindMapping:
		return c.object(n.pairs, s)
	case kindList:
		items, sound := make([]*expr.Template, len(n.items)), true
		for i, item := range n.items {
			items[i] = c.template(item, s.in(strconv.Itoa(i)))
			sound = sound && items[i] != nil
		}
		if !sound {
			return nil
		}
		return expr.List(items...)
	case kindText:
		if n.looksNumeric {
			c.warn(n.position, "%s is taken as text, because JSON does not write numbers so; put it in quotes, or write the number plainly", n.text)
		}
		return c.textTemplate(n, s)
	default:
		return expr.Literal(n.literal())
	}
}

func (c *compiler) object(pairs []pair, s scope) *expr.Template {
	members, sound := make([]expr.Member, len(pairs)), true
	for i, p := range pairs {
		members[i] = expr.Member{Key: p.key.text, Value: c.template(p.value, s.in(p.key.text))}
		sound = sound && members[i].Value != nil
	}
	if !sound {
		return nil
	}
	return expr.Object(members...)
}

// textTemplate compiles a scalar as text, whatever it looks like.
func (c *compiler) textTemplate(n *node, s scope) *expr.Template {
	if n == nil {
		return nil
	}
	text := n.text
	if n.isBlock() && isOneExpression(text) {
		text = strings.TrimRight(text, " \n") // The block's last line break would turn the value into text.
	}
	c.checkPlaceholders(n)
	if s.anyNeed {
		s.needs = nil
		for _, match := range needReference.FindAllStringSubmatch(text, -1) {
			s.needs = append(s.needs, match[1])
		}
	}
	template, faults := expr.Compile(text, expr.Scope{
		Roots: s.roots, Args: s.args, OpenArgs: s.anyArg, Needs: s.needs, Steps: s.steps, Site: s.site, Bounded: c.options.Restrict != nil,
	})
	for _, fault := range faults {
		c.fail(n.within(fault.Offset), "%s", fault.Message)
	}
	if s.reads != nil {
		whole := s.roots&expr.RootTool != 0 && template.UsesWhole(expr.RootUser)
		*s.reads = s.reads.With(template.UserFields()).With(expr.UserFields{Email: whole, Roles: whole})
	}
	return template
}

// checkPlaceholders warns of another template language's syntax.
func (c *compiler) checkPlaceholders(n *node) {
	if strings.Count(n.text, "{") == 2*strings.Count(n.text, "${{") {
		return
	}
	if span := foreignPlaceholder.FindStringSubmatchIndex(n.text); span != nil {
		c.warn(n.within(span[2]), "this is taken as plain text; an expression is written ${{ … }}")
	}
}

func isOneExpression(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "${{") && strings.HasSuffix(text, "}}") && strings.Count(text, "${{") == 1
}

// display reads text for people, which may hold expressions.
func (f fields) display(key string, s scope) *expr.Template {
	return f.c.textTemplate(f.scalar(key), s.in(key))
}

// computed reads a value that would make no sense as a constant.
func (f fields) computed(key string, s scope, example string) *expr.Template {
	n := f.scalar(key)
	if n != nil && !strings.Contains(n.text, "${{") {
		f.c.fail(n.position, "%s must be an expression, as in ${{ %s }}", key, example)
		return nil
	}
	return f.c.textTemplate(n, s.in(key))
}

// condition reads a value that must come out as true or false.
func (f fields) condition(key string, s scope) *expr.Template {
	n := f.scalar(key)
	if n != nil && !n.is(kindBoolean) && !isOneExpression(n.text) {
		f.c.fail(n.position, "%s must be true or false, so all of the condition goes inside one ${{ … }}", key)
		return nil
	}
	return f.c.template(n, s.in(key))
}
