package adapters

import (
	"cmp"
	"context"
	"errors"
	"net/http/httptrace"
	"slices"
	"sync/atomic"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// publicAudiences lists the ways to give an answer that all may see, best first.
var publicAudiences = []Audience{AudienceEveryone, AudiencePrivate, AudienceDirect}

// privateAudiences lists the ways to reach only the event's sender, best first.
func privateAudiences(event Event) []Audience {
	switch {
	case event.Place.Channel == "":
		return []Audience{AudienceDirect}
	case !event.Direct:
		return []Audience{AudiencePrivate, AudienceDirect}
	case event.Kind != EventMessage && event.Interaction != "":
		return []Audience{AudiencePrivate, AudienceEveryone}
	}
	return []Audience{AudienceEveryone}
}

// outgoing is one answer to one person.
type outgoing struct {
	key       string
	to        Event
	audiences []Audience
	messages  []Message
	// layout is that of the messages, for saying that they could not be sent.
	layout layout
	// atMostOnce means that the person can get it again by pressing again.
	atMostOnce bool
	// attempt is zero for an answer that is no delivery's.
	attempt state.Attempt
}

// send posts the messages of an answer, and returns the note of the last.
func (o *outbox) send(ctx context.Context, out outgoing) (last postNote, err error) {
	placeholder := out.to.Interaction != ""
	for part := range out.messages {
		if last, err = o.sendPart(ctx, &out, part); err != nil {
			return last, o.reportUnreachable(ctx, out, err)
		}
		placeholder = placeholder && last.Audience != AudiencePrivate
	}
	if dismisser, ok := o.platform.(Dismisser); ok && placeholder {
		err = withTimeout(ctx, o.clock, func(ctx context.Context) error { return dismisser.Dismiss(ctx, out.to.Interaction) })
	}
	return last, ifRetryable(err)
}

// sendPrivate answers a job so that only its sender sees.
func (o *outbox) sendPrivate(ctx context.Context, j job, answer ...Message) error {
	_, err := o.send(ctx, outgoing{
		key: digest(j.Call, j.Event.ID), to: j.Event, audiences: privateAudiences(j.Event), messages: answer, layout: o.layout.to(j),
		atMostOnce: j.Event.Kind == EventPress,
	})
	return err
}

// sendPart posts one message by the first of the ways that works, and drops those that do not.
func (o *outbox) sendPart(ctx context.Context, out *outgoing, part int) (note postNote, err error) {
	key, to := o.notes.key("reply", out.key, part), out.to
	if err := o.notes.load(ctx, key, &note); err != nil {
		return note, err
	}
	if part == 0 {
		note.expect(opening{out.audiences[0], firstButton(out.messages[0])}, out.attempt)
	}
	// An earlier try has already found that the ways before its own do not work.
	out.audiences = out.audiences[max(0, slices.Index(out.audiences, note.Audience)):]
	for ; ; out.audiences = out.audiences[1:] {
		post := Post{Place: to.Place, Audience: out.audiences[0], User: to.From.User, Message: out.messages[part], Part: part}
		if post.Audience == AudiencePrivate {
			post.Interaction = to.Interaction
		} else if post.Audience == AudienceEveryone && to.Kind == EventMessage && part == 0 {
			post.Answers = to.Message
		}
		watched, unanswered := watchRequests(ctx)
		err = o.postOnce(watched, key, &note, post)
		// No platform can look for a private message, and one that was sent in full has most likely arrived.
		if err != nil && out.atMostOnce && post.Audience == AudiencePrivate && unanswered() {
			note.Done = true
			return note, o.notes.save(ctx, key, &note)
		}
		if !isPermanent(err) || len(out.audiences) == 1 {
			return note, err
		}
	}
}

// watchRequests tells whether an HTTP request made under the context was sent and got no answer.
func watchRequests(ctx context.Context) (watched context.Context, unanswered func() bool) {
	var open atomic.Int32
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteRequest: func(info httptrace.WroteRequestInfo) {
			if info.Err == nil {
				open.Add(1)
			}
		},
		GotFirstResponseByte: func() { open.Add(-1) },
	}), func() bool { return open.Load() > 0 }
}

// reportUnreachable answers, for all to see, a message whose private answer has no way
// to its sender. It returns the cause unless the report should be tried again.
func (o *outbox) reportUnreachable(ctx context.Context, out outgoing, cause error) error {
	permanent, ok := errors.AsType[*PermanentError](cause)
	if !ok || out.to.Kind != EventMessage || out.to.Overheard || out.audiences[0] != AudienceDirect {
		return cause
	}
	words := messages.Sentences(messages.ChatNoDirectMessage, adviceOf(permanent))
	if o.command != "" {
		words = messages.Sentences(words, messages.ChatAskByCommand(o.command))
	}
	_, err := o.sendPart(ctx, &outgoing{
		key: digest("unreached", out.key), to: out.to, audiences: []Audience{AudienceEveryone}, messages: []Message{out.layout.message(out.layout.sentence(words))},
	}, 0)
	return cmp.Or(ifRetryable(err), cause)
}
