package openapi

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 64 << 20
	maxValues    = 20_000_000
)

var jsonStart = regexp.MustCompile(`^\s*[{\[][\s{\[]*"`)

// document is a description and the local files that it refers to.
//
// It is a plain tree, because the typed models of OpenAPI libraries round large numbers
// and resolve the document as a whole, where one fault must cost one operation.
type document struct {
	*node
	swagger bool
	files   map[string]*file
	// verdicts remembers which schema keywords compile.
	verdicts map[string]bool
	// heirs maps a schema to the named ones that extend it. It is nil until it is needed.
	heirs map[*node][]*node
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
	f.root, err = f.parse(string(data))
	return err
}

// parse tries JSON first, because yaml.v3 refuses some of its escapes. What is
// nearly JSON, as with a comma too many, may still be YAML.
func (f *file) parse(content string) (*node, error) {
	if !jsonStart.MatchString(content) || !utf8.ValidString(content) {
		return f.parseYAML(content)
	}
	root, err := f.parseJSON(content)
	if _, malformed := errors.AsType[*syntaxError](err); malformed {
		if asYAML, errYAML := f.parseYAML(content); errYAML == nil {
			return asYAML, nil
		}
	}
	return root, err
}

// syntaxError has a line and a column that count from 1.
type syntaxError struct {
	line, column int
	cause        string
}

func (e *syntaxError) Error() string {
	return fmt.Sprintf("it is not valid YAML or JSON: line %d, column %d: %s", e.line, e.column, e.cause)
}

func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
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
