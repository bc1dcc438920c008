package adapters

import (
	"context"
	"slices"
	"strings"
	"unicode"
)

// joinThread notes who has addressed the bot in a thread, and reports whether the message is for the bot.
func (in *intake) joinThread(ctx context.Context, event Event) (joined bool, err error) {
	key := in.notes.key("thread", event.From.User, event.Place)
	switch {
	case event.Overheard:
		err = in.notes.load(ctx, key, &joined)
		return joined && strings.TrimSpace(event.Text) != "", err
	case event.Place.Thread != "":
		err = in.notes.save(ctx, key, true)
	}
	return true, err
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
	case text == "" || word == "help" && rest == "":
		return queued(j.calling(callHelp, ""))
	case word == "pending" && rest == "":
		return queued(j.calling(callPending, ""))
	case word == "connect" && personal:
		return in.planConnect(ctx, j, api, token != "")
	case word == "disconnect" && personal && token == "":
		return in.planDisconnect(j, api)
	}
	if len(apis) > 0 {
		if api, likely, err := in.looksLikeToken(ctx, j.Event, text); err != nil {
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
