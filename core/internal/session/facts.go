package session

import (
	"maps"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
)

// A larger answer is cheaper to read again than to load at every turn.
const maxStoredFactBytes = 512 << 10

// Facts are the lookups' answers that a turn knows. The zero value knows none, and stores none.
type Facts struct {
	of     *Session
	stored []state.Fact
	// read are this turn's own, which are fresh whatever their lookup's ttl.
	read    map[string]readFact
	dropped bool
}

type readFact struct {
	storedFact
	ttl time.Duration
}

// storedFact is a stored format.
type storedFact struct {
	flow.Fact
	Tool string           `json:"tool"`
	Args jsonvalue.Object `json:"args,omitempty"`
}

// Find returns the fact under key, if it is no older than ttl.
func (f *Facts) Find(key string, ttl time.Duration) (flow.Fact, bool) {
	if fact, ok := f.read[key]; ok {
		return fact.Fact, true
	}
	i := slices.IndexFunc(f.stored, func(fact state.Fact) bool { return fact.Key == key && fact.ReadAt.Add(ttl).After(f.of.now) })
	var fact storedFact
	if i < 0 || f.of.keys.OpenJSON(f.stored[i].Data, string(f.of.ID)+key, &fact) != nil {
		return flow.Fact{}, false
	}
	return fact.Fact, true
}

// Learn keeps an answer for this turn, and for later ones within ttl.
func (f *Facts) Learn(key string, tool *catalog.Tool, values flow.Values, answer request.Result, ttl time.Duration) {
	if f.read == nil {
		f.read = map[string]readFact{}
	}
	fact := flow.Fact{Body: answer.Body, Headers: answer.Headers, More: answer.More || !answer.Warning.IsZero()}
	f.read[key] = readFact{storedFact{fact, tool.Name, values.Real.Args}, ttl}
}

// Drop forgets them all.
func (f *Facts) Drop() { *f = Facts{of: f.of, dropped: true} }

func (f *Facts) save(change *state.Change) {
	s := f.of
	for _, key := range slices.Sorted(maps.Keys(f.read)) {
		fact := f.read[key]
		if fact.ttl <= 0 {
			continue
		}
		if data := s.keys.SealJSON(fact.storedFact, string(s.ID)+key); len(data) <= maxStoredFactBytes {
			change.PutFacts = append(change.PutFacts, state.Fact{Key: key, ReadAt: s.now, ExpiresAt: s.now.Add(fact.ttl), Data: data})
		}
	}
	if f.dropped || len(change.PutFacts) > 0 {
		change.FactsOf, change.DropFacts = s.ID, f.dropped
	}
}
