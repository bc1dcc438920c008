// Package audit links a confirmation's events into a chain, vouches for all chains in a chain of
// checkpoints, and reads both. No hash here changes between releases, so a stored trail can always be verified.
//
//	chain.go       an event's hash, and the mark that a checkpoint keeps of a chain
//	checkpoint.go  a checkpoint's stored form and its signature
//	keeper.go      making checkpoints
//	retain.go      letting go of old chains and old checkpoints
//	verify.go      checking the checkpoints; verify_chain.go checks each chain against them
package audit

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// Hash covers an event and, through previous, every one before it. The first event
// has no previous. It is keyed under the ring's newest key, if the ring signs.
func Hash(keys *keyring.Keyring, previous []byte, event state.AuditEvent) []byte {
	if signers := keys.Signers(); len(signers) > 0 {
		return signers[0].Sign(unkeyedHash(previous, event))
	}
	return unkeyedHash(previous, event)
}

func unkeyedHash(previous []byte, event state.AuditEvent) []byte {
	return digest.Sum(string(previous), string(event.Confirmation), strconv.Itoa(event.Seq),
		strconv.FormatInt(event.At.UnixMicro(), 10), event.Kind, event.Tool, event.Actor, string(event.Detail))
}

// link is what can be told of one event from its chain alone.
type link struct {
	// key is the id of the key that its hash is under, if the ring has that key.
	key     string
	unkeyed bool
	// sum covers it, its hash and all before it, and takes no key: it can be checked after its key is dropped.
	sum []byte
}

// recognised is false for an event that was altered, and for one whose key the ring lacks.
func (l link) recognised() bool { return l.unkeyed || l.key != "" }

func linksOf(keys *keyring.Keyring, events []state.AuditEvent) []link {
	links, signers := make([]link, len(events)), keys.Signers()
	var previous, sum []byte
	for i, event := range events {
		unkeyed := unkeyedHash(previous, event)
		previous, sum = event.Hash, digest.Sum(string(sum), string(unkeyed), string(event.Hash))
		links[i] = link{unkeyed: bytes.Equal(unkeyed, event.Hash), sum: sum}
		if at := slices.IndexFunc(signers, func(s keyring.Signer) bool { return s.Signed(unkeyed, event.Hash) }); at >= 0 {
			links[i].key = signers[at].ID
		}
	}
	return links
}

// mark is what a checkpoint saw of one chain. It is a stored format. A chain
// that grows gets further marks, and must go on matching each of them.
type mark struct {
	ID  state.ConfirmationID `json:"id"`
	Seq int                  `json:"seq"`
	// Sum is that of the event Seq, and is missing if that event already was.
	Sum []byte `json:"sum,omitempty"`
	// Lasted is a time, in Unix microseconds, before which the chain had not ended.
	Lasted int64 `json:"lasted"`
	// Doubted is the last event whose hash was not accepted. The mark vouches for those after it.
	Doubted int `json:"doubted,omitempty"`
}

func markOf(keys *keyring.Keyring, chain state.Chain, needsKey bool) mark {
	m := mark{ID: chain.ID, Seq: chain.WaitingSeq, Lasted: chain.WaitingAt.UnixMicro()}
	for i, link := range linksOf(keys, chain.Events) {
		event := chain.Events[i]
		m.Lasted = max(m.Lasted, event.At.UnixMicro())
		if !link.recognised() || link.unkeyed && needsKey {
			m.Doubted = event.Seq
		}
		if event.Seq == m.Seq {
			m.Sum = link.sum
		}
	}
	return m
}
