package adapters

import (
	"context"
	"errors"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// uploadNote is the note of a file. No platform can look for one, so the intent is noted first, and a file that may have arrived is never sent again.
type uploadNote struct {
	Begun bool `json:"begun,omitempty"`
	// Audience is who got it.
	Audience Audience `json:"audience,omitempty"`
	// Refusal says why nobody did.
	Refusal messages.Message `json:"refusal,omitzero"`
}

// deliverFile sends a reply's file, if it has one, and returns the result that says what became of it.
func (o *outbox) deliverFile(ctx context.Context, r reply) (core.Result, error) {
	result := r.result
	if result.File == nil {
		return result, nil
	}
	note := uploadNote{Refusal: messages.FileNotHere}
	if uploader, ok := o.platform.(Uploader); ok {
		var err error
		if note, err = o.uploadOnce(ctx, uploader, r); err != nil {
			return result, err
		}
	}
	said := func(words messages.Message) core.Part {
		return core.Part{Kind: core.PartText, Text: r.layout.say(words)}
	}
	switch {
	case !note.Refusal.IsZero():
		result.Parts = []core.Part{said(note.Refusal)}
	case note.Audience == "":
		result.Parts = append(textParts(result), said(messages.FileInDoubt))
	case note.Audience == AudienceDirect && r.to.Place.Channel != "":
		result.Parts = append(textParts(result), said(messages.FileSentDirect))
	}
	return result, nil
}

// uploadOnce goes by the first of the reply's ways that works.
func (o *outbox) uploadOnce(ctx context.Context, uploader Uploader, r reply) (note uploadNote, err error) {
	key := o.notes.key("file", r.key)
	if err := o.notes.load(ctx, key, &note); err != nil || note.Begun {
		return note, err
	}
	note.Begun = true
	if err := o.notes.save(ctx, key, note); err != nil {
		return note, err
	}
	upload := Upload{Place: r.to.Place, User: r.to.From.User, Interaction: r.to.Interaction, File: *r.result.File}
	for _, upload.Audience = range r.audiences() {
		if err = withTimeout(ctx, o.clock, func(ctx context.Context) error { return uploader.Upload(ctx, upload) }); !isPermanent(err) {
			break
		}
	}
	// What has happened is noted even if this attempt has been called off.
	ctx = context.WithoutCancel(ctx)
	if _, limited := errors.AsType[*RateLimitError](err); limited {
		return note, errors.Join(err, o.notes.delete(ctx, key))
	}
	if err == nil {
		note.Audience = upload.Audience
	} else {
		o.log.Warn("could not send a file", "channel", upload.Place.Channel, "error", err)
	}
	if refused, ok := errors.AsType[*PermanentError](err); ok {
		note.Refusal = messages.Sentences(messages.FileRefused, adviceOf(refused))
	}
	return note, o.notes.save(ctx, key, note)
}
