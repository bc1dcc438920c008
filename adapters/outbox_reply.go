package adapters

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// finalCodes are the refusals that sending a form again would not mend.
var finalCodes = []core.Code{core.CodeStale, core.CodeForbidden, core.CodeNotFound}

// deliverReply is safe to repeat: each post has a key, and each update says the same again.
func (o *outbox) deliverReply(ctx context.Context, delivery state.Delivery, attempt state.Attempt) error {
	r, err := readReply(delivery)
	if err != nil {
		return err
	}
	r.layout = o.layout.in(r.result.Language)
	if event := r.result.Event; event != nil { // It is for a channel, and nobody's conversation changes.
		_, err := o.send(ctx, outgoing{key: r.key, to: r.to, audiences: []Audience{AudienceEveryone}, messages: []Message{r.layout.event(event)}, attempt: attempt})
		return err
	}
	var send bool
	if r.result, send = r.filterOverheard(); !send {
		return nil
	}
	if r.origin.Call == callConnect && r.result.Error == nil {
		if err := o.notes.delete(ctx, o.notes.offerKey(r.to)); err != nil {
			return err
		}
	}
	if r.result, err = o.deliverFile(ctx, r); err != nil {
		return err
	}
	a, err := o.compose(ctx, r)
	if err != nil {
		return err
	}
	if a, err = o.searchInPlace(ctx, r, a); err != nil {
		return err
	}
	if err := o.followThread(ctx, r.to, a); err != nil {
		return err
	}
	if r.result.AskAgain {
		if err := o.outlastDoubleClick(ctx); err != nil {
			return err
		}
	}
	last, err := o.send(ctx, outgoing{key: r.key, to: r.to, audiences: r.audiences(), messages: a.messages, layout: r.layout, atMostOnce: r.atMostOnce(), attempt: attempt})
	if err != nil {
		return err
	}
	if r.origin.Draft != "" && r.result.Error == nil {
		if err := o.notes.delete(ctx, o.notes.draftKey(r.origin.Draft)); err != nil {
			return err
		}
	}
	if err := o.pointToSuccessor(ctx, r); err != nil {
		return err
	}
	if r.origin.Call.onCard() {
		// Undo alone may go on in the presser's conversation.
		if err := o.refreshPressedCard(ctx, r); err != nil || r.origin.Call != callUndo {
			return err
		}
	}
	return o.closePrompts(ctx, r, a, last)
}

// needsEveryReply reports whether [outbox.deliverReply] has work to do for a job even if its result only repeats a card.
// The engine knows for itself whether a prompt may have to be closed.
func (o *outbox) needsEveryReply(j job) bool {
	_, dismisses := o.platform.(Dismisser)
	plain := j.Call == callChat || j.Call == callInvoke || j.Call == callOffer || j.Call == callCancel || j.Call.onCard() && j.Call != callSure
	return !plain || j.Draft != "" || j.Event.Home || j.Pressed != nil && j.Pressed.Snapshot || dismisses && j.Event.Interaction != ""
}

// compose lays the result out, with the button that lets the person go on.
func (o *outbox) compose(ctx context.Context, r reply) (answer, error) {
	if r.result.AskAgain && r.result.Confirmation != nil {
		return answer{messages: []Message{o.layout.destructiveWarning(r.result.Confirmation)}}, nil
	}
	if r.origin.Call == callHelp && r.result.Error == nil && o.command != "" {
		r.result.Parts = append(textParts(r.result), r.layout.commandHelp(o.command, o.engine.PersonalAPIs()))
	}
	if r.origin.Call == callDrop && r.result.Status == core.StatusCancelled {
		return answer{ending: partBlocks(textParts(r.result))}, nil
	}
	addressee := ""
	if !r.private() {
		addressee = addresseeOf(r.to)
	}
	// A menu that is shown again, as after a search that found nothing, still has its ticks.
	ticked, err := o.notes.ticksOf(ctx, r.result)
	if err != nil {
		return answer{}, err
	}
	a := r.layout.answer(r.result, menuView{ticked: ticked, typing: o.howToType(r.to, r.private())}, addressee)
	if list := r.result.List; list != nil && a.words > 0 {
		_, files := o.platform.(Uploader)
		a.messages[a.words-1].Buttons = r.layout.listButtons(list, files)
	}
	var next Button
	switch failure := r.result.Error; {
	case r.result.Connect != "":
		id, err := o.notes.saveConnectDraft(ctx, r.layout, r.to, r.result.Connect, o.engine.PersonalAPIs())
		if err != nil {
			return a, err
		}
		next = r.layout.reopenButton(messages.ButtonConnect, id, 0)
	case r.origin.Draft != "" && a.prompt == "" && failure != nil && !slices.Contains(finalCodes, failure.Code):
		next = r.layout.reopenButton(messages.ButtonCorrect, r.origin.Draft, 0)
	default:
		return a, nil
	}
	if len(a.messages) == 0 {
		a.messages = []Message{r.layout.message(r.layout.sentence(messages.FormGoOn))}
	}
	last := &a.messages[len(a.messages)-1]
	last.Buttons = append([]Button{next}, last.Buttons...)
	return a, nil
}
