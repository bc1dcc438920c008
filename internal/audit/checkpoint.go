package audit

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// header is what a checkpoint says of the whole trail. It is a stored format.
type header struct {
	At    time.Time   `json:"at"`
	Epoch state.Epoch `json:"epoch,omitempty"`
	// Dropped is the last checkpoint that retention has removed, and DroppedHash its hash.
	Dropped     int64  `json:"dropped,omitempty"`
	DroppedHash []byte `json:"dropped_hash,omitempty"`
	// SignedSince is when keys took the trail as it stood, and FirstKeys are their ids. From
	// then on, each checkpoint was made by someone who had checked the signature of the one before.
	SignedSince time.Time `json:"signed_since,omitzero"`
	FirstKeys   []string  `json:"first_keys,omitempty"`
	// MixedUntil is set while replicas of an earlier release, or without keys, may still be running.
	MixedUntil time.Time `json:"mixed_until,omitzero"`
	// Horizon lets the chains that ended before it be gone.
	Horizon time.Time `json:"horizon,omitzero"`
	// Rolling is retention.audit while MixedUntil is set: an earlier release prunes without moving the horizon.
	Rolling time.Duration `json:"rolling,omitempty"`
	// Restored marks the first after a restore, and Fault is what the bot found wrong with those before.
	Restored bool   `json:"restored,omitempty"`
	Fault    string `json:"fault,omitempty"`
}

func (h header) signed() bool { return !h.SignedSince.IsZero() }

func (h header) needsKey() bool { return h.signed() && h.MixedUntil.IsZero() }

func (h header) horizonAt(now time.Time) time.Time {
	if h.Rolling > 0 {
		return later(h.Horizon, now.Add(-h.Rolling))
	}
	return h.Horizon
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func checkpointHash(previous []byte, c state.Checkpoint) []byte {
	return digest.Sum(string(previous), strconv.FormatInt(c.Number, 10), string(c.Header), string(c.Marks))
}

// follow opens the checkpoint that should come after previous. If it does not, there is an error beside what could be read.
func follow(previous Anchor, c state.Checkpoint) (h header, marks []mark, err error) {
	unreadable := errors.Join(json.Unmarshal(c.Header, &h), json.Unmarshal(c.Marks, &marks))
	if c.Number > previous.Number+1 {
		err = fmt.Errorf("checkpoint %d was removed", previous.Number+1)
	} else if unreadable != nil || !bytes.Equal(c.Hash, checkpointHash(previous.Hash, c)) {
		err = fmt.Errorf("checkpoint %d was altered", c.Number)
	}
	return h, marks, err
}

// signature names the newest checkpoint, and through its hash all the others. It is a stored format.
type signature struct {
	Of []byte `json:"of"`
	// By has one for each key of the ring, so that a replica at any step of a rotation has one of them.
	By map[string][]byte `json:"by,omitempty"`
}

// signedDigest covers the header itself, so that it can be trusted without reading the marks.
func signedDigest(c state.Checkpoint) []byte {
	return digest.Sum("checkpoint", strconv.FormatInt(c.Number, 10), string(c.Hash), string(c.Header))
}

func sign(keys *keyring.Keyring, c state.Checkpoint) []byte {
	s := signature{Of: signedDigest(c), By: map[string][]byte{}}
	for _, signer := range keys.Signers() {
		s.By[signer.ID] = signer.Sign(s.Of)
	}
	return jsonvalue.Encode(s)
}

// trust is how far the newest checkpoint can be believed.
type trust int

const (
	absent trust = iota
	// damaged means that it and the signature do not belong together.
	damaged
	unsigned
	// underOtherKeys cannot be told from a forgery.
	underOtherKeys
	underOlderKey
	underNewestKey
)

func (t trust) authentic() bool { return t == underOlderKey || t == underNewestKey }

// ending is the end of the trail, with its signature checked.
type ending struct {
	state.TrailEnd
	header header
	trust  trust
}

func openEnd(keys *keyring.Keyring, end state.TrailEnd) ending {
	e := ending{TrailEnd: end, trust: damaged}
	var s signature
	switch {
	case end.Last.Number == 0 && end.Signature == nil:
		e.trust = absent
	case json.Unmarshal(end.Last.Header, &e.header) != nil, json.Unmarshal(end.Signature, &s) != nil,
		!bytes.Equal(s.Of, signedDigest(end.Last)), e.header.signed() != (len(s.By) > 0):
	case !e.header.signed():
		e.trust = unsigned
	default:
		e.trust = s.trust(keys)
	}
	return e
}

func (s signature) trust(keys *keyring.Keyring) trust {
	for i, signer := range keys.Signers() {
		switch given, found := s.By[signer.ID]; {
		case !found:
		case !signer.Signed(s.Of, given):
			return damaged
		case i == 0:
			return underNewestKey
		default:
			return underOlderKey
		}
	}
	return underOtherKeys
}

// Anchor names a checkpoint. Kept outside the database, it shows whether the trail still leads through that checkpoint.
type Anchor struct {
	Number int64
	Hash   []byte
}

func anchorOf(c state.Checkpoint) Anchor { return Anchor{c.Number, c.Hash} }

func (a Anchor) String() string { return fmt.Sprintf("%d:%x", a.Number, a.Hash) }

// ParseAnchor is the inverse of [Anchor.String].
func ParseAnchor(text string) (Anchor, error) {
	digits, encoded, _ := strings.Cut(text, ":")
	number, badNumber := strconv.ParseInt(digits, 10, 64)
	hash, badHash := hex.DecodeString(encoded)
	if badNumber != nil || badHash != nil || number < 1 || len(hash) != len(digest.Sum()) {
		return Anchor{}, errors.New("it takes a checkpoint as `bot audit verify` prints it: a number, a colon and 64 hex digits")
	}
	return Anchor{number, hash}, nil
}
