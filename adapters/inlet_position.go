package adapters

import (
	"context"

	"github.com/countersign-bot/countersign/internal/state"
)

// positionNote is how far a platform's events have been stored. It is a stored format.
type positionNote struct {
	Position string      `json:"position"`
	Epoch    state.Epoch `json:"epoch,omitempty"`
}

// SetPosition keeps, encrypted, what the next replica in [Inlet.Hold] needs to go on with a
// platform's stream of events. It takes a commit, so do not call it for each event: what comes
// twice is dropped by its id. It is kept for two days.
func (in *Inlet) SetPosition(ctx context.Context, position string) error {
	now, err := in.bridge.store.Load(ctx, state.Query{})
	if err != nil {
		return err
	}
	notes := in.bridge.intake.notes
	return notes.save(ctx, notes.key("position"), &positionNote{position, now.Epoch})
}

// Position is what any replica last gave [Inlet.SetPosition], or "". One from before a restore
// of the database is withheld: what came after it may have been done, and would pass for new.
func (in *Inlet) Position(ctx context.Context) (string, error) {
	var note positionNote
	notes := in.bridge.intake.notes
	if err := notes.load(ctx, notes.key("position"), &note); err != nil {
		return "", err
	}
	now, err := in.bridge.store.Load(ctx, state.Query{})
	if err != nil || now.Epoch != note.Epoch {
		return "", err
	}
	return note.Position, nil
}
