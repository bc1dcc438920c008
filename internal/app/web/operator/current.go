package operator

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
)

// reviewTimeout is how long a page waits for platforms to say who is in a role.
const reviewTimeout = 5 * time.Second

// current is a confirmation as it stands, which the trail does not tell.
type current struct {
	core.Confirmation
	// Obstacle says why it can no longer be approved or sent. Lapsed have voted, and no longer count.
	Obstacle string
	Lapsed   []core.Person
}

// current is nil for a confirmation that is gone, or cannot be read.
func (v *view) current(ctx context.Context, id state.ConfirmationID) (*current, error) {
	result, err := v.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: string(id)})
	if err != nil || result.Confirmation == nil {
		return nil, err
	}
	now, c := &current{}, v.Catalog()
	if err := json.Unmarshal(audit.WithoutPathSecrets(c, jsonvalue.Encode(result.Confirmation)), &now.Confirmation); err != nil {
		return nil, err
	}
	name := func(person *core.Person) {
		if person.Name == person.User {
			person.Name = cmp.Or(c.PersonOf[identityOf(*person)], person.Name)
		}
	}
	name(&now.RequestedBy)
	for i := range now.Approvers {
		name(&now.Approvers[i])
	}
	return now, nil
}

func identityOf(person core.Person) catalog.Ref { return catalog.UserRef(person.Platform, person.User) }

// review holds those that are unsent against today's rules and roles, as the deciding press will.
func (v *view) review(ctx context.Context, all ...*current) {
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	for _, c := range all {
		if !state.Phase(c.State).Unsent() {
			continue
		}
		review, err := v.Review(ctx, state.ConfirmationID(c.ID))
		if err != nil {
			c.Obstacle = "It could not be checked against today’s rules and roles."
			continue
		}
		if c.Obstacle = review.Obstacle; review.Lapsed != nil {
			c.Waiting = review.Waiting
		}
		c.Approvers = slices.DeleteFunc(c.Approvers, func(person core.Person) bool {
			lapsed := slices.Contains(review.Lapsed, identityOf(person))
			if lapsed {
				c.Lapsed = append(c.Lapsed, person)
			}
			return lapsed
		})
	}
}

func (c *current) values() values { return argumentValues(c.Arguments).and(c.Details) }

// Brief is what its row shows of its values.
func (c *current) Brief() values { return c.values().brief() }
