package slack

import (
	"cmp"
	"context"
	"errors"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/messages"
)

var errNoPlace = &adapters.PermanentError{
	Err: messages.Advised{Err: errors.New("no place for a private message"), Advice: messages.SlackNoPlace}, Advice: messages.SlackNoPlace.String(),
}

// Post sends a message. A private one is ephemeral, and has no id.
func (a *Adapter) Post(ctx context.Context, post adapters.Post) (string, error) {
	switch post.Audience {
	case adapters.AudiencePrivate:
		return "", a.postPrivate(ctx, post)
	case adapters.AudienceDirect:
		// Slack also takes a user's id for a channel, though not to search history.
		dm, _ := a.openDM(ctx, post.User)
		post.Place = adapters.Place{Channel: cmp.Or(dm, post.User)}
	}
	if !post.Tried.IsZero() {
		if id, err := a.findPosted(ctx, post); id != "" || err != nil {
			return id, err
		}
	}
	channel, ts, err := a.api.PostMessageContext(ctx, post.Place.Channel, content(post.Message), inThread(post.Place.Thread), tag(post.Key))
	if err := a.outcome("chat.postMessage", err); err != nil {
		return "", err
	}
	if ts == "" {
		return "", errors.New("chat.postMessage: the answer names no message")
	}
	return messageID(cmp.Or(channel, post.Place.Channel), ts), nil
}

// postPrivate keeps the response_url, which allows five uses, for channels that the bot is not in.
func (a *Adapter) postPrivate(ctx context.Context, post adapters.Post) error {
	from := readOrigin(post.Interaction)
	// An ephemeral message is soon lost, so news and the answer to a direct message go as ordinary ones.
	if post.Interaction == "" || from.Direct || post.Place.Channel == "" {
		return errNoPlace
	}
	if from.Thread != post.Place.Thread {
		from.Thread = ""
	}
	_, err := a.api.PostEphemeralContext(ctx, post.Place.Channel, post.User, content(post.Message), inThread(from.Thread))
	if err = a.outcome("chat.postEphemeral", err); permanent(err) && from.ResponseURL != "" {
		return a.respond(ctx, from, post.Message, false)
	}
	return err
}

// Update edits a message by its id or, if it is ephemeral, through the click on it.
func (a *Adapter) Update(ctx context.Context, ref adapters.Ref, message adapters.Message) error {
	if ref.Interaction != "" {
		return a.respond(ctx, readOrigin(ref.Interaction), message, true)
	}
	channel, ts := locate(ref)
	_, _, _, err := a.api.UpdateMessageContext(ctx, channel, ts, content(message))
	switch code(err) {
	case "message_not_found", "cant_update_message", "edit_window_closed":
		return adapters.ErrMessageGone
	}
	return a.outcome("chat.update", err)
}

// Delete removes a message. One that is already gone is no error.
func (a *Adapter) Delete(ctx context.Context, ref adapters.Ref) error {
	channel, ts := locate(ref)
	_, _, err := a.api.DeleteMessageContext(ctx, channel, ts)
	if code(err) == "message_not_found" {
		return nil
	}
	return a.outcome("chat.delete", err)
}

// ShowHome publishes a person's Home tab.
func (a *Adapter) ShowHome(ctx context.Context, _, user string, messages []adapters.Message) error {
	_, err := a.api.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: user, View: renderHome(messages)})
	return a.outcome("views.publish", err)
}

// respond goes as a webhook, because the library's own way leaves out replace_original:false and the unfurl settings.
func (a *Adapter) respond(ctx context.Context, to origin, message adapters.Message, replace bool) error {
	if to.ResponseURL == "" {
		return errNoPlace
	}
	return classify("response_url", slack.PostWebhookCustomHTTPContext(ctx, to.ResponseURL, a.http, &slack.WebhookMessage{
		Text: notification(message), Blocks: &slack.Blocks{BlockSet: renderMessage(message)}, Parse: "none",
		ResponseType: slack.ResponseTypeEphemeral, ReplaceOriginal: replace, ThreadTimestamp: to.Thread,
		UnfurlLinks: new(false), UnfurlMedia: new(false),
	}))
}

// content goes with every edit too, because chat.update forgets how a message was parsed.
func content(message adapters.Message) slack.MsgOption {
	return slack.MsgOptionCompose(
		slack.MsgOptionText(notification(message), false),
		slack.MsgOptionBlocks(renderMessage(message)...),
		slack.MsgOptionDisableMarkdown(),
		slack.MsgOptionParse(false),
		slack.MsgOptionDisableLinkUnfurl(),
		slack.MsgOptionDisableMediaUnfurl(),
	)
}

func inThread(thread string) slack.MsgOption {
	if thread == "" {
		return slack.MsgOptionCompose()
	}
	return slack.MsgOptionTS(thread)
}
