package config

import (
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// draft is a tool while it is being compiled. An Effect of "" means that it could not be told.
type draft struct {
	*catalog.Tool
	written pair
	fields  fields
	request fields
	scope   scope
	done    bool
	// filledBy maps each argument that a lookup fills to that lookup's name.
	filledBy map[string]string
	// calls holds the keys of its undo and of its steps.
	calls map[*catalog.Call]fields
	// partial means that a lookup could not be read, so that what it fills is unknown.
	partial bool
	// personal, menus and depth take in the tool's lookups, at any depth.
	personal bool
	menus    bool
	depth    int
	// ownTTL means that its `approval.ttl` is written, and no default.
	ownTTL bool
}

func (d *draft) isWrite() bool { return d.Effect != "" && d.Effect != catalog.Read }

// sending is the scope of a tool's request, and of its card.
func (d *draft) sending() scope {
	if d.Effect == catalog.Read || d.Effect == catalog.Gate || d.IsPlan() {
		return d.scope
	}
	return d.scope.with(expr.RootSentAt)
}

func (c *compiler) compileTools(tools, lookups []pair) {
	c.compileInputsAhead(tools)
	drafts := make([]*draft, len(tools))
	for i, p := range tools {
		d := c.declare(p)
		drafts[i], c.tools[d.Name], c.out.ToolByName[d.Name] = d, d, d.Tool
		c.out.Tools = append(c.out.Tools, d.Tool)
	}
	c.declareLookups(lookups)
	for _, d := range drafts {
		c.complete(d)
	}
	for _, compile := range []func(*draft){c.undo, c.steps, c.checkCovered, c.shortenTTL, c.warnOfOpenCredentials} {
		for _, d := range drafts {
			compile(d)
		}
	}
	bot := botDocuments{allowDocument(c.out.Allow), ruleDocuments(c.out.Rules)}
	shared := len(encode(bot.allow)) + len(encode(bot.rules))
	for _, d := range drafts {
		c.next(d)
		// What every fingerprint takes in from outside its tool.
		api := d.Request.API
		c.spend(d.written.key, perHashedByte.times(shared+len(api.BaseURL)+len(api.Auth.Name)))
	}
	// A tool's fingerprint takes in those of its lookups, which are all less deep.
	for depth := 0; depth <= maxLookupDepth && len(c.problems) == 0; depth++ {
		inParallel(len(drafts), func(i int) {
			if d := drafts[i]; d.depth == depth {
				d.Fingerprint = fingerprint(d.Tool, bot)
			}
		})
	}
	if len(c.problems) == 0 {
		addCalledTools(c.out.Tools)
	}
}

// inParallel calls work for each number below count, on every processor.
func inParallel(count int, work func(i int)) {
	var group sync.WaitGroup
	workers := min(count, runtime.GOMAXPROCS(0))
	for first := range workers {
		group.Go(func() {
			for i := first * count / workers; i < (first+1)*count/workers; i++ {
				work(i)
			}
		})
	}
	group.Wait()
}

// declare reads the parts of a tool that depend on no other tool.
func (c *compiler) declare(p pair) *draft {
	c.checkName(p.key, "a tool", toolName)
	f, name := c.declared(p, toolSection), p.key.text
	d := &draft{
		Tool: &catalog.Tool{
			Name:        name,
			Title:       f.text("title", inWords(name)),
			Description: f.text("description", ""),
			Hints:       texts(f.list("hints")),
			Keywords:    texts(f.list("keywords")),
			Routable:    f.boolean("routable", true),
			Allow:       c.allow(f.sub("allow", toolAllowSection)),
		},
		written: p,
		fields:  f,
		request: f.sub("request", requestSection),
		scope:   scope{roots: callRoots, site: name},
	}
	d.scope.reads = &d.ReadsOfUser
	d.Request.Method = d.request.oneOf("method", "", http.MethodGet, http.MethodHead, http.MethodPost,
		http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions)
	d.Effect = c.effect(f, d.Request.Method)
	if !f.has("steps") && d.Effect != catalog.Gate {
		f.require("request")
	}
	c.declarePlan(d)
	c.input(d)
	return d
}

func inWords(name string) string {
	words := strings.ReplaceAll(name, "_", " ")
	first := min(len(words), 1)
	return strings.ToUpper(words[:first]) + words[first:]
}

func (c *compiler) effect(f fields, method string) catalog.Effect {
	switch {
	case f.has("effect"):
	case method == "":
		return ""
	case method == http.MethodGet || method == http.MethodHead:
		return catalog.Read
	default:
		return catalog.Write
	}
	effect := catalog.Effect(f.oneOf("effect", "", "read", "write", "destructive", "gate"))
	if effect == catalog.Read && slices.Contains([]string{http.MethodPut, http.MethodPatch, http.MethodDelete}, method) {
		c.fail(f.get("effect").position, "a %s changes data, so its effect cannot be read, which would skip approval", method)
		return ""
	}
	return effect
}

// complete compiles the rest of a tool, after the tools that it calls.
func (c *compiler) complete(d *draft) {
	if d.done {
		return
	}
	c.underway = append(c.underway, d.Name)
	c.needs(d)
	c.narrowInput(d)
	c.request(d)
	c.response(d)
	if d.Effect == catalog.Read {
		d.fields.forbid("is only for a write, and this tool is a read; set effect: write if it changes anything", "approval", "send_at", "late", "settle", "follow", "undo")
	} else {
		c.approval(d)
		c.schedule(d)
		d.Settle = c.statusRead(d, "settle", settleSection)
		d.Follow = c.statusRead(d, "follow", followSection)
	}
	if d.isWrite() {
		d.fields.forbid("is only for a read, and this tool is a write", "paginate", "next")
	} else {
		c.paginate(d)
	}
	c.underway, d.done = c.underway[:len(c.underway)-1], true
}

// namedRead returns the tool that a lookup or a status read names, if it is a read.
func (c *compiler) namedRead(name *node) *draft {
	target, ok := resolve(c, name, "tool", "tools", c.tools)
	if ok && target.isWrite() {
		c.fail(name.position, "%s is not a read, and only a read can be called without approval; a search by POST can say effect: read", name.text)
		return nil
	}
	return target
}

// calledRead is namedRead, with the tool complete.
func (c *compiler) calledRead(name *node) *draft {
	target := c.namedRead(name)
	if target == nil {
		return nil
	}
	if i := slices.Index(c.underway, target.Name); i >= 0 {
		c.fail(name.position, "these tools look each other up in a cycle: %s → %s", strings.Join(c.underway[i:], " → "), target.Name)
		return nil
	}
	c.complete(target)
	return target
}

func (c *compiler) next(d *draft) {
	if d.isWrite() {
		return
	}
	f := d.fields.sub("next", nextSection)
	f.require("tool", "lookup")
	target, ok := resolve(c, f.scalar("tool"), "tool", "tools", c.tools)
	name := f.scalar("lookup")
	if !ok || name == nil || target.partial {
		return
	}
	i := slices.IndexFunc(target.Needs, func(need *catalog.Need) bool { return need.Name == name.text })
	switch {
	case !target.Routable:
		c.fail(f.get("tool").position, "%s has routable: false, so a person cannot be led to it", target.Name)
	case i < 0:
		c.fail(name.position, "%s has no lookup %q under needs%s", target.Name, name.text, c.didYouMean(name.text, slices.Values(target.scope.needs)))
	case target.Needs[i].Tool.Request.API != d.Request.API:
		c.fail(name.position, "the lookup %s of %s reads %s, so the results of %s cannot be its menu", name.text, target.Name, target.Needs[i].Tool.Name, d.Name)
	case target.Needs[i].Choose == nil:
		c.fail(name.position, "the lookup %s of %s has no choose, so it has no menu", name.text, target.Name)
	default:
		d.Next = &catalog.Next{Tool: target.Tool, Need: target.Needs[i]}
	}
}
