package slack

import (
	"context"
	"errors"
	"fmt"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/messages"
)

// intake hands payloads to the hub, whichever transport brought them.
type intake struct {
	adapter *Adapter
	inlet   inlet
	self    identity
	// connections is how many the app had at the last hello. Only the socket's reader uses it.
	connections int
}

// acknowledge tells Slack that a payload was taken. answer is nil, except to keep a modal open.
type acknowledge func(answer *slack.ViewSubmissionResponse) error

// take acknowledges a payload only once the hub has it.
func (in *intake) take(ctx context.Context, payload incoming, ack acknowledge) {
	// What is in hand is finished, whatever becomes of the connection.
	ctx = context.WithoutCancel(ctx)
	if err := in.receive(ctx, payload, ack); err != nil {
		in.inlet.Logger().Error("an event was not taken in full", "event", payload.event.ID, "error", err)
	}
	if payload.tokenInDoubt {
		_, _ = in.adapter.checkToken(ctx) // What it finds goes to the health report.
	}
}

func (in *intake) receive(ctx context.Context, payload incoming, ack acknowledge) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	if payload.event.Kind == "" {
		return ack(nil)
	}
	payload.event.From.Locale = in.adapter.localeOf(ctx, payload.event)
	var form *adapters.Form
	err = in.inlet.Receive(ctx, payload.event, func(answer adapters.Ack) error {
		form = answer.Form
		return ack(renderFieldErrors(answer.FieldErrors))
	})
	if form == nil {
		return err
	}
	return errors.Join(err, in.openForm(ctx, payload, *form))
}

func (in *intake) openForm(ctx context.Context, payload incoming, form adapters.Form) error {
	a, event := in.adapter, payload.event
	modal := renderForm(form)
	modal.PrivateMetadata = readOrigin(event.Interaction).Thread
	_, err := a.api.OpenViewContext(ctx, payload.trigger, modal)
	if code(err) == "exchanged_trigger_id" {
		return nil // Another delivery of this click has opened it.
	}
	if err = a.outcome("views.open", err); err == nil {
		return nil
	}
	apology := clip(form.Say(messages.SlackFormNotOpened.Key), maxSummary)
	return errors.Join(err, a.postPrivate(ctx, adapters.Post{
		Place: event.Place, User: event.From.User, Interaction: event.Interaction,
		Message: adapters.Message{Summary: apology, Blocks: []adapters.Block{{Spans: []adapters.Span{{Text: apology}}}}},
	}))
}
