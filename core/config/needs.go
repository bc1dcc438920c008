package config

import (
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// needDraft is a compiled lookup with the YAML that it came from.
type needDraft struct {
	*catalog.Need
	name   *node
	lookup lookup
}

// needs compiles a tool's lookups, and puts each after those that it uses.
func (c *compiler) needs(d *draft) {
	written := d.fields.mapping("needs")
	if !d.fields.get("needs").is(kindMapping) && (d.fields.has("needs") || d.fields.doubtful) {
		d.scope.anyNeed, d.partial = true, true
	}
	for _, p := range written {
		d.scope.needs = append(d.scope.needs, p.key.text)
	}
	d.filledBy = map[string]string{}
	byName := map[string]*needDraft{}
	for _, p := range written {
		byName[p.key.text] = c.need(d, p)
	}

	var place func(name string, path []string)
	place = func(name string, path []string) {
		need := byName[name]
		if need == nil || slices.Contains(d.Needs, need.Need) {
			return
		}
		if i := slices.Index(path, name); i >= 0 {
			c.fail(need.name.position, "these lookups wait for each other in a cycle: %s → %s", strings.Join(path[i:], " → "), name)
			return
		}
		for _, sibling := range need.siblings(d) {
			place(sibling, append(path, name))
		}
		d.Needs = append(d.Needs, need.Need)
	}
	for _, name := range d.scope.needs {
		place(name, nil)
	}
}

// part is one of a lookup's templates, and the value that it was compiled from.
type part struct {
	template *expr.Template
	source   *node
}

func (n *needDraft) parts() []part {
	var parts []part
	if n.Args != nil {
		for i, member := range n.Args.Members() {
			parts = append(parts, part{member.Value, n.lookup.args[i].value})
		}
	}
	for i, fill := range n.Fills {
		parts = append(parts, part{fill.Value, n.lookup.fills[i].value})
	}
	if menu, f := n.Choose, n.lookup.choose; menu != nil {
		parts = append(parts, part{menu.Items, f.get("items")}, part{menu.ID, f.get("id")},
			part{menu.Label, f.get("label")}, part{menu.Match, f.get("match")})
		for i, fact := range menu.Facts {
			parts = append(parts, part{fact.Value, f.get("facts").pairs[i].value})
		}
	}
	return slices.DeleteFunc(parts, func(p part) bool { return p.template == nil })
}

// siblings names the other lookups that this one uses, directly or through an argument that they fill.
func (n *needDraft) siblings(d *draft) []string {
	used := map[string]bool{}
	for _, p := range n.parts() {
		for _, name := range p.template.Needs() {
			used[name] = true
		}
		for _, arg := range p.template.Args() {
			used[d.filledBy[arg]] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(d.scope.needs), func(name string) bool { return !used[name] || name == n.Name })
}

// checkSelfReference finds the places where a lookup needs its own result.
func (c *compiler) checkSelfReference(n *needDraft) {
	for _, p := range n.parts() {
		mention := func(reference string) position { return p.source.within(strings.Index(p.source.text, reference)) }
		if slices.Contains(p.template.Needs(), n.Name) && !p.template.UsesWhole(expr.RootNeeds|expr.RootHeaders) {
			c.fail(mention("needs."+n.Name), "the lookup %s cannot use its own result; its answer is body, and an option is item", n.Name)
		}
		for _, fill := range n.Fills {
			if slices.Contains(p.template.Args(), fill.Name) && !p.template.UsesWhole(expr.RootArgs) {
				c.fail(mention("args."+fill.Name),
					"this lookup fills %s, so it has no value yet; for what the person names, declare another argument and use that", fill.Name)
			}
		}
	}
}
