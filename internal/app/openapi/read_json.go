package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// maxNesting is the limit of encoding/json, which its tokens do not enforce.
const maxNesting = 10_000

var errTooManyValues = fmt.Errorf("it holds more than %d values", maxValues)

// jsonReader builds nodes from tokens, since decoding into a map would lose the order of keys.
type jsonReader struct {
	*json.Decoder
	file   *file
	values int
}

func (f *file) parseJSON(content string) (*node, error) {
	r := jsonReader{Decoder: json.NewDecoder(strings.NewReader(content)), file: f}
	r.UseNumber()
	root, err := r.value(0)
	if errors.Is(err, errTooManyValues) {
		return nil, err
	}
	if _, end := r.Token(); err != nil || !errors.Is(end, io.EOF) {
		return nil, explainJSON(content)
	}
	return root, nil
}

func (r *jsonReader) value(depth int) (*node, error) {
	if r.values++; r.values >= maxValues {
		return nil, errTooManyValues
	}
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return text(token), nil
	case json.Number:
		return number(token.String()), nil
	case bool:
		return flag(token), nil
	case json.Delim:
		if depth == maxNesting {
			return nil, errors.New("values nest too deeply")
		}
		if token == '[' {
			return r.list(depth + 1)
		}
		return r.object(depth + 1)
	}
	return &node{}, nil
}

func (r *jsonReader) list(depth int) (*node, error) {
	n := list()
	for r.More() {
		item, err := r.value(depth)
		if err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
	}
	_, err := r.Token()
	return n, err
}

func (r *jsonReader) object(depth int) (*node, error) {
	n := object()
	n.file = r.file
	for r.More() {
		token, err := r.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string) // The decoder allows nothing else here.
		value, err := r.value(depth)
		if err != nil {
			return nil, err
		}
		n.set(key, value)
	}
	_, err := r.Token()
	return n, err
}

// explainJSON scans the whole again, because the error of a token does not say where it is in the file.
func explainJSON(content string) error {
	err := json.Unmarshal([]byte(content), new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return errors.New("it is not valid JSON")
	}
	before := content[:max(syntax.Offset-1, 0)]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &syntaxError{1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(line), syntax.Error()}
}
