package adapters

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

// finalCodes are the refusals that sending a form again would not mend.
var finalCodes = []core.Code{core.CodeStale, core.CodeForbidden, core.CodeNotFound}

// reply is a result on its way to a person.
type reply struct {
	key    string
	result core.Result
	// origin is the job that it answers. News has the zero job.
	origin job
	// to is the person and the conversation.
	to Event
}

func readReply(delivery state.Delivery) (reply, error) {
	r := reply{key: delivery.Key}
	err := json.Unmarshal(delivery.Result, &r.result)
	if delivery.ReplyTo != "" {
		err = errors.Join(err, json.Unmarshal([]byte(delivery.ReplyTo), &r.origin))
	}
	if r.to = r.origin.Event; delivery.ReplyTo == "" {
		r.to = Event{ID: delivery.Key, From: Sender{User: delivery.To.User, Name: delivery.To.Name}}
	}
	// A prompt may have been answered from a direct message. What follows belongs where it was asked.
	if place := placeOf(delivery.Place); place.Channel != "" && place != r.to.Place {
		r.to.Place, r.to.Direct = place, false
	}
	return r, err
}

func (r reply) private() bool {
	return r.result.Private || r.result.Status == core.StatusFailed || r.result.AskAgain || r.result.Connect != "" ||
		r.to.Kind == EventCommand && (r.origin.Call == callHelp || r.origin.Call == callCancel)
}

// atMostOnce reports a refused press, which pressing again would explain again.
func (r reply) atMostOnce() bool {
	return r.result.Error != nil && r.to.Kind == EventPress && len(r.result.Data) == 0 && r.result.Connect == ""
}

// addresseeOf names the person where others could not tell whom an answer is for:
// it is neither in their thread nor a reply to their message.
func addresseeOf(to Event) string {
	if to.Kind == EventMessage || to.Direct || to.Private || to.Place.Thread != "" {
		return ""
	}
	return nameOf(core.Person{User: to.From.User, Name: to.From.Name})
}

func (r reply) audiences() []Audience {
	switch {
	case r.to.Place.Channel == "":
		return []Audience{AudienceDirect}
	case r.private() && r.origin.Call == "":
		// Nobody is waiting for news, and a private message in a channel would be missed.
		return []Audience{AudienceDirect, AudiencePrivate}
	case r.private():
		return privateAudiences(r.to)
	}
	return publicAudiences
}

// deliverReply is safe to repeat: each post has a key, and each update says the same again.
func (b *bridge) deliverReply(ctx context.Context, delivery state.Delivery) error {
	r, err := readReply(delivery)
	if err != nil {
		return err
	}
	var send bool
	if r.result, send = r.filterOverheard(); !send {
		return nil
	}
	if r.origin.Call == callConnect && r.result.Error == nil {
		if err := b.forget(ctx, b.offerKey(r.to)); err != nil {
			return err
		}
	}
	a, err := b.compose(ctx, r)
	if err != nil {
		return err
	}
	if a, err = b.searchInPlace(ctx, r, a); err != nil {
		return err
	}
	last, err := b.send(ctx, outgoing{key: r.key, to: r.to, audiences: r.audiences(), messages: a.messages, atMostOnce: r.atMostOnce()})
	if err != nil {
		return err
	}
	if r.origin.Draft != "" && r.result.Error == nil {
		if err := b.forget(ctx, b.draftKey(r.origin.Draft)); err != nil {
			return err
		}
	}
	if r.origin.Call.onCard() {
		return b.refreshPressedCard(ctx, r)
	}
	return b.closePrompts(ctx, r, a, last)
}

// compose lays the result out, with the button that lets the person go on.
func (b *bridge) compose(ctx context.Context, r reply) (answer, error) {
	if r.result.AskAgain && r.result.Confirmation != nil {
		return answer{messages: []Message{b.layout.destructiveWarning(r.result.Confirmation)}}, nil
	}
	if r.origin.Call == callHelp && r.result.Error == nil && b.traits.Command != "" {
		r.result.Parts = append(textParts(r.result), b.commandHelp())
	}
	if r.origin.Call == callDrop && r.result.Status == core.StatusCancelled {
		return answer{ending: partBlocks(textParts(r.result))}, nil
	}
	addressee := ""
	if !r.private() {
		addressee = addresseeOf(r.to)
	}
	a := b.layout.answer(r.result, 0, addressee)
	var button Button
	switch failure := r.result.Error; {
	case r.result.Connect != "":
		id, err := b.connectDraft(ctx, r.to, r.result.Connect)
		if err != nil {
			return a, err
		}
		button = reopenButton("Connect", id, 0)
	case r.origin.Draft != "" && a.prompt == "" && failure != nil && !slices.Contains(finalCodes, failure.Code):
		button = reopenButton("Correct it", r.origin.Draft, 0)
	default:
		return a, nil
	}
	if len(a.messages) == 0 {
		a.messages = []Message{b.layout.message(paragraph("Go on in this private form."))}
	}
	last := &a.messages[len(a.messages)-1]
	last.Buttons = append([]Button{button}, last.Buttons...)
	return a, nil
}

// refreshPressedCard updates what the engine does not know of: the bot's own page,
// a card shown in private, and the question before a destructive tool.
func (b *bridge) refreshPressedCard(ctx context.Context, r reply) error {
	j := r.origin
	if j.Event.Home {
		return b.showHome(ctx, j.Event)
	}
	if j.Pressed == nil || !j.Pressed.Snapshot && j.Call != callSure {
		return nil
	}
	result, err := b.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: j.Target})
	switch {
	case err != nil || result.Confirmation == nil:
		return err
	case j.Call == callSure:
		return b.update(ctx, j.pressedRef(), b.layout.message(summaryBlock(result.Confirmation), statusBlock(result.Confirmation)))
	}
	return b.update(ctx, j.pressedRef(), b.layout.snapshot(result.Confirmation))
}
