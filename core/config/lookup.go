package config

import (
	"fmt"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// lookup is a lookup's keys as written, or those of a named one with a use's overrides.
type lookup struct {
	fields
	choose      fields
	args, fills []pair
}

type namedLookup struct {
	lookup
	name, value *node
}

func (c *compiler) readLookup(p pair, s *section) lookup {
	c.checkName(p.key, "a lookup", lookupName)
	f := c.declared(p, s)
	return lookup{f, f.sub("choose", chooseSection), f.mapping("args"), f.mapping("fills")}
}

// declareLookups also compiles each named lookup for no tool in particular, so
// that a mistake in it is reported once, and even if nothing uses it.
func (c *compiler) declareLookups(lookups []pair) {
	for _, p := range lookups {
		l := c.readLookup(p, lookupSection)
		c.lookups[p.key.text] = &namedLookup{l, p.key, p.value}
		l.require("tool")
		c.namedRead(l.scalar("tool"))
		c.lookupParts(l, scope{roots: callRoots, anyArg: true, anyNeed: true})
	}
}

// overriding applies a use's keys to the named lookup.
func (use lookup) overriding(named lookup) lookup {
	const why = "cannot be changed by a use, because all uses of a named lookup share one pick"
	use.forbid(why, "tool")
	use.choose.forbid(why, "id")
	if !named.choose.present() {
		use.forbid("cannot be added by a use; put it in the named lookup", "choose")
	} else if p := use.pair("choose"); p.value.is(kindNull) {
		use.c.fail(p.key.position, "choose %s", why)
	}
	merged := named
	merged.pairs = overriddenBy(named.pairs, allBut(use.pairs, "tool", "choose"))
	merged.doubtful = named.doubtful || use.doubtful
	merged.choose.pairs = overriddenBy(named.choose.pairs, allBut(use.choose.pairs, "id"))
	merged.args, merged.fills = overriddenBy(named.args, use.args), overriddenBy(named.fills, use.fills)
	if !merged.has("args") {
		merged.args = nil
	}
	if !merged.has("fills") {
		merged.fills = nil
	}
	return merged
}

func allBut(pairs []pair, keys ...string) []pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return slices.Contains(keys, p.key.text) })
}

// need compiles one entry of a tool's needs.
func (c *compiler) need(d *draft, p pair) *needDraft {
	l, name := c.readLookup(p, needSection), p.key.text
	key, usedBy := d.Name+"."+name, ""
	if l.has("use") {
		named, ok := resolve(c, l.scalar("use"), "lookup", "lookups", c.lookups)
		if !ok {
			d.partial = true
			return nil
		}
		c.spendOn(p.key, named.value)
		l, key = l.overriding(named.lookup), named.name.text
		usedBy = fmt.Sprintf(" (where %s uses the lookup %s)", d.Name, key)
	} else if !l.has("tool") {
		l.lacks("tool or use")
	}
	target := c.calledRead(l.scalar("tool"))

	c.usedBy = usedBy
	defer func() { c.usedBy = "" }()
	need := &needDraft{Need: c.lookupParts(l, d.scope.in("needs").in(name)), name: p.key, lookup: l}
	need.Name, need.Key = name, key
	c.claimFills(d, need)
	c.checkSelfReference(need)
	if target == nil || l.doubtful || l.has("fills") && !l.get("fills").is(kindMapping) {
		d.partial = true
	}
	if target != nil {
		need.Tool = target.Tool
		c.checkCall(l.fields, l.args, p.key, target)
		if search := l.choose.scalar("search"); search != nil {
			c.checkSupplied(target, search)
		}
		c.inherit(d, need, target)
	}
	return need
}

// inherit passes to a tool what holds for any of its lookups.
func (c *compiler) inherit(d *draft, need *needDraft, target *draft) {
	d.personal = d.personal || target.personal
	d.menus = d.menus || target.menus || need.Choose != nil
	if d.depth = max(d.depth, target.depth+1); target.depth == maxLookupDepth {
		c.fail(need.name.position, "lookups nest more than %d deep", maxLookupDepth)
	}
}

// lookupParts compiles what a lookup says, without regard to the tools on either side.
func (c *compiler) lookupParts(l lookup, s scope) *catalog.Need {
	need := &catalog.Need{
		Args:     c.object(l.args, s.in("args")),
		Choose:   c.choose(l.choose, s.in("choose")),
		TTL:      l.duration("ttl", time.Minute),
		Remember: l.duration("remember", 0),
	}
	fillScope := s.in("fills").with(expr.RootBody)
	if l.choose.has("many") {
		l.forbid("is for one record, so it cannot stand beside choose.many", "fills", "remember")
	}
	if l.has("choose") || l.doubtful {
		fillScope = fillScope.with(expr.RootItem)
	} else if need.Remember > 0 {
		l.forbid("keeps a pick, so it needs choose", "remember")
	}
	need.Fills = c.entries(l.fills, fillScope, c.template)
	for _, status := range l.list("refresh_on") {
		need.RefreshOn = append(need.RefreshOn, c.integer(status, "each status of refresh_on", 0, 400, 499))
	}
	return need
}

func (c *compiler) choose(f fields, s scope) *catalog.Choose {
	if !f.present() {
		return nil
	}
	f.require("items", "id", "label")
	item := s.with(expr.RootItem)
	return &catalog.Choose{
		Items:  f.computed("items", s.with(expr.RootBody), "body.orders"),
		ID:     f.computed("id", item, "item.id"),
		Label:  f.computed("label", item, "item.name"),
		Match:  f.condition("match", item),
		Facts:  c.entries(f.mapping("facts"), item.in("facts"), c.template),
		Search: f.text("search", ""),
		Many:   f.integer("many", 0, 1, catalog.MaxRequests),
	}
}

func (c *compiler) entries(pairs []pair, s scope, compile func(*node, scope) *expr.Template) []catalog.Entry {
	var entries []catalog.Entry
	for _, p := range pairs {
		entries = append(entries, catalog.Entry{Name: p.key.text, Value: compile(p.value, s.in(p.key.text))})
	}
	return entries
}

func (c *compiler) claimFills(d *draft, need *needDraft) {
	for _, p := range need.lookup.fills {
		if other := d.filledBy[p.key.text]; other != "" {
			c.fail(p.key.position, "%s is already filled by the lookup %s", p.key.text, other)
		} else if c.checkArgument(d, p.key) {
			d.filledBy[p.key.text] = need.Name
		} else {
			d.partial = true
		}
	}
}

// checkSupplied reports whether a caller of target can give the argument.
func (c *compiler) checkSupplied(target *draft, name *node) bool {
	if filler := target.filledBy[name.text]; filler != "" {
		c.fail(name.position, "%s cannot be given to %s, whose own lookup %s fills it", name.text, target.Name, filler)
		return false
	}
	return c.checkArgument(target, name)
}

// checkCall checks the arguments that one tool gives another. Nobody is asked for those.
func (c *compiler) checkCall(f fields, args []pair, owner *node, target *draft) {
	// Each argument is checked against the target's input, and the caller's fingerprint takes in its private fields.
	called := target.written.value.size
	c.spend(owner, (perComparison+work(called.values)/100).times(int(called.values)).times(len(args)+1)+perHashedByte.times(int(called.bytes)))
	sound := !f.doubtful && !target.partial && (!f.has("args") || f.get("args").is(kindMapping))
	for _, p := range args {
		if !c.checkSupplied(target, p.key) {
			sound = false
		} else if target.Asked != nil && p.value.isScalar() && !expressionSpan.MatchString(p.value.text) {
			for _, problem := range target.Asked.CheckSupplied(map[string]any{p.key.text: p.value.literal()}) {
				c.fail(p.value.position, "%s would refuse this value: %s", target.Name, problem.Message)
			}
		}
	}
	if !sound || target.Asked == nil {
		return
	}
	defaults, given := target.Asked.WithDefaults(map[string]any{}), &node{pairs: args}
	for _, name := range target.Asked.Required() {
		if _, defaulted := defaults[name]; !defaulted && given.find(name).key == nil {
			c.fail(owner.position, "%s requires %s; give it under args", target.Name, name)
		}
	}
}
