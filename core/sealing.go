package core

import (
	"cmp"
	"fmt"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// seal encodes a stored value, and encrypts it where there is a key.
func (e *Engine) seal(value any, owner string) []byte { return e.keys.Seal(encode(value), owner) }

func (e *Engine) open(sealed []byte, owner string, target any) error {
	encoded, err := e.keys.Open(sealed, owner)
	return cmp.Or(err, jsonvalue.Unmarshal(encoded, target))
}

// encode is for the engine's own structs and for checked JSON values, which always encode.
func encode(value any) []byte {
	encoded, err := jsonvalue.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encoding %T: %v", value, err))
	}
	return encoded
}
