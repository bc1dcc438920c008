package openapi

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	source "github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi/datamodel"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 64 << 20
	maxValues    = 20_000_000
)

// document is a description and the local files that it refers to.
//
// libopenapi parses them, but its typed model is not built: that rounds large
// numbers, and resolves the document as a whole, where one fault must cost one operation.
type document struct {
	*node
	swagger bool
	files   map[string]*file
	// verdicts remembers which schema keywords compile.
	verdicts map[string]bool
}

type file struct {
	path string
	root *node
	err  error
}

func readDocument(name string, r io.Reader) (*document, error) {
	main := &file{path: filepath.Clean(name)}
	if err := main.read(r); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	d := &document{node: main.root, files: map[string]*file{main.path: main}, verdicts: map[string]bool{}}
	d.swagger = strings.HasPrefix(d.text("swagger"), "2")
	if !d.swagger && !strings.HasPrefix(d.text("openapi"), "3") {
		return nil, fmt.Errorf("%s is not a Swagger 2 or OpenAPI 3 document: it has no swagger or openapi key with such a version", name)
	}
	return d, nil
}

func (f *file) read(r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	switch {
	case err != nil:
		return withoutPath(err)
	case len(data) > maxFileBytes:
		return fmt.Errorf("it is larger than %d MB", maxFileBytes>>20)
	}
	// A file of shared parts names no version. That is an error here, but one that comes with the parsed file.
	info, err := datamodel.ExtractSpecInfoWithConfig(data, &datamodel.DocumentConfiguration{SkipJSONConversion: true})
	switch {
	case info == nil:
		return fmt.Errorf("it is not valid YAML or JSON: %s", strings.TrimPrefix(err.Error(), "unable to parse specification: "))
	case info.RootNode == nil || len(info.RootNode.Content) == 0:
		return errors.New("it is empty")
	}
	if f.root = f.adopt(info.RootNode.Content[0], map[*source.Node]*node{}); f.root.size >= maxValues {
		return fmt.Errorf("with its aliases expanded, it holds more than %d values", maxValues)
	}
	return nil
}

func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

func (f *file) adopt(y *source.Node, anchors map[*source.Node]*node) *node {
	n := &node{}
	switch y.Kind {
	case source.AliasNode:
		if target := anchors[y.Alias]; target != nil {
			return target
		}
	case source.SequenceNode:
		n = list()
		for _, item := range y.Content {
			n.items = append(n.items, f.adopt(item, anchors))
		}
	case source.MappingNode:
		n = f.adoptMap(y, anchors)
	default:
		n = adoptScalar(y)
	}
	n.size = 1
	for _, item := range n.items {
		n.size = min(n.size+item.size, maxValues)
	}
	for _, value := range n.all() {
		n.size = min(n.size+value.size, maxValues)
	}
	if y.Anchor != "" {
		anchors[y] = n
	}
	return n
}

func (f *file) adoptMap(y *source.Node, anchors map[*source.Node]*node) *node {
	n := object()
	n.file = f
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, value := y.Content[i], f.adopt(y.Content[i+1], anchors)
		if key.Tag != "!!merge" {
			n.set(key.Value, value)
			continue
		}
		for _, merged := range append([]*node{value}, value.items...) {
			for name, inherited := range merged.all() {
				if !n.has(name) {
					n.set(name, inherited)
				}
			}
		}
	}
	return n
}

func adoptScalar(y *source.Node) *node {
	switch tag := y.ShortTag(); {
	case tag == "!!null":
		return &node{}
	case tag == "!!bool":
		return flag(strings.EqualFold(y.Value, "true"))
	case (tag == "!!int" || tag == "!!float") && jsonNumber.MatchString(y.Value):
		return number(y.Value)
	}
	return text(y.Value)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// target returns what a node's $ref names. It reads local files only.
func (d *document) target(n *node) (*node, error) {
	ref := n.text("$ref")
	location, pointer, _ := strings.Cut(ref, "#")
	if address, err := url.Parse(location); err == nil && (address.Scheme != "" || address.Host != "") {
		return nil, fmt.Errorf("the reference %s is remote, and is never fetched; save it beside the document and refer to that file", ref)
	}
	f := n.file
	if location != "" {
		f = d.open(filepath.Join(filepath.Dir(f.path), filepath.FromSlash(unescaped(location))))
	}
	if f.err != nil {
		return nil, fmt.Errorf("the file of the reference %s cannot be read: %w", ref, f.err)
	}
	found := f.root
	if pointer != "" && pointer != "/" {
		for step := range strings.SplitSeq(strings.TrimPrefix(unescaped(pointer), "/"), "/") {
			if i, err := strconv.Atoi(step); err == nil && found.is(kindList) && i >= 0 && i < len(found.items) {
				found = found.items[i]
			} else {
				found = found.get(pointerEscapes.Replace(step))
			}
		}
	}
	if found == nil {
		return nil, fmt.Errorf("the reference %s names nothing", ref)
	}
	return found, nil
}

func unescaped(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

func (d *document) open(path string) *file {
	if d.files[path] == nil {
		f := &file{path: path}
		d.files[path], f.err = f, f.load()
	}
	return d.files[path]
}

func (f *file) load() error {
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	opened, err := os.Open(f.path)
	if err != nil {
		return withoutPath(err)
	}
	defer opened.Close()
	return f.read(opened)
}
