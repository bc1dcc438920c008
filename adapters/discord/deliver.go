package discord

import (
	"cmp"
	"context"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
)

// creation adds what the library's message lacks.
type creation struct {
	body
	Nonce        string     `json:"nonce,omitempty"`
	EnforceNonce bool       `json:"enforce_nonce,omitempty"`
	Reference    *reference `json:"message_reference,omitempty"`
}

type reference struct {
	MessageID string `json:"message_id"`
	// FailIfNotExists stays false, so that deleting a question does not lose its answer.
	FailIfNotExists bool `json:"fail_if_not_exists"`
}

// Post sends a message. A repeat is caught by its nonce or, after a minute, in the channel's history.
func (a *Adapter) Post(ctx context.Context, post adapters.Post) (string, error) {
	channelID := cmp.Or(post.Place.Thread, post.Place.Channel)
	switch post.Audience {
	case adapters.AudiencePrivate:
		return "", a.postPrivate(ctx, post)
	case adapters.AudienceDirect:
		var err error
		if channelID, err = a.guilds.directChannel(ctx, post.User); err != nil {
			return "", err
		}
	}
	wanted := creation{body: render(post.Message), Nonce: post.Key, EnforceNonce: post.Key != ""}
	if in, question := splitMessageID(post.Answers); in == channelID {
		wanted.Reference = &reference{MessageID: question}
	}
	sent, err := a.findEarlier(ctx, channelID, wanted, post)
	if err == nil && sent.ID == "" {
		sent, err = a.create(ctx, channelID, wanted)
	}
	if err != nil {
		return "", err
	}
	id := messageID(channelID, sent.ID)
	if !post.Tried.IsZero() && !sent.shows(wanted.body) {
		// An earlier try posted the card as it stood then.
		err = a.Update(ctx, adapters.Ref{ID: id}, post.Message)
	}
	return id, err
}

func (a *Adapter) create(ctx context.Context, channelID string, wanted creation) (sent posted, err error) {
	err = a.rest.call(ctx, http.MethodPost, route("channels", channelID, "messages"), wanted, &sent)
	if wanted.Reference != nil && hasCode(err, codeNoReplyWithoutHistory) {
		wanted.Reference = nil
		return a.create(ctx, channelID, wanted)
	}
	return sent, err
}

// Update edits by channel and message id, which works after an interaction's token has expired.
func (a *Adapter) Update(ctx context.Context, ref adapters.Ref, message adapters.Message) error {
	if ref.Interaction != "" {
		t, err := readTicket(ref.Interaction)
		if err != nil {
			return err
		}
		return gone(a.answer(ctx, t, http.MethodPatch, t.original(), render(message)))
	}
	return gone(a.rest.call(ctx, http.MethodPatch, messagePath(ref), render(message), nil))
}

// gone also covers an archived thread: nothing there can be edited, but a new post reopens it.
func gone(err error) error {
	if hasCode(err, discordgo.ErrCodeUnknownMessage, discordgo.ErrCodePerformedOperationOnArchivedThread) {
		return adapters.ErrMessageGone
	}
	return err
}

// Delete removes a message. One that is already gone is no error.
func (a *Adapter) Delete(ctx context.Context, ref adapters.Ref) error {
	err := a.rest.call(ctx, http.MethodDelete, messagePath(ref), nil, nil)
	if hasCode(err, discordgo.ErrCodeUnknownMessage) {
		return nil
	}
	return err
}

// Typing shows that the bot is at work, for ten seconds.
func (a *Adapter) Typing(ctx context.Context, place adapters.Place) error {
	return a.rest.call(ctx, http.MethodPost, route("channels", cmp.Or(place.Thread, place.Channel), "typing"), nil, nil)
}

func messagePath(ref adapters.Ref) string {
	channelID, id := splitMessageID(ref.ID)
	return route("channels", channelID, "messages", id)
}
