package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/schema"
)

// compiler builds one catalog. It goes on after a mistake, so that all of them are found,
// and stops only at a limit.
type compiler struct {
	options  Options
	out      *catalog.Catalog
	problems []Problem
	warnings []Problem
	// values and expanded measure the files so far, as they are written and with aliases expanded.
	values   int
	expanded size
	spent    work
	// compared is how many names suggestions have looked at.
	compared int

	// reported holds each problem as it reads without usedBy.
	reported map[Problem]bool
	// usedBy ends each message while a named lookup is compiled for one tool.
	usedBy string
	// unreadable names the top-level keys that could not be read. References into them are not checked.
	unreadable map[string]bool
	// partialRoles have a member that could not be read.
	partialRoles map[string]bool
	// botRulesRead is what the top-level rules read of the user, and so what every write does.
	botRulesRead expr.UserFields

	variables variables
	inputs    schema.Inputs
	schemas   map[*node]compiledSchema
	lookups   map[string]*namedLookup
	tools     map[string]*draft
	// underway is the chain of tools being compiled, each a lookup of the one before.
	underway []string
}

func newCompiler(options Options) *compiler {
	return &compiler{
		options: options,
		out: &catalog.Catalog{
			People:     map[string][]catalog.Ref{},
			PersonOf:   map[catalog.Ref]string{},
			Addresses:  map[string][]string{},
			PersonAt:   map[string]string{},
			Roles:      map[string][]catalog.Ref{},
			Agents:     map[string]*catalog.Agent{},
			Hooks:      map[string]*catalog.Hook{},
			APIs:       map[string]*catalog.API{},
			ToolByName: map[string]*catalog.Tool{},
			PublicOnly: options.Restrict != nil,
		},
		variables:    variables{secrets: map[string]bool{}, kept: map[string]bool{}},
		reported:     map[Problem]bool{},
		unreadable:   map[string]bool{},
		partialRoles: map[string]bool{},
		schemas:      map[*node]compiledSchema{},
		lookups:      map[string]*namedLookup{},
		tools:        map[string]*draft{},
	}
}

func (c *compiler) fail(at position, format string, args ...any) {
	problem := newProblem(at, format, args...)
	if c.reported[problem] {
		return
	}
	if len(c.problems) == maxProblems {
		c.stop(at, "checking stopped here, after %d mistakes", maxProblems)
	}
	if c.usedBy == "" {
		c.reported[problem] = true
	}
	problem.Message += c.usedBy
	c.problems = append(c.problems, problem)
}

func (c *compiler) warn(at position, format string, args ...any) {
	if len(c.warnings) < maxProblems {
		c.warnings = append(c.warnings, newProblem(at, format, args...))
	}
}

// compile reads the sections in an order in which each refers only to earlier ones.
func (c *compiler) compile(files []fields) {
	if !c.checkVersion(files) {
		return
	}
	tools := c.gather(files, "tools")
	if len(tools) > maxTools {
		c.stop(tools[maxTools].key.position, "the configuration has %d tools, and the most is %d", len(tools), maxTools)
	}
	apis, lookups := c.gather(files, "apis"), c.gather(files, "lookups")
	for _, p := range slices.Concat(apis, lookups, tools) {
		c.spendOn(p.key, p.value)
	}
	c.botName(files)
	c.assistant(c.single(files, "assistant", assistantSection))
	c.limits(c.single(files, "limits", limitsSection))
	c.retention(c.single(files, "retention", retentionSection))
	c.models(c.single(files, "models", modelsSection))
	c.people(c.gather(files, "people"))
	c.roles(c.gather(files, "roles"))
	c.out.Allow = c.allow(c.single(files, "allow", botAllowSection))
	c.agents(c.gather(files, "agents"))
	c.botRules(files)
	for _, p := range apis {
		lacked := c.variables.lacking
		api := c.api(p)
		api.Incomplete, c.out.APIs[p.key.text] = c.variables.lacking > lacked, api
	}
	c.compileTools(tools, lookups)
	for _, p := range c.gather(files, "hooks") {
		c.spendOn(p.key, p.value)
		c.out.Hooks[p.key.text] = c.hook(p)
	}
	for _, p := range c.gather(files, "subscriptions") {
		c.spendOn(p.key, p.value)
		c.out.Subscriptions = append(c.out.Subscriptions, c.subscription(p))
	}
	c.checkVariables()
}

// checkVersion reports whether the files are in a format that this build knows.
func (c *compiler) checkVersion(files []fields) bool {
	if main := files[0]; !main.has("version") {
		main.lacks("version: 1")
	}
	for _, file := range files {
		if n := file.scalar("version"); n != nil && n.text != "1" && n.text != "1.0" {
			c.fail(n.position, "version must be 1, not %q", n.text)
			return !n.is(kindNumber)
		}
	}
	return true
}

// gather joins the entries that the files have under one key.
func (c *compiler) gather(files []fields, key string) []pair {
	var all []pair
	first := map[string]*node{}
	for _, file := range files {
		if file.has(key) && !file.get(key).is(kindMapping) || !file.has(key) && file.doubtful {
			c.unreadable[key] = true
		}
		for _, p := range file.mapping(key) {
			if earlier := first[p.key.text]; earlier != nil {
				c.fail(p.key.position, "%s.%s is already declared at %s:%d", key, p.key.text, earlier.file.name, earlier.line)
				continue
			}
			first[p.key.text] = p.key
			all = append(all, p)
		}
	}
	return all
}

// single reads a section that only one of the files may have.
func (c *compiler) single(files []fields, key string, s *section) fields {
	found := fields{c: c, section: s}
	for _, file := range files {
		if !found.present() {
			found = file.sub(key, s)
		} else {
			file.forbid(fmt.Sprintf("is already set at %s:%d", found.owner.file.name, found.owner.line), key)
		}
	}
	return found
}

// resolve finds what a name refers to under a top-level key, and reports a name that is not there.
func resolve[T any](c *compiler, name *node, noun, key string, declared map[string]T) (found T, ok bool) {
	if name == nil {
		return found, false
	}
	if found, ok = declared[name.text]; !ok && !c.unreadable[key] {
		c.fail(name.position, "there is no %s %q under %s%s", noun, name.text, key, c.didYouMean(name.text, maps.Keys(declared)))
	}
	return found, ok
}

// nameRule is what the names of one kind of thing look like.
type nameRule struct {
	pattern *regexp.Regexp
	words   string
}

var (
	toolName   = nameRule{regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`), "a lower-case letter, then up to 63 lower-case letters, digits and underscores"}
	lookupName = nameRule{regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`), "up to 64 letters, digits and underscores, and no digit first"}
	plainName  = nameRule{regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]{0,63}$`), "up to 64 letters, digits, underscores, dots and hyphens"}
)

func (c *compiler) checkName(name *node, noun string, rule nameRule) {
	if !rule.pattern.MatchString(name.text) {
		c.fail(name.position, "%q cannot be the name of %s, which has %s", name.text, noun, rule.words)
	}
}
