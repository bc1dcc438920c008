// Package random is where the engine and the hub get ids, seeds and jitter. They are
// given one [Source] and use no other, so that a run can be replayed from a seed.
package random

import (
	secure "crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"math/rand/v2"
	"sync"
	"time"
)

// Source is cryptographically strong, and safe for concurrent use.
type Source struct {
	mu     sync.Mutex
	stream *rand.ChaCha8
	// lastTick is the time in the last id, which the next must pass.
	lastTick uint64
}

// New returns a source that nobody can predict.
func New() *Source {
	var seed [32]byte
	_, _ = secure.Read(seed[:]) // It never fails.
	return &Source{stream: rand.NewChaCha8(seed)}
}

// Seeded returns a source that gives the same values for the same seed. It is for tests alone.
func Seeded(seed uint64) *Source {
	var key [32]byte
	binary.BigEndian.PutUint64(key[:], seed)
	return &Source{stream: rand.NewChaCha8(key)}
}

// Text is 26 upper-case letters and digits, which hold 128 bits.
func (s *Source) Text() string {
	var bits [16]byte
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = s.stream.Read(bits[:]) // It never fails.
	return base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(bits[:])
}

// Below is a duration from zero up to a positive limit.
func (s *Source) Below(limit time.Duration) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Duration(rand.New(s.stream).Int64N(int64(limit)))
}

// OrderedID is a version 7 UUID. It sorts after every earlier one from this source,
// even where the clock has stood still or gone back.
func (s *Source) OrderedID(now time.Time) (id [16]byte) {
	const fractionBits, version, variant = 12, 7, 0b10
	s.mu.Lock()
	defer s.mu.Unlock()
	fraction := uint64(now.Nanosecond()%1e6) >> 8
	s.lastTick = max(s.lastTick+1, uint64(now.UnixMilli())<<fractionBits|fraction)
	binary.BigEndian.PutUint64(id[:8], s.lastTick>>fractionBits<<16|version<<fractionBits|s.lastTick%(1<<fractionBits))
	binary.BigEndian.PutUint64(id[8:], variant<<62|s.stream.Uint64()>>2)
	return id
}
