package adapters

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// digest names anything in 24 characters that suit a key, a lane or a nonce.
// Digests are stored and compared across releases, so what goes into one never changes.
func digest(parts ...any) string {
	sum := sha256.Sum256(encode(parts))
	return hex.EncodeToString(sum[:12])
}

// encode is for this package's own types, which always marshal. It escapes HTML, as stored digests did.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
