package core

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	maxCardIDLength = 32
	// maxPlaces bounds how often one card is shown again.
	maxPlaces = 8
)

var errAltered = errors.New("a stored confirmation does not match its hash")

// card is a stored confirmation, opened for one turn.
type card struct {
	state.Confirmation
	terms
	hash string
	// quiet marks a change that no copy of the card would show.
	quiet bool
}

// terms are all that an approval is bound to. The hash is over their stored
// bytes, so no later change to this struct can void an open card. It is a stored format.
type terms struct {
	// Binding ties the terms to their row: its id, session, requester and expiry.
	Binding   string           `json:"binding"`
	Context   jsonvalue.Object `json:"context,omitempty"`
	Operation flow.Operation   `json:"operation"`
	// Facts holds a digest of each lookup's value.
	Facts       map[string]string `json:"facts,omitempty"`
	Fingerprint string            `json:"fingerprint"`
	// Configured is when the replica that made the card loaded its configuration.
	Configured time.Time `json:"configured"`
	// Prepared is now() for the request and the card.
	Prepared time.Time `json:"prepared"`
	draft
	Title       string `json:"title"`
	Destructive bool   `json:"destructive,omitempty"`
	Editable    bool   `json:"editable,omitempty"`
	// Masked means that the card hides something that an approver may reveal.
	Masked  bool    `json:"masked,omitempty"`
	Lineage lineage `json:"lineage,omitzero"`
}

// draft is what preparing a write gives, and what must still be the same at the deciding click.
type draft struct {
	Request request.Prepared `json:"request"`
	// Shown is the request with its secrets masked, if it has any.
	Shown   *request.Prepared `json:"shown,omitempty"`
	Summary string            `json:"summary"`
	Details []Detail          `json:"details,omitempty"`
	Rules   []requirement     `json:"rules,omitempty"`
	VotesOn string            `json:"votes_on"`
}

// lineage is what a card inherits from the one that it replaces.
type lineage struct {
	Predecessor state.ConfirmationID `json:"predecessor,omitempty"`
	// Editors are the identities of everyone who has edited it.
	Editors []catalog.Ref `json:"editors,omitempty"`
	// Unaccepted means that the requester must accept someone else's edit.
	Unaccepted bool `json:"unaccepted,omitempty"`
	// Doubts are the earlier tries at this write whose outcome was unknown.
	Doubts  []state.ConfirmationID `json:"doubts,omitempty"`
	Notices []string               `json:"notices,omitempty"`
}

func (l lineage) inDoubt() bool { return len(l.Doubts) > 0 }

func (d draft) shown() request.Prepared {
	if d.Shown != nil {
		return *d.Shown
	}
	return d.Request
}

func bindingOf(c state.Confirmation) string {
	return fmt.Sprintf("%s %s %s %s %d", c.ID, c.Session, c.Requester.Identity(), c.Requester.Agent, c.ExpiresAt.UnixMicro())
}

// sealTerms fixes a new card's terms.
func (e *Engine) sealTerms(c *card) {
	c.Binding = bindingOf(c.Confirmation)
	encoded := encode(c.terms)
	sum := sha256.Sum256(encoded)
	c.hash, c.Proposal = hex.EncodeToString(sum[:]), e.keys.Seal(append(sum[:], encoded...), string(c.ID))
}

func (e *Engine) openCard(stored state.Confirmation) (*card, error) {
	c := &card{Confirmation: stored}
	opened, err := e.keys.Open(stored.Proposal, string(stored.ID))
	if err != nil {
		return nil, err
	}
	if len(opened) < sha256.Size {
		return nil, errAltered
	}
	hash, encoded := opened[:sha256.Size], opened[sha256.Size:]
	sum := sha256.Sum256(encoded)
	if !bytes.Equal(hash, sum[:]) || jsonvalue.Unmarshal(encoded, &c.terms) != nil || c.Binding != bindingOf(stored) || c.Operation.Tool != stored.Tool {
		return nil, errAltered
	}
	c.hash = hex.EncodeToString(hash)
	return c, nil
}

// cardQuery loads nothing for an id that cannot be one.
func cardQuery(id string) state.Query {
	if len(id) > maxCardIDLength || !storable(id) {
		return state.Query{}
	}
	return state.Query{Confirmation: state.ConfirmationID(id)}
}

// card opens the confirmation that the turn loaded.
func (t *turn) card() (*card, error) {
	stored := t.snapshot.Confirmation
	if stored == nil {
		return nil, refuse(CodeNotFound, "There is no such confirmation.")
	}
	c, err := t.openCard(*stored)
	if err != nil {
		t.log.Error("a confirmation cannot be opened", "confirmation", stored.ID, "error", err)
		return nil, refuse(CodeUnavailable, "This confirmation cannot be read, so nothing was done. An administrator will find the reason in the log.")
	}
	return c, nil
}

// otherCard loads one more confirmation. It is nil if there is none, or none any more.
func (t *turn) otherCard(ctx context.Context, id state.ConfirmationID) (*card, error) {
	if id == "" {
		return nil, nil
	}
	snapshot, err := t.store.Load(ctx, state.Query{Confirmation: id})
	if err != nil || snapshot.Confirmation == nil {
		return nil, err
	}
	return t.openCard(*snapshot.Confirmation)
}

// listCards leaves out those that cannot be opened.
func (t *turn) listCards(ctx context.Context, filter state.Filter) ([]*card, error) {
	stored, err := t.store.Confirmations(ctx, filter)
	if err != nil {
		return nil, fmt.Errorf("listing confirmations: %w", err)
	}
	cards := make([]*card, 0, len(stored))
	for _, confirmation := range stored {
		if c, err := t.openCard(confirmation); err != nil {
			t.warn(ctx, "a confirmation cannot be opened", err, slog.String("confirmation", string(confirmation.ID)))
		} else {
			cards = append(cards, c)
		}
	}
	return cards, nil
}

// toolOf is nil for no card, and for one whose tool is gone.
func (t *turn) toolOf(c *card) *catalog.Tool {
	if c == nil {
		return nil
	}
	return t.catalog.ToolByName[c.Tool]
}

// touch has the turn's commit store the card, on condition that nobody else changed it.
func (t *turn) touch(c *card) {
	if !slices.Contains(t.cards, c) {
		t.cards = append(t.cards, c)
	}
}

func (t *turn) saveCard(c *card) {
	t.change.Confirmations = append(t.change.Confirmations, c.Confirmation)
	if c.quiet {
		return
	}
	for i, place := range c.Status.Places {
		t.enqueue(string(c.ID)+":"+strconv.Itoa(i), state.Delivery{Place: place, Card: c.ID, Copy: i})
	}
}

// showAgain gives the card another copy where the caller is, which follows its state like the first.
func (t *turn) showAgain(c *card) Result {
	if t.caller.ReplyTo != "" && len(c.Status.Places) < maxPlaces {
		c.Status.Places = append(c.Status.Places, t.replyPlace())
		t.touch(c)
	}
	return t.resultOf(c)
}

// end moves a card to a phase that waits for nothing, with its audit event.
func (t *turn) end(c *card, phase state.Phase, by *state.Party, note string) {
	c.Status.Phase, c.Status.DecidedBy, c.Status.Note = phase, by, note
	c.Status.Due, c.Status.Watch = time.Time{}, nil
	t.record(c, string(phase), by, auditDetail{Note: note, Successor: c.Status.Successor})
}
