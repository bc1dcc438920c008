package slack

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
)

// Slack has no idempotency key. Each post carries a tag instead, and a retry looks for it first.

const (
	tagType = "countersign_post"
	// searchMargin allows for clocks that differ.
	searchMargin = 5 * time.Minute
	searchPages  = 5
	// searchPatience is how long a post waits for a failing search. After that, twice is better than never.
	searchPatience = 20 * time.Second
)

func tag(key string) slack.MsgOption {
	return slack.MsgOptionMetadata(slack.SlackMetadata{EventType: tagType, EventPayload: map[string]any{"key": key}})
}

// findPosted returns the id of what an earlier try posted, or nothing if the post should go ahead.
func (a *Adapter) findPosted(ctx context.Context, post adapters.Post) (string, error) {
	id, err := a.search(ctx, post)
	if _, limited := errors.AsType[*adapters.RateLimitError](err); limited {
		return "", err
	}
	if permanent(err) || time.Since(post.Tried) > searchPatience {
		return id, nil
	}
	return id, err
}

func (a *Adapter) search(ctx context.Context, post adapters.Post) (string, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return "", err
	}
	oldest, cursor := strconv.FormatInt(post.Tried.Add(-searchMargin).Unix(), 10), ""
	for range searchPages {
		var messages []slack.Message
		if messages, cursor, err = a.history(ctx, post.Place, oldest, cursor); err != nil {
			return "", err
		}
		for _, m := range messages {
			// Any app can read a tag, and copy it.
			if m.Metadata.EventType == tagType && m.Metadata.EventPayload["key"] == post.Key && m.User == self.user {
				return messageID(post.Place.Channel, m.Timestamp), nil
			}
		}
		if cursor == "" {
			break
		}
	}
	return "", nil
}

func (a *Adapter) history(ctx context.Context, place adapters.Place, oldest, cursor string) (messages []slack.Message, next string, err error) {
	const pageSize = 200
	if place.Thread != "" {
		messages, _, next, err = a.api.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
			ChannelID: place.Channel, Timestamp: place.Thread, Oldest: oldest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
		})
		return messages, next, a.outcome("conversations.replies", err)
	}
	page, err := a.api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{
		ChannelID: place.Channel, Oldest: oldest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
	})
	if err := a.outcome("conversations.history", err); err != nil {
		return nil, "", err
	}
	return page.Messages, page.ResponseMetaData.NextCursor, nil
}
