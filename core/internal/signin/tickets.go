// Package signin takes a person from a private link, through their provider's pages, to a stored token.
// All that it remembers is in the store, so each of the browser's requests may go to another replica.
package signin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/state"
)

// life is how long a link works, and how long the provider's pages may then take.
const life = 10 * time.Minute

// Request is who is to sign in to what, and the conversation that waits for it. It is a stored format.
type Request struct {
	API      string      `json:"api"`
	Party    state.Party `json:"party"`
	Timezone string      `json:"timezone,omitempty"`
	Locale   string      `json:"locale,omitempty"`
	ReplyTo  string      `json:"reply_to,omitempty"`
}

// ticket is a request that whoever knows its id can take one step further, once. It is a stored format.
type ticket struct {
	Request
	Until time.Time `json:"until"`
	// Verifier is PKCE's, and Browser a digest of the cookie of whoever pressed. A link has neither.
	Verifier string `json:"verifier,omitempty"`
	Browser  string `json:"browser,omitempty"`
}

// kind keeps a link from passing for an attempt, which is what a press makes of it.
type kind string

const (
	link    kind = "sign-in link"
	attempt kind = "sign-in attempt"
)

var errOver = errors.New("the ticket is unknown, used or expired")

// Tickets are kept as receipts are: of two with one key only the first is stored, and old ones are pruned.
type Tickets struct {
	Store  state.Records
	Keys   *keyring.Keyring
	Random *random.Source
}

// Link returns the path of a new link.
func (ts Tickets) Link(ctx context.Context, r Request) (string, error) {
	id, err := ts.issue(ctx, link, ticket{Request: r})
	return linkPath + id, err
}

func (k kind) key(id string) string     { return digest.Of(string(k), id) }
func (k kind) usedKey(id string) string { return digest.Of(string(k), id, "used") }

func (ts Tickets) issue(ctx context.Context, k kind, t ticket) (id string, err error) {
	snapshot, err := ts.Store.Load(ctx, state.Query{})
	if err != nil {
		return "", fmt.Errorf("reading the store's clock: %w", err)
	}
	id, t.Until = ts.Random.Text(), snapshot.Now.Add(life)
	return id, ts.insert(ctx, k.key(id), t)
}

func (ts Tickets) find(ctx context.Context, k kind, id string) (t ticket, err error) {
	snapshot, err := ts.Store.Load(ctx, state.Query{Receipts: []string{k.usedKey(id), k.key(id)}})
	if err != nil {
		return t, fmt.Errorf("loading a sign-in: %w", err)
	}
	if found := snapshot.Receipt; found == nil || found.Key != k.key(id) || ts.Keys.OpenJSON(found.Result, found.Key, &t) != nil || !snapshot.Now.Before(t.Until) {
		return ticket{}, errOver
	}
	return t, nil
}

// use succeeds for one caller.
func (ts Tickets) use(ctx context.Context, k kind, id string) error {
	err := ts.insert(ctx, k.usedKey(id), ticket{})
	if errors.Is(err, state.ErrConflict) {
		return errOver
	}
	return err
}

func (ts Tickets) insert(ctx context.Context, key string, t ticket) error {
	if err := ts.Store.Commit(ctx, state.Change{Receipt: &state.Receipt{Key: key, Result: ts.Keys.SealJSON(t, key)}}); err != nil {
		return fmt.Errorf("storing a sign-in: %w", err)
	}
	return nil
}
