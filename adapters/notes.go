package adapters

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/countersign-bot/countersign/internal/keyring"
)

// digest names anything in 24 characters that suit a key, a lane or a nonce.
func digest(parts ...any) string {
	sum := sha256.Sum256(encode(parts))
	return hex.EncodeToString(sum[:12])
}

// encode is for this package's own types, which always marshal.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

func (b *bridge) seal(value any, owner string) []byte { return b.keys.Seal(encode(value), owner) }

func (b *bridge) open(sealed []byte, owner string, value any) error {
	data, err := b.keys.Open(sealed, owner)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// noteKey names a note of this platform.
func (b *bridge) noteKey(kind string, parts ...any) string {
	return kind + ":" + digest(b.traits.Name, parts)
}

// remember stores a note that any replica can read. It is encrypted, because it may hold
// what a person typed. A postNote holds nothing of the kind, and must outlast a change of keys.
func (b *bridge) remember(ctx context.Context, key string, note any) error {
	keys := b.keys
	if _, ok := note.(*postNote); ok {
		keys = &keyring.Keyring{}
	}
	return b.store.SetPosted(ctx, key, base64.StdEncoding.EncodeToString(keys.Seal(encode(note), key)))
}

// recall leaves note as it is if there is none, or if its key has been retired.
func (b *bridge) recall(ctx context.Context, key string, note any) error {
	text, err := b.store.Posted(ctx, key)
	if err != nil || text == "" {
		return err
	}
	sealed, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return fmt.Errorf("note %s: %w", key, err)
	}
	if err := b.open(sealed, key, note); !errors.Is(err, keyring.ErrUnreadable) {
		return err
	}
	return nil
}

func (b *bridge) forget(ctx context.Context, key string) error {
	return b.store.SetPosted(ctx, key, "")
}
