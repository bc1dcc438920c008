// Package keyring encrypts stored values with AES-256-GCM, and signs with HMAC-SHA-256, under rotatable
// keys. An encrypted value opens only for the owner that it was sealed to, and not at all once altered.
package keyring

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// A sealed value starts with its format. An encrypted one goes on with its
// key's id, the nonce and the ciphertext.
const (
	formatPlain     = 0
	formatEncrypted = 1
	keyIDSize       = 4
	keySize         = 32
)

// ErrUnreadable means that no key opens a value, or that it was altered.
var ErrUnreadable = errors.New("a stored value cannot be decrypted: is its key still in BOT_CREDENTIAL_KEYS?")

// Keyring seals with its first key and opens with any. With no keys, it stores
// values in the clear.
type Keyring struct {
	keys    []key
	signers []Signer
}

type key struct {
	prefix []byte
	aead   cipher.AEAD
}

// Parse reads keys of 32 bytes in base64, separated by commas, newest first.
// A key may follow a label and a colon; the label is only for people.
func Parse(list string) (*Keyring, error) {
	ring := &Keyring{}
	for entry := range strings.SplitSeq(list, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		secret, err := base64.StdEncoding.DecodeString(entry[strings.LastIndexByte(entry, ':')+1:])
		if err != nil || len(secret) != keySize {
			return nil, fmt.Errorf("credential key %d is not 32 bytes in base64: make one with `openssl rand -base64 32`", len(ring.keys)+1)
		}
		block, err := aes.NewCipher(secret)
		if err != nil {
			return nil, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		id := sha256.Sum256(secret)
		ring.keys = append(ring.keys, key{append([]byte{formatEncrypted}, id[:keyIDSize]...), aead})
		signer, err := newSigner(id[:keyIDSize], secret)
		if err != nil {
			return nil, err
		}
		ring.signers = append(ring.signers, signer)
	}
	return ring, nil
}

// Generate returns a new key in the form that [Parse] reads.
func Generate() string {
	secret := make([]byte, keySize)
	_, _ = rand.Read(secret) // It never fails.
	return base64.StdEncoding.EncodeToString(secret)
}

// Encrypts reports whether the ring has a key.
func (r *Keyring) Encrypts() bool { return len(r.keys) > 0 }

// Seal binds a value to its owner, so that it opens nowhere else.
func (r *Keyring) Seal(value []byte, owner string) []byte {
	if !r.Encrypts() {
		return append([]byte{formatPlain}, value...)
	}
	newest := r.keys[0]
	return newest.aead.Seal(bytes.Clone(newest.prefix), nil, value, []byte(owner))
}

// Open is the inverse of [Keyring.Seal].
func (r *Keyring) Open(sealed []byte, owner string) ([]byte, error) {
	if len(sealed) > 0 && sealed[0] == formatPlain {
		return sealed[1:], nil
	}
	for _, k := range r.keys {
		if ciphertext, ok := bytes.CutPrefix(sealed, k.prefix); ok {
			if value, err := k.aead.Open(nil, nil, ciphertext, []byte(owner)); err == nil {
				return value, nil
			}
		}
	}
	return nil, ErrUnreadable
}

// SealJSON is [Keyring.Seal] for a value that always encodes.
func (r *Keyring) SealJSON(value any, owner string) []byte {
	return r.Seal(jsonvalue.Encode(value), owner)
}

// OpenJSON is the inverse of [Keyring.SealJSON].
func (r *Keyring) OpenJSON(sealed []byte, owner string, target any) error {
	encoded, err := r.Open(sealed, owner)
	if err != nil {
		return err
	}
	return jsonvalue.Unmarshal(encoded, target)
}

const checkOwner = "key check"

// Check is a value that only a ring with this one's newest key [Keyring.Passes].
func (r *Keyring) Check() []byte { return r.Seal(nil, checkOwner) }

// NoCheck is a check that any ring passes.
func NoCheck() []byte { return (&Keyring{}).Check() }

// Passes reports whether the ring holds the key that made a check.
func (r *Keyring) Passes(check []byte) bool {
	_, err := r.Open(check, checkOwner)
	return err == nil
}

// HasKeyFor reports whether a value is in the clear, or names one of the ring's keys.
func (r *Keyring) HasKeyFor(sealed []byte) bool {
	return len(sealed) > 0 && sealed[0] == formatPlain || slices.ContainsFunc(r.keys, func(k key) bool { return bytes.HasPrefix(sealed, k.prefix) })
}

// Current reports whether a value is sealed under the newest key.
func (r *Keyring) Current(sealed []byte) bool {
	return r.Encrypts() && bytes.HasPrefix(sealed, r.keys[0].prefix)
}
