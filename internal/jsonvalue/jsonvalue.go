// Package jsonvalue reads and writes free-form JSON without rounding numbers.
//
// Everywhere in this module, a free-form value is nil, a bool, a string, a
// json.Number, a []any or a map[string]any.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Object is a JSON object whose numbers keep their digits, also when it is a
// field of a struct that encoding/json decodes.
type Object map[string]any

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) error {
	return Unmarshal(data, (*map[string]any)(o))
}

// Unmarshal is json.Unmarshal, except that free-form numbers become json.Number.
func Unmarshal(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(target); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("unexpected text after the JSON value")
	}
	return nil
}

// Marshal is json.Marshal without HTML escaping, so people read what they wrote.
// Object keys are sorted, so equal values give equal bytes.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), nil
}

// Encode is [Marshal] for this module's own structs and for checked values, which always encode.
func Encode(value any) []byte {
	encoded, err := Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding %T: %v", value, err))
	}
	return encoded
}

// Same reports whether two objects are written the same. A nil one is empty.
func Same(a, b Object) bool { return len(a)+len(b) == 0 || bytes.Equal(Encode(a), Encode(b)) }

// Text is a string itself, nothing for null, and JSON for any other value.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case json.Number:
		return value.String()
	}
	encoded, _ := Marshal(value) // Every free-form value can be encoded.
	return string(encoded)
}

// IsScalar reports whether a free-form value is one number or text.
func IsScalar(value any) bool {
	switch value.(type) {
	case string, json.Number:
		return true
	}
	return false
}
