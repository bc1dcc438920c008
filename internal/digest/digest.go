// Package digest makes the short, opaque keys under which things are stored. The same parts
// give the same key in every release.
package digest

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
)

// Length is that of every digest. It holds 110 bits.
const Length = 22

// Encoding is lower case, safe in any id, and sorts as its bytes do.
var Encoding = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv").WithPadding(base32.NoPadding)

// Sum hashes the parts, each with its length, so that no two lists collide.
func Sum(parts ...string) []byte {
	var framed []byte
	for _, part := range parts {
		framed = append(binary.BigEndian.AppendUint32(framed, uint32(len(part))), part...)
	}
	sum := sha256.Sum256(framed)
	return sum[:]
}

// Of is [Sum] as a short text. Stored keys depend on it, so it can never change.
func Of(parts ...string) string { return Encoding.EncodeToString(Sum(parts...))[:Length] }
