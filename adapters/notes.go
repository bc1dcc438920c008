package adapters

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// notes are what the hub must remember about one platform between events: what it has posted,
// forms half filled in, and who talks to it in a thread. They are in the store, so every
// replica reads the same ones. Their keys and JSON are stored formats.
type notes struct {
	platform string
	store    state.Store
	keys     *keyring.Keyring
	clock    clock.Clock
}

// key names a note of this platform.
func (n notes) key(kind string, parts ...any) string {
	return kind + ":" + digest(n.platform, parts)
}

func (n notes) save(ctx context.Context, key string, note any) error {
	return n.store.SetPosted(ctx, key, n.seal(key, note).Text)
}

// seal encrypts a note, because it may hold what a person typed.
// A [postNote] holds nothing of the kind, and must outlast a change of keys.
func (n notes) seal(key string, note any) state.Note {
	keys := n.keys
	if _, ok := note.(*postNote); ok {
		keys = &keyring.Keyring{}
	}
	return state.Note{Key: key, Text: base64.StdEncoding.EncodeToString(keys.SealJSON(note, key))}
}

// load leaves note as it is if there is none, or if its key has been retired.
func (n notes) load(ctx context.Context, key string, note any) error {
	text, err := n.store.Posted(ctx, key)
	if err != nil || text == "" {
		return err
	}
	sealed, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return fmt.Errorf("note %s: %w", key, err)
	}
	if err := n.keys.OpenJSON(sealed, key, note); !errors.Is(err, keyring.ErrUnreadable) {
		return err
	}
	return nil
}

func (n notes) delete(ctx context.Context, key string) error {
	return n.store.SetPosted(ctx, key, "")
}
