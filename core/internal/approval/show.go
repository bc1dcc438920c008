package approval

import (
	"slices"

	"github.com/countersign-bot/countersign/internal/state"
)

// maxPlaces bounds how often one card is shown again.
const maxPlaces = 8

// Shown gives a pending card another copy, which follows its state like the first.
type Shown struct{ Place state.Place }

func (e Shown) apply(t *transition) error {
	if err := t.requirePending(); err != nil {
		return err
	}
	if conversations := slices.DeleteFunc(t.Places(), func(place state.Place) bool { return place.User != "" }); len(conversations) < maxPlaces {
		t.status.Places = append(t.Places(), e.Place)
		t.changed()
	}
	return nil
}

// SentDirectly gives a card a copy in an approver's own conversation with the bot.
type SentDirectly struct{ Place state.Place }

func (e SentDirectly) apply(t *transition) error {
	if !slices.Contains(t.status.Places, e.Place) {
		t.status.Places = append(t.Places(), e.Place)
		t.changedQuietly()
	}
	return nil
}

// Revealed is a look at what a card masks.
type Revealed struct{ By Rights }

func (e Revealed) apply(t *transition) error {
	if err := t.guard(Reveal, e.By); err != nil {
		return err
	}
	t.emit(Audit{Kind: auditRevealed, Actor: &e.By.Who})
	t.changedQuietly()
	return nil
}
