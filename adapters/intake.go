package adapters

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core"
)

// Input past these sizes, in bytes, is refused before it is stored.
const (
	maxTextBytes   = 64 << 10
	maxValuesBytes = 256 << 10
)

const noLongerWorks = "That no longer works. Please ask again."

// plan is what to do about an event.
type plan struct {
	ack Ack
	job job
	// now does the job right after the acknowledgement, instead of queueing it.
	now bool
	// ignore stores nothing.
	ignore bool
}

func queued(j job) (plan, error) { return plan{job: j}, nil }

func immediate(j job) (plan, error) { return plan{job: j, now: true}, nil }

// refusal passes on what a read-only call of the engine had to say against j.
func refusal(j job, result core.Result, err error) (plan, error) {
	if err != nil {
		return plan{}, err
	}
	if result.Error == nil {
		return immediate(j.saying(noLongerWorks))
	}
	return immediate(j.saying(result.Error.Message))
}

// plan calls no model or API. Only a role check can reach the platform, through its directory.
func (b *bridge) plan(ctx context.Context, event Event) (plan, error) {
	j := newJob(event)
	if event.Kind == EventMessage {
		if joined, err := b.joinThread(ctx, event); err != nil || !joined {
			return plan{ignore: true}, err
		}
	}
	if event.Unreadable {
		return queued(j.saying("I could not read that message. Mention me by name, or reply with the mention on."))
	}
	if oversized(event) {
		return queued(j.saying("That is too long for me to take. Please send something shorter."))
	}
	switch event.Kind {
	case EventMessage:
		return b.planMessage(ctx, j, strings.TrimSpace(event.Text))
	case EventCommand:
		return b.planCommand(ctx, j, strings.TrimSpace(event.Text))
	case EventSuggest:
		return b.planSuggestions(ctx, event)
	case EventPress:
		return b.planPress(ctx, event)
	case EventSubmit:
		return b.planSubmit(ctx, event)
	case EventHome:
		return queued(j.calling(callHome, ""))
	}
	return plan{ignore: true}, nil
}

func oversized(event Event) bool {
	size := 0
	for id, value := range event.Values {
		size += len(id) + len(value)
	}
	return len(event.Text) > maxTextBytes || size > maxValuesBytes
}

// joinThread notes who has addressed the bot in a thread, and reports whether the message is for the bot.
func (b *bridge) joinThread(ctx context.Context, event Event) (joined bool, err error) {
	key := b.noteKey("thread", event.From.User, event.Place)
	switch {
	case event.Overheard:
		err = b.recall(ctx, key, &joined)
		return joined && strings.TrimSpace(event.Text) != "", err
	case event.Place.Thread != "":
		err = b.remember(ctx, key, true)
	}
	return true, err
}

// planMessage takes the commands that cannot be mistaken for a request, because a
// slash command cannot be run everywhere that a message can be sent.
func (b *bridge) planMessage(ctx context.Context, j job, text string) (plan, error) {
	word, rest := firstWord(text)
	api, token := firstWord(rest)
	apis := b.engine.PersonalAPIs()
	namesAPI := slices.ContainsFunc(apis, func(name string) bool { return strings.EqualFold(name, api) })
	personal := namesAPI || rest == "" && len(apis) > 0
	switch {
	case text == "" || word == "help" && rest == "":
		return queued(j.calling(callHelp, ""))
	case word == "pending" && rest == "":
		return queued(j.calling(callPending, ""))
	case word == "connect" && personal:
		return b.planConnect(ctx, j, api, token != "")
	case word == "disconnect" && personal && token == "":
		return b.planDisconnect(j, api)
	}
	if len(apis) > 0 {
		if api, likely, err := b.looksLikeToken(ctx, j.Event, text); err != nil {
			return plan{}, err
		} else if likely {
			return b.planConnect(ctx, j, api, true)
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

func (b *bridge) caller(event Event) core.Caller {
	return core.Caller{
		Platform: b.traits.Name,
		User:     event.From.User, Name: event.From.Name, Groups: event.From.Groups, External: event.From.External,
		Workspace: event.Place.Workspace, Channel: event.Place.Channel, Thread: event.Place.Thread,
	}
}

// withoutChannel leaves it to the engine to find the conversation in which a prompt was asked.
func withoutChannel(caller core.Caller) core.Caller {
	caller.Channel, caller.Thread = "", ""
	return caller
}
