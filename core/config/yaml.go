package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/countersign-bot/countersign/internal/yamltext"
)

// parse returns a file's one document, or nil if it cannot be read as YAML.
func (c *compiler) parse(name string, data []byte) *node {
	file := &source{name: name, text: yamltext.Text(data)}
	documents, fault := yamltext.Parse(file.text, maxValues-c.values)
	switch {
	case fault != nil && fault.TooDeep:
		c.stop(position{file, fault.Line, fault.Column}, tooDeep, maxDepth)
	case fault != nil && fault.TooLarge:
		c.stop(position{file, fault.Line, fault.Column}, "the configuration has more than %d values", maxValues)
	case fault != nil:
		c.fail(position{file, fault.Line, fault.Column}, "%s", fault.Message)
		return nil
	case len(documents) == 0:
		return &node{position: file.start(), kind: kindMapping}
	case len(documents) > 1:
		c.fail(position{file, documents[1].Line, documents[1].Column},
			"a second YAML document starts here; remove the --- or move the rest to a file under include")
		return nil
	}
	r := resolver{compiler: c, file: file, anchors: map[*yaml.Node]*node{}}
	return r.resolve(documents[0].Content[0], 1)
}

const tooDeep = "values nest more than %d deep"

// resolver turns one file's YAML nodes into ours. It lets go of each, so that the two trees are never both whole.
type resolver struct {
	*compiler
	file    *source
	anchors map[*yaml.Node]*node
}

func (r *resolver) resolve(y *yaml.Node, depth int) *node {
	n := &node{position: position{r.file, y.Line, y.Column}, style: y.Style, size: size{values: 1, bytes: int32(len(y.Value) + 1)}, height: 1}
	if r.values++; y.Kind != yaml.AliasNode {
		r.grow(n.position, n.size)
	}
	switch {
	case depth > maxDepth:
		r.stop(n.position, tooDeep, maxDepth)
	case y.Kind == yaml.AliasNode:
		return r.alias(y, n, depth)
	case !strings.HasPrefix(y.Tag, "!!") || y.Tag == "!!binary":
		r.fail(n.position, "the tag %s has no meaning here; if it is text, put the value in quotes", y.Tag)
	case y.Kind == yaml.ScalarNode:
		r.scalar(y, n)
	case y.Kind == yaml.SequenceNode:
		n.kind = kindList
		n.items = make([]*node, len(y.Content))
		for i, item := range y.Content {
			n.items[i], y.Content[i] = r.child(n, item, depth), nil
		}
	default:
		r.mapping(y, n, depth)
	}
	if y.Anchor != "" {
		r.anchors[y] = n
	}
	return n
}

func (r *resolver) child(parent *node, y *yaml.Node, depth int) *node {
	n := r.resolve(y, depth+1)
	parent.size.add(n.size)
	parent.height = max(parent.height, n.height+1)
	return n
}

func (r *resolver) alias(y *yaml.Node, use *node, depth int) *node {
	target, complete := r.anchors[y.Alias]
	switch {
	case !complete:
		r.fail(use.position, "the alias *%s is inside the value that it names", y.Value)
	case depth+int(target.height)-1 > maxDepth:
		r.stop(use.position, tooDeep, maxDepth)
	default:
		r.grow(use.position, target.size)
		return target
	}
	return use
}

var (
	jsonNumber   = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)
	bareFraction = regexp.MustCompile(`^-?\.[0-9]+$`)
)

func (r *resolver) scalar(y *yaml.Node, n *node) {
	n.kind, n.text = kindText, y.Value
	switch y.Tag {
	case "!!null":
		n.kind = kindNull
	case "!!bool":
		if strings.EqualFold(n.text, "true") || strings.EqualFold(n.text, "false") {
			n.kind = kindBoolean
		}
	case "!!int", "!!float":
		if bareFraction.MatchString(n.text) {
			n.text = strings.Replace(n.text, ".", "0.", 1)
		}
		if n.looksNumeric = !jsonNumber.MatchString(n.text); !n.looksNumeric {
			n.kind = kindNumber
		}
	}
	r.checkComment(n, y.LineComment)
}

func (r *resolver) mapping(y *yaml.Node, n *node, depth int) {
	n.kind = kindMapping
	seen := make(map[string]*node, len(y.Content)/2)
	written := make([]pair, 0, len(y.Content)/2)
	n.pairs = make([]pair, 0, len(y.Content)/2)
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, value := r.child(n, y.Content[i], depth), r.child(n, y.Content[i+1], depth)
		if value.is(kindNull) {
			r.checkComment(value, y.Content[i].LineComment)
		}
		if i > 0 && r.cutAtComma(y, y.Content[i], y.Content[i+1]) || !r.checkKey(key) {
			n.kind = kindBroken
		} else if y.Content[i].Tag == "!!merge" {
			written = append(written, pair{nil, value})
		} else if first := seen[key.text]; first != nil {
			r.fail(key.position, "the key %q is already set on line %d", key.text, first.line)
		} else {
			seen[key.text] = key
			written = append(written, pair{key, value})
		}
		y.Content[i], y.Content[i+1] = nil, nil
	}
	for _, p := range written {
		if p.key != nil {
			n.pairs = append(n.pairs, p)
		} else {
			r.merge(n, p.value, seen)
		}
	}
}

// merge adds the keys of a `<<` value that nothing has set yet.
func (r *resolver) merge(into, value *node, seen map[string]*node) {
	sources := []*node{value}
	if value.is(kindList) {
		sources = value.items
	}
	for _, source := range sources {
		for _, p := range r.pairs(source, "the value of <<") {
			if seen[p.key.text] == nil {
				seen[p.key.text] = p.key
				into.pairs = append(into.pairs, p)
			}
		}
	}
}

// cutAtComma catches `{note: Hello, world}`, in which YAML reads "world" as a key with no value.
func (r *resolver) cutAtComma(mapping, key, value *yaml.Node) bool {
	if mapping.Style&yaml.FlowStyle == 0 || key.Kind != yaml.ScalarNode || key.Style != 0 || value.Tag != "!!null" || value.Value != "" {
		return false
	}
	at, written := position{r.file, key.Line, key.Column}, []rune(key.Value)
	rest := at.rest()
	if len(rest) < len(written) || !slices.Equal(rest[:len(written)], written) {
		return false
	}
	rest = rest[len(written):]
	if next := slices.IndexFunc(rest, func(r rune) bool { return !unicode.IsSpace(r) }); next >= 0 && rest[next] == ':' {
		return false
	}
	r.fail(at,
		"inside {…} a comma ends a value, so this is read as a key; put the whole value in quotes, or a colon and a space after the key")
	return true
}

func (r *resolver) checkKey(key *node) bool {
	switch {
	case key.is(kindBroken):
	case len(key.text) > maxKeyBytes:
		r.stop(key.position, "a key may have at most %d bytes", maxKeyBytes)
	case key.is(kindMapping) || key.is(kindList):
		r.fail(key.position, "a key must be text; an expression is written ${{ … }}, with the $")
	case strings.Count(key.text, "${{") > strings.Count(key.text, "}}"):
		r.fail(key.position, yamltext.ColonAdvice)
	case strings.Contains(key.text, "${{"):
		r.fail(key.position, "a key cannot hold an expression; if this is one value with a colon in it, put it in quotes")
	default:
		return true
	}
	return false
}

// cutExpression matches a comment that was surely meant as the rest of a value.
var cutExpression = regexp.MustCompile(`^#(\s*|[^\s#].*)\$\{\{`)

// cutNumber matches one that probably was, as in `close issue #12`.
var cutNumber = regexp.MustCompile(`^#\d`)

// checkComment catches `label: Order #${{ item.id }}`, which YAML ends at the #.
func (r *resolver) checkComment(n *node, comment string) {
	if comment == "" || n.style != 0 || n.is(kindBroken) {
		return
	}
	surely := strings.LastIndex(n.text, "${{") > strings.LastIndex(n.text, "}}") || cutExpression.MatchString(comment)
	if !surely && !cutNumber.MatchString(comment) {
		return
	}
	at := n.position
	rest := string(at.rest())
	if offset := strings.LastIndex(rest, comment); offset >= 0 {
		at.column += utf8.RuneCountInString(rest[:offset])
	}
	const advice = "YAML reads this # as the start of a comment, which cuts the value short; put the whole value in quotes"
	if !surely {
		r.warn(at, advice)
		return
	}
	r.fail(at, advice)
	n.kind = kindBroken
}
