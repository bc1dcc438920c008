package keyring

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
)

// Signer makes keyed hashes under a key that is derived from one of the ring's, and encrypts nothing.
type Signer struct {
	// ID names the key, and is no secret.
	ID  string
	key []byte
}

func newSigner(id, secret []byte) (Signer, error) {
	key, err := hkdf.Key(sha256.New, secret, nil, "countersign audit", keySize)
	return Signer{hex.EncodeToString(id), key}, err
}

// Sign is the HMAC of a digest. Stored hashes depend on it, so it can never change.
func (s Signer) Sign(digest []byte) []byte {
	mac := hmac.New(sha256.New, s.key)
	mac.Write(digest)
	return mac.Sum(nil)
}

// Signed reports whether signature is the digest's.
func (s Signer) Signed(digest, signature []byte) bool { return hmac.Equal(s.Sign(digest), signature) }

// Signers has one for each key, newest first.
func (r *Keyring) Signers() []Signer { return r.signers }

// WithoutSigners is for keys that nobody will have later, when a signature is to be checked.
func (r *Keyring) WithoutSigners() *Keyring { return &Keyring{keys: r.keys} }
