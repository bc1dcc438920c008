package core

import (
	"context"
	"errors"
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

// facts are the lookups' answers that a turn knows.
type facts struct {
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

// resolve steps an operation until it needs a person, performing its lookups on the way.
func (t *turn) resolve(ctx context.Context, tool *catalog.Tool, op *flow.Operation, world flow.World) (flow.Step, error) {
	world.User, world.Fact = userOf(t.requester.Party), t.fact
	for {
		next, step := flow.Next(tool, *op, world)
		lookup, wanted := step.(flow.LookUp)
		if !wanted {
			*op = next
			return step, nil
		}
		answer, err := t.read(ctx, "lookup", lookup.Need.Tool, lookup.Values, lookup.Request)
		if refused, ok := errors.AsType[*refusal](err); ok && refused.Code == CodeAPIError {
			refused.Message = "I could not look up the " + flow.Noun(lookup.Need) + ". " + refused.Message
		}
		if err != nil {
			return nil, err
		}
		t.learn(lookup.Key, lookup.Need.Tool, lookup.Values, answer, lookup.Need.TTL)
	}
}

func (t *turn) learn(key string, tool *catalog.Tool, values flow.Values, answer request.Result, ttl time.Duration) {
	fact := flow.Fact{Body: answer.Body, Headers: answer.Headers, More: answer.More}
	known := &t.session.facts
	if known.read == nil {
		known.read = map[string]readFact{}
	}
	known.read[key] = readFact{storedFact{fact, tool.Name, values.Real.Args}, ttl}
}

func (t *turn) fact(key string, ttl time.Duration) (flow.Fact, bool) {
	known := &t.session.facts
	if fact, ok := known.read[key]; ok {
		return fact.Fact, true
	}
	i := slices.IndexFunc(known.stored, func(f state.Fact) bool { return f.Key == key && f.ReadAt.Add(ttl).After(t.now) })
	var fact storedFact
	if i < 0 || t.open(known.stored[i].Data, string(t.session.ID)+key, &fact) != nil {
		return flow.Fact{}, false
	}
	return fact.Fact, true
}

// dropFacts forgets what a write may have made untrue, whatever has happened to the session meanwhile.
func (t *turn) dropFacts(c *card) { t.change.FactsOf, t.change.DropFacts = c.Session, true }

func (t *turn) saveFacts() {
	s := t.session
	for key, fact := range s.facts.read {
		if fact.ttl <= 0 {
			continue
		}
		if data := t.seal(fact.storedFact, string(s.ID)+key); len(data) <= maxStoredFactBytes {
			t.change.PutFacts = append(t.change.PutFacts, state.Fact{Key: key, ReadAt: t.now, ExpiresAt: t.now.Add(fact.ttl), Data: data})
		}
	}
	if s.facts.dropped || len(t.change.PutFacts) > 0 {
		t.change.FactsOf, t.change.DropFacts = s.ID, s.facts.dropped
	}
}
