package adapters

import (
	"context"

	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// promptNote is the note of the menu or question that a person last got in a conversation.
// With it, an answer that was typed can also take the controls away.
type promptNote struct {
	Prompt   string `json:"prompt,omitempty"`
	Message  string `json:"message,omitempty"`
	Question string `json:"question,omitempty"`
}

func (o *outbox) promptNoteKey(to Event) string { return o.notes.key("asked", to.From.User, to.Place) }

// searchInPlace shows a search's result in the menu that was searched, and returns what is left to post.
func (o *outbox) searchInPlace(ctx context.Context, r reply, a answer) (answer, error) {
	j := r.origin
	if j.Call != callSearch || r.result.Selection == nil || r.result.Error != nil {
		return a, nil
	}
	if seenByAll := !j.Event.Private && !j.Event.Direct; seenByAll && r.private() {
		return a, nil
	}
	last := len(a.messages) - 1
	if err := o.update(ctx, j.pressedRef(), a.messages[last]); err != nil {
		return a, ifRetryable(err)
	}
	a.messages, a.inPlace = a.messages[:last], true
	return a, nil
}

// closePrompts takes the controls from the message that was pressed and from the
// conversation's last prompt, if they are over, and notes the new one.
func (o *outbox) closePrompts(ctx context.Context, r reply, a answer, posted postNote) error {
	key, j := o.promptNoteKey(r.to), r.origin
	var before, now promptNote
	if err := o.notes.load(ctx, key, &before); err != nil {
		return err
	}
	if a.inPlace {
		if before.Message != j.Pressed.Message || before.Message == "" {
			return nil
		}
		before.Prompt = a.prompt
		return o.notes.save(ctx, key, before)
	}
	if a.prompt != "" && posted.Audience == AudienceEveryone {
		now = promptNote{Prompt: a.prompt, Message: posted.ID, Question: units.Cut(a.question, maxQuestion)}
	}

	current := before
	if j.Call.onPrompt() && j.Pressed != nil {
		if j.Pressed.Picked != "" {
			a.ending = []Block{{Kind: BlockParagraph, Spans: r.layout.withSpan(messages.MenuPicked(slot), Span{Text: j.Pressed.Picked, Bold: true})}}
		}
		old := promptNote{Prompt: j.Target, Question: j.Pressed.Question}
		closed, err := o.closePrompt(ctx, r, old, j.pressedRef(), a.ending, now)
		if err != nil {
			return err
		}
		if closed && j.Pressed.Message == before.Message {
			current = promptNote{}
		}
	}
	if current.Prompt != "" && current != now {
		// It is the pressed prompt too if the press did not name its message.
		if current.Prompt != j.Target {
			a.ending = nil
		}
		closed, err := o.closePrompt(ctx, r, current, Ref{Place: r.to.Place, ID: current.Message}, a.ending, now)
		if err != nil {
			return err
		}
		if closed {
			current = promptNote{}
		}
	}
	if now.Prompt != "" {
		current = now
	}
	if current == before {
		return nil
	}
	return o.notes.save(ctx, key, current)
}

// closePrompt leaves a message alone while its prompt is open and has not been posted again.
func (o *outbox) closePrompt(ctx context.Context, r reply, old promptNote, ref Ref, ending []Block, now promptNote) (bool, error) {
	if old.Prompt != now.Prompt {
		result, err := promptByID(ctx, o.engine, r.to.caller(o.name), old.Prompt)
		if err != nil || result.Status != core.StatusFailed {
			return false, err
		}
	}
	return true, o.updateIfPossible(ctx, ref, r.layout.message(append([]Block{paragraph(old.Question)}, ending...)...))
}
