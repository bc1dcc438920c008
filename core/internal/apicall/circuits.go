package apicall

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Circuits is what one call to the engine knows of the APIs' circuits.
type Circuits struct {
	Store state.Controls
	// WithFailures is from the latest load. It spares a healthy API's calls a round trip.
	WithFailures []string
	// failedHere are the APIs whose failure this call has counted itself.
	failedHere []string
	// probes are the unused turns at an open circuit. They outlast a lost race, so the next try has them.
	probes map[string]state.Admission
}

func (c *Circuits) admit(ctx context.Context, tool *catalog.Tool) error {
	api := tool.Request.API
	_, probing := c.probes[api.Name]
	// The read that would settle a write is not kept out by that write's own failure.
	if api.Circuit.Failures == 0 || probing || !slices.Contains(c.WithFailures, api.Name) || slices.Contains(c.failedHere, api.Name) {
		return nil
	}
	admission, err := c.Store.Admit(ctx, api.Name, request.Budget(tool))
	switch {
	case err != nil:
		return fmt.Errorf("reading the circuit: %w", err)
	case !admission.Admitted:
		return &refusal.Error{Code: refusal.Unavailable, Message: messages.CircuitOpen(api.Name), HeldBack: true}
	case !admission.ProbeUntil.IsZero():
		if c.probes == nil {
			c.probes = map[string]state.Admission{}
		}
		c.probes[api.Name] = admission
	}
	return nil
}

func (c *Circuits) report(ctx context.Context, api *catalog.API, answer request.Result) error {
	named := func(name string) bool { return name == api.Name }
	switch {
	case api.Circuit.Failures == 0:
	case answer.Unhealthy:
		delete(c.probes, api.Name)
		c.failedHere = append(c.failedHere, api.Name)
		return c.Store.RecordFailure(ctx, api.Name, api.Circuit.Failures, api.Circuit.Reset)
	case answer.Status == 0: // The API said nothing, which is no sign of health.
	case slices.ContainsFunc(c.WithFailures, named) || slices.ContainsFunc(c.failedHere, named):
		delete(c.probes, api.Name)
		c.WithFailures, c.failedHere = slices.DeleteFunc(c.WithFailures, named), slices.DeleteFunc(c.failedHere, named)
		return c.Store.RecordSuccess(ctx, api.Name)
	}
	return nil
}

func (c *Circuits) returnProbes(ctx context.Context) (err error) {
	for api, unused := range c.probes {
		err = errors.Join(err, c.Store.ReturnProbe(ctx, api, unused))
	}
	clear(c.probes)
	return err
}
