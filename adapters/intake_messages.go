package adapters

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// threadKey is of the note that a person has addressed the bot in a thread.
func (n notes) threadKey(event Event) string {
	return n.key("thread", event.From.User, event.Place)
}

// forBot reports whether a message addresses the bot, or follows one of its sender's that did.
func (in *intake) forBot(ctx context.Context, event Event) (bool, error) {
	if !event.Overheard {
		return true, nil
	}
	var joined bool
	err := in.notes.load(ctx, in.notes.threadKey(event), &joined)
	return joined && strings.TrimSpace(event.Text+event.Forwarded) != "", err
}

// threadNote is zero unless the event addresses the bot in a thread.
func (in *intake) threadNote(event Event) state.Note {
	if event.Kind != EventMessage || event.Overheard || event.Place.Thread == "" {
		return state.Note{}
	}
	return in.notes.seal(in.notes.threadKey(event), true)
}

// planMessage takes the commands that cannot be mistaken for a request, because a
// slash command cannot be run everywhere that a message can be sent.
func (in *intake) planMessage(ctx context.Context, j job, text string) (plan, error) {
	word, rest := firstWord(text)
	api, token := firstWord(rest)
	apis := in.engine.PersonalAPIs()
	namesAPI := slices.ContainsFunc(apis, func(name string) bool { return strings.EqualFold(name, api) })
	personal := namesAPI || rest == "" && len(apis) > 0
	switch {
	case text == "" && j.Event.Forwarded == "" || word == "help" && rest == "":
		return queued(j.calling(callHelp, ""))
	case word == "pending" && rest == "":
		return queued(j.calling(callPending, ""))
	case word == "connect" && personal:
		return in.planConnect(ctx, j, api, token != "")
	case word == "disconnect" && personal && token == "":
		return in.planDisconnect(j, api)
	}
	if language, is := messages.Phrase(text, messages.SayPending, in.layout.assistant().Controls); is {
		// It may also be the answer to a question, which only the engine can tell.
		waiting, err := openPrompt(ctx, in.engine, j.Event.caller(in.name))
		if err != nil || promptKey(waiting) == "" {
			j.Language = cmp.Or(language, waiting.Language)
			return plan{job: j.calling(callPending, "")}, err
		}
	}
	if len(apis) > 0 {
		if api, likely, err := in.looksLikeToken(ctx, j.Event, cmp.Or(text, j.Event.Forwarded)); err != nil {
			return plan{}, err
		} else if likely {
			return in.planConnect(ctx, j, api, true)
		}
	}
	j.Text = text
	return queued(j.calling(callChat, ""))
}

// firstWord returns the first word in lower case, and the rest as it is.
func firstWord(text string) (word, rest string) {
	if at := strings.IndexFunc(text, unicode.IsSpace); at >= 0 {
		text, rest = text[:at], strings.TrimSpace(text[at:])
	}
	return strings.ToLower(text), rest
}
