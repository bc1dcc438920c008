package adapters

import (
	"context"

	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
)

// asked is the note of the menu or question that a person last got in a conversation.
// With it, an answer that was typed can also take the controls away.
type asked struct {
	Prompt   string `json:"prompt,omitempty"`
	Message  string `json:"message,omitempty"`
	Question string `json:"question,omitempty"`
}

func (b *bridge) askedKey(to Event) string { return b.noteKey("asked", to.From.User, to.Place) }

// searchInPlace shows a search's result in the menu that was searched, and returns what is left to post.
func (b *bridge) searchInPlace(ctx context.Context, r reply, a answer) (answer, error) {
	t := r.origin
	if t.Call != callSearch || r.result.Selection == nil || r.result.Error != nil {
		return a, nil
	}
	if seenByAll := !t.Event.Private && !t.Event.Direct; seenByAll && r.private() {
		return a, nil
	}
	last := len(a.messages) - 1
	if err := b.replace(ctx, t.pressedRef(), a.messages[last]); err != nil {
		return a, unlessFutile(err)
	}
	a.messages, a.inPlace = a.messages[:last], true
	return a, nil
}

// retirePrompts takes the controls from the message that was pressed and from the
// conversation's last prompt, if they are over, and notes the new one.
func (b *bridge) retirePrompts(ctx context.Context, r reply, a answer, posted posting) error {
	key, t := b.askedKey(r.to), r.origin
	var before, now asked
	if err := b.recall(ctx, key, &before); err != nil {
		return err
	}
	if a.inPlace {
		if before.Message != t.Pressed.Message || before.Message == "" {
			return nil
		}
		before.Prompt = a.prompt
		return b.remember(ctx, key, before)
	}
	if a.prompt != "" && posted.Audience == AudienceEveryone {
		now = asked{Prompt: a.prompt, Message: posted.ID, Question: units.Cut(a.question, mostQuestion)}
	}

	current := before
	if t.Call.onPrompt() && t.Pressed != nil {
		if t.Pressed.Picked != "" {
			a.ending = []Block{{Kind: BlockParagraph, Spans: []Span{{Text: "Picked: "}, {Text: t.Pressed.Picked, Bold: true}}}}
		}
		old := asked{Prompt: t.Target, Question: t.Pressed.Question}
		retired, err := b.retire(ctx, r.to, old, t.pressedRef(), a.ending, now)
		if err != nil {
			return err
		}
		if retired && t.Pressed.Message == before.Message {
			current = asked{}
		}
	}
	if current.Prompt != "" && current != now {
		// It is the pressed prompt too if the press did not name its message.
		if current.Prompt != t.Target {
			a.ending = nil
		}
		retired, err := b.retire(ctx, r.to, current, Ref{Place: r.to.Place, ID: current.Message}, a.ending, now)
		if err != nil {
			return err
		}
		if retired {
			current = asked{}
		}
	}
	if now.Prompt != "" {
		current = now
	}
	if current == before {
		return nil
	}
	return b.remember(ctx, key, current)
}

// retire leaves a message alone while its prompt is open and has not been posted again.
func (b *bridge) retire(ctx context.Context, person Event, old asked, ref Ref, ending []Block, now asked) (bool, error) {
	if old.Prompt != now.Prompt {
		result, err := b.prompt(ctx, person, old.Prompt)
		if err != nil || result.Status != core.StatusFailed {
			return false, err
		}
	}
	return true, b.update(ctx, ref, b.layout.message(append([]Block{paragraph(old.Question)}, ending...)...))
}
