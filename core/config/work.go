package config

import "strings"

// work estimates what compiling takes, in steps of a nanosecond or two. A small file can ask for much:
// a lookup that many tools use, or a tool whose every argument is compared with every other.
// It is counted and not timed, so that a configuration gets the same answer on every machine.
type work int64

const (
	maxWork work = 4_000_000_000

	perValue       work = 500
	perPathByte    work = 4
	perExpression  work = 3000
	perToken       work = 3500
	perDefault     work = 20_000
	perPatternByte work = 2000
	perWildcard    work = 4_000_000
	perFile        work = 50_000
	perFileByte    work = 50
	perHashedByte  work = 10
	perVoter       work = 500
	perComparison  work = 20
)

func (w work) times(count int) work { return w * work(count) }

// spend comes before the work that it counts, where that can be known.
func (c *compiler) spend(on *node, amount work) {
	if c.spent += amount; c.spent > maxWork {
		c.stop(on.position, "the configuration takes too much work to check, and reaches that limit here; make its largest tools, lookups or expressions smaller")
	}
}

// spendOn counts a tool, a lookup or an API. Any of its values may be compared with any other,
// and each $ref or default may lead through every $ref.
func (c *compiler) spendOn(name, value *node) {
	values := int(value.size.values)
	c.spend(name, work(values).times(values))
	var e estimate
	e.add(value, len(name.text))
	c.spend(name, e.work+work(e.refs).times(e.refs).times(e.refs+e.defaults))
}

type estimate struct {
	work           work
	refs, defaults int
}

// add takes the length of the path to n, which names each value's expressions or schema.
func (e *estimate) add(n *node, path int) {
	e.work += perValue + perPathByte.times(path) + expressionWork(n.text)
	for _, item := range n.items {
		e.add(item, path+len("/0"))
	}
	for _, p := range n.pairs {
		switch p.key.text {
		case "$ref":
			e.refs++
		case "default":
			e.defaults, e.work = e.defaults+1, e.work+perDefault
		case "pattern":
			e.work += perPatternByte.times(len(p.value.text))
		case "patternProperties":
			for _, pattern := range p.value.pairs {
				e.work += perPatternByte.times(len(pattern.key.text))
			}
		}
		e.add(p.value, path+len("/")+len(p.key.text))
	}
}

// expressionWork takes each sign and space between the outermost braces for a token.
func expressionWork(text string) work {
	_, text, found := strings.Cut(text, "${{")
	if !found {
		return 0
	}
	var total work
	for piece := range strings.SplitSeq(text, "${{") {
		total += perExpression
		for _, b := range []byte(piece[:max(strings.LastIndex(piece, "}}"), 0)]) {
			if lower := b | 0x20; b < 0x80 && b != '_' && (b < '0' || b > '9') && (lower < 'a' || lower > 'z') {
				total += perToken
			}
		}
	}
	return total
}
