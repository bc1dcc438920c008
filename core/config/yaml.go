package config

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// parse returns a file's one document, or nil if it cannot be read as YAML.
func (c *compiler) parse(name string, data []byte) *node {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // What does not decode is replaced.
	file := &source{name: name, text: string(data)}
	documents, err := decode(file.text)
	switch {
	case err != nil:
		c.syntaxError(file, err)
		return nil
	case len(documents) == 0:
		return &node{position: file.start(), kind: kindMapping}
	case len(documents) > 1:
		c.fail(position{file, documents[1].Line, documents[1].Column},
			"a second YAML document starts here; remove the --- or move the rest to a file under include")
		return nil
	}
	r := resolver{compiler: c, file: file, anchors: map[*yaml.Node]*node{}}
	root := r.resolve(documents[0].Content[0], 1)
	if r.refused {
		return nil
	}
	c.weight += root.weight
	return root
}

// decode returns the first two documents that are not empty.
func decode(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); len(documents) < 2; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && document.Content[0].Tag != "!!null" {
			documents = append(documents, document)
		}
	}
	return documents, nil
}

// resolver turns one file's YAML nodes into ours.
type resolver struct {
	*compiler
	file    *source
	anchors map[*yaml.Node]*node
	refused bool
}

func (r *resolver) resolve(y *yaml.Node, depth int) *node {
	n := &node{position: position{r.file, y.Line, y.Column}, style: y.Style, weight: len(y.Value) + 1, height: 1}
	switch {
	case r.refused:
	case depth > maxDepth:
		r.refuse(n, "values nest more than %d deep", maxDepth)
	case y.Kind == yaml.AliasNode:
		return r.alias(y, n, depth)
	case !strings.HasPrefix(y.Tag, "!!") || y.Tag == "!!binary":
		r.fail(n.position, "the tag %s has no meaning here; if it is text, put the value in quotes", y.Tag)
	case y.Kind == yaml.ScalarNode:
		r.scalar(y, n)
	case y.Kind == yaml.SequenceNode:
		n.kind = kindList
		for _, item := range y.Content {
			n.items = append(n.items, r.child(n, item, depth))
		}
	default:
		r.mapping(y, n, depth)
	}
	if y.Anchor != "" {
		r.anchors[y] = n
	}
	return n
}

func (r *resolver) refuse(n *node, format string, limit int) {
	if !r.refused {
		r.fail(n.position, format, limit)
	}
	r.refused = true
}

func (r *resolver) child(parent *node, y *yaml.Node, depth int) *node {
	n := r.resolve(y, depth+1)
	parent.weight += n.weight
	parent.height = max(parent.height, n.height+1)
	if r.weight+parent.weight > maxExpandedBytes {
		r.refuse(parent, "with its aliases expanded, the configuration is larger than %d MB", maxExpandedBytes>>20)
	}
	return n
}

func (r *resolver) alias(y *yaml.Node, use *node, depth int) *node {
	target, complete := r.anchors[y.Alias]
	switch {
	case !complete:
		r.fail(use.position, "the alias *%s is inside the value that it names", y.Value)
	case depth+target.height-1 > maxDepth:
		r.refuse(use, "values nest more than %d deep", maxDepth)
	default:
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
		if !r.checkKey(key) {
			n.kind = kindBroken
		} else if y.Content[i].Tag == "!!merge" {
			written = append(written, pair{nil, value})
		} else if first := seen[key.text]; first != nil {
			r.fail(key.position, "the key %q is already set on line %d", key.text, first.line)
		} else {
			seen[key.text] = key
			written = append(written, pair{key, value})
		}
	}
	for _, p := range written {
		if p.key != nil {
			n.pairs = append(n.pairs, p)
		} else if !r.refused {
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

func (r *resolver) checkKey(key *node) bool {
	switch {
	case key.is(kindBroken):
	case key.is(kindMapping) || key.is(kindList):
		r.fail(key.position, "a key must be text; an expression is written ${{ … }}, with the $")
	case strings.Count(key.text, "${{") > strings.Count(key.text, "}}"):
		r.fail(key.position, colonAdvice)
	case strings.Contains(key.text, "${{"):
		r.fail(key.position, "a key cannot hold an expression; if this is one value with a colon in it, put it in quotes")
	default:
		return true
	}
	return false
}

// cutExpression matches a comment that was surely meant as the rest of a value.
var cutExpression = regexp.MustCompile(`^#(\s*|[^\s#].*)\$\{\{`)

// checkComment catches `label: Order #${{ item.id }}`, which YAML ends at the #.
func (r *resolver) checkComment(n *node, comment string) {
	if comment == "" || n.style != 0 || n.is(kindBroken) {
		return
	}
	unclosed := strings.LastIndex(n.text, "${{") > strings.LastIndex(n.text, "}}")
	if !unclosed && !cutExpression.MatchString(comment) {
		return
	}
	at := n.position
	if offset := strings.LastIndex(r.file.line(n.line), comment); offset >= 0 {
		at = r.file.at(n.line, offset)
	}
	r.fail(at, "YAML reads this # as the start of a comment, which cuts the value short; put the whole value in quotes")
	n.kind = kindBroken
}
