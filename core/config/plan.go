package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// Steps and undos are compiled once every tool is complete, because two tools may undo each other.

func (c *compiler) declarePlan(d *draft) {
	f := d.fields
	if d.Effect == catalog.Gate {
		f.forbid("does not go with a gate, which sends nothing", "request", "steps", "on_failure", "undo", "response", "send_at", "settle", "follow")
		return
	}
	if !f.has("steps") {
		f.forbid("is only for a tool with steps", "on_failure")
		return
	}
	f.forbid("is for one request, so it belongs to a step's tool and cannot stand beside steps", "request", "response", "settle", "follow")
	if d.Effect == catalog.Read {
		c.fail(f.get("effect").position, "a tool with steps is a write, so its effect cannot be read")
	}
	if d.Effect != catalog.Destructive {
		d.Effect = catalog.Write
	}
	d.OnFailure = catalog.OnFailure(f.oneOf("on_failure", "stop", "stop", "continue", "undo"))
}

func (c *compiler) steps(d *draft) {
	written := d.fields.get("steps")
	if written.readable() && len(itemsOf(written)) == 0 {
		c.fail(written.position, "steps must be a list of at least one; start each step with -")
	}
	s, ids := d.scope.in("steps"), map[string]bool{}
	for _, n := range itemsOf(written) {
		f := c.fields(n, stepSection)
		f.require("id", "tool")
		step := &catalog.Step{ID: f.text("id", "")}
		if id := f.scalar("id"); id != nil {
			if c.checkName(id, "a step", lookupName); ids[step.ID] {
				c.fail(id.position, "an earlier step is also called %s", step.ID)
			}
			ids[step.ID] = true
		}
		own := s.in(step.ID)
		if step.Each = c.template(f.get("each"), own.with(blankRoots).in("each")); f.has("each") {
			own = own.with(expr.RootItem)
			if each := f.get("each"); each.readable() && !each.is(kindList) && !isOneExpression(each.text) {
				c.fail(each.position, "each must give a list, as in ${{ args.teams }}")
			}
		} else {
			s.steps = append(slices.Clip(s.steps), step.ID)
		}
		c.refuseBlank(f, "each", step.Each)
		if c.call(d, &step.Call, f, own.with(blankRoots), step.Each) {
			c.refusePlan(f, step.Tool, "a step")
			d.Steps = append(d.Steps, step)
		}
	}
	if d.OnFailure == catalog.RollBack && len(d.Steps) > 0 && !slices.ContainsFunc(d.Steps, func(step *catalog.Step) bool { return step.Tool.Undo != nil }) {
		c.warn(d.fields.get("on_failure").position, "no step's tool has an undo, so nothing would be undone")
	}
}

// blankRoots are known only once a plan is under way.
const blankRoots = expr.RootSteps | expr.RootSentAt

func (c *compiler) undo(d *draft) {
	f, s := d.fields.sub("undo", undoSection), d.scope.in("undo")
	if !f.present() || d.Effect == catalog.Read {
		return
	}
	f.require("tool")
	if d.IsPlan() {
		f.forbid("is for one request: give it to the undo of a step's tool", "after")
		s = s.with(expr.RootSteps)
		for _, step := range itemsOf(d.fields.get("steps")) {
			if id := step.find("id").value; id != nil && step.find("each").key == nil {
				s.steps = append(s.steps, id.text)
			}
		}
	} else {
		s = s.with(expr.RootBody | expr.RootSentAt)
	}
	undo := &catalog.Undo{}
	if after := f.scalar("after"); after != nil {
		if !strings.Contains(after.text, "${{") {
			f.optionalDuration("after")
		}
		undo.After = f.display("after", s)
		c.refuseBlank(f, "after", undo.After)
	} else if key := f.pair("after").key; key != nil && !f.has("after") {
		c.fail(key.position, "after has no value, so the undo would never be sent; give a duration, as in 2h, or leave the key out")
	}
	if c.call(d, &undo.Call, f, s, nil) {
		d.Undo = undo
	}
}

// calledTool reads tool, args and picks. It is nil if the tool was not found.
func (c *compiler) calledTool(call *catalog.Call, f fields, s scope) *draft {
	call.Args, call.Picks = c.object(f.mapping("args"), s.in("args")), c.object(f.mapping("picks"), s.in("picks"))
	target, found := resolve(c, f.scalar("tool"), "tool", "tools", c.tools)
	if !found {
		return nil
	}
	call.Tool = target.Tool
	for _, p := range f.mapping("picks") {
		if _, need := target.NeedNamed(p.key.text); !target.partial && (need == nil || need.Choose == nil) {
			c.fail(p.key.position, "%s has no lookup %q that offers a menu%s", target.Name, p.key.text, c.didYouMean(p.key.text, slices.Values(target.scope.needs)))
		}
	}
	return target
}

// call reads a step or an undo, and reports whether its tool will do. each is what gives its `item`, if anything.
func (c *compiler) call(d *draft, call *catalog.Call, f fields, s scope, each *expr.Template) bool {
	target := c.calledTool(call, f, s)
	call.When = f.condition("when", s)
	c.refuseBlank(f, "when", call.When)
	c.refuseBlank(f, "picks", call.Picks)
	switch {
	case target == nil:
		return false
	case target.Effect == catalog.Read:
		c.fail(f.get("tool").position, "%s is a read, and this must be a write; read what it needs under needs", target.Name)
		return false
	case target.Effect == catalog.Gate:
		c.fail(f.get("tool").position, "%s is a gate, which sends nothing, and this must be a write", target.Name)
		return false
	}
	if d.calls == nil {
		d.calls = map[*catalog.Call]fields{}
	}
	d.calls[call] = f
	c.checkCall(f, f.mapping("args"), f.owner, target)
	d.keepSensitive(call, each)
	return true
}

// keepSensitive makes an argument sensitive that ends up in one which is, or the card would show what the call masks.
func (d *draft) keepSensitive(call *catalog.Call, each *expr.Template) {
	for _, arg := range call.Args.Members() {
		if !slices.Contains(call.Tool.Sensitive, arg.Key) || d.Input == nil {
			continue
		}
		names := arg.Value.Args()
		if arg.Value.Uses(expr.RootItem) {
			names = append(names, each.Args()...)
		}
		for _, name := range names {
			if !slices.Contains(d.Sensitive, name) {
				d.Sensitive = append(d.Sensitive, name)
			}
		}
		d.Offered = without(d.Asked, d.Sensitive)
	}
}

func (c *compiler) refusePlan(f fields, tool *catalog.Tool, what string) {
	if tool.IsPlan() {
		c.fail(f.get("tool").position, "%s has steps, so it cannot be %s", tool.Name, what)
	}
}

const beforeApproval = "must be known before approval"

func isBlank(t *expr.Template) bool { return t.Uses(blankRoots | expr.RootBody) }

func (c *compiler) refuseBlank(f fields, key string, t *expr.Template) {
	if isBlank(t) {
		c.fail(f.get(key).position, "%s %s, so it cannot read an answer or sent_at()", key, beforeApproval)
	}
}

// checkCovered looks at the requests that one approval of a tool covers.
func (c *compiler) checkCovered(d *draft) {
	if d.SendsUndo(nil) {
		c.checkSentUndo(d, d.calls[&d.Undo.Call].get("tool"), d.Tool, nil)
	}
	for _, step := range d.Steps {
		f := d.calls[&step.Call]
		blanks := c.checkBlankArgs(f.get("tool"), step.Call, nil)
		if step.Tool.SendsUndo(d.Tool) {
			c.checkSentUndo(d, f.get("tool"), step.Tool, blanks)
		}
	}
	platforms := map[string]bool{}
	for _, tool := range append(d.Covers(), d.Tool) {
		c.spend(d.written.key, perComparison.times(len(tool.Approval.Rules)))
		for _, rule := range tool.Approval.Rules {
			platforms[rule.Channel.Platform()] = true
		}
	}
	if delete(platforms, ""); len(platforms) > 1 && len(d.Covers()) > 0 {
		c.fail(d.written.key.position, "the rules of %s and of the tools that it calls have channels on %s, and one confirmation takes all its votes on one platform",
			d.Name, strings.Join(slices.Sorted(maps.Keys(platforms)), " and "))
	}
}

// checkSentUndo is for an undo that d's approval covers. blanks are the arguments of its write that are blanks.
func (c *compiler) checkSentUndo(d *draft, at *node, write *catalog.Tool, blanks []string) {
	undo := write.Undo
	if name := firstRead(blanks, undo.When, undo.After, undo.Picks); name != "" {
		c.fail(at.position, "%s comes from an answer, but the undo of %s reads it in when, after or picks, which %s", name, write.Name, beforeApproval)
	}
	if write != d.Tool && undo.After != nil && len(blanks) == 0 {
		return // The rest is reported at the write.
	}
	c.checkBlankArgs(at, undo.Call, blanks)
	switch target := undo.Tool; {
	case target.IsPlan():
		c.fail(at.position, "%s has steps, so it cannot be an undo that is sent by itself", target.Name)
	case target.SendsUndo(nil):
		c.fail(at.position, "%s has a timed undo of its own, so it cannot be an undo that is sent by itself", target.Name)
	case undo.After != nil && target.Request.API.Auth.Personal():
		c.fail(at.position, "%s needs a personal token, which may be gone when the time comes, so it cannot be a timed undo", target.Name)
	}
}

// checkBlankArgs returns the arguments of a call that are blanks, given those of its caller.
func (c *compiler) checkBlankArgs(at *node, call catalog.Call, callers []string) (blanks []string) {
	for _, arg := range call.Args.Members() {
		if isBlank(arg.Value) || firstRead(callers, arg.Value) != "" {
			blanks = append(blanks, arg.Key)
		}
	}
	refuse := func(what string, templates ...*expr.Template) {
		if name := firstRead(blanks, templates...); name != "" {
			c.fail(at.position, "%s is a blank, which is filled only when the request is sent, but %s of %s reads it and %s", name, what, call.Tool.Name, beforeApproval)
		}
	}
	refuse("the send_at", call.Tool.SendAt)
	for _, rule := range call.Tool.Approval.Rules {
		refuse("a rule", rule.When, rule.People, rule.Deny, rule.Why)
	}
	for _, need := range call.Tool.Needs {
		read := []*expr.Template{need.Args}
		if menu := need.Choose; menu != nil {
			read = append(read, menu.Items, menu.ID, menu.Label, menu.Match)
		}
		for _, fill := range need.Fills {
			read = append(read, fill.Value)
		}
		refuse("the lookup "+need.Name, read...)
	}
	return blanks
}

// firstRead is empty if the templates read none of the arguments.
func firstRead(args []string, templates ...*expr.Template) string {
	for _, template := range templates {
		for _, name := range template.Args() {
			if slices.Contains(args, name) {
				return name
			}
		}
	}
	return ""
}

// shortenTTL keeps a card from outliving that of a tool which it covers.
func (c *compiler) shortenTTL(d *draft) {
	for _, covered := range d.Covers() {
		if c.tools[covered.Name].ownTTL {
			d.Approval.TTL = min(d.Approval.TTL, covered.Approval.TTL)
		}
	}
}
