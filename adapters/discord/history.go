package discord

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/adapters"
)

const (
	// Discord keeps a nonce for "a few minutes".
	nonceLife    = time.Minute
	clockSlack   = 2 * time.Second
	historyPage  = 100
	historyPages = 5
)

// posted is a message as Discord gives it back. History does not keep its nonce.
type posted struct {
	ID         string      `json:"id"`
	Author     user        `json:"author"`
	Content    string      `json:"content"`
	Embeds     []embed     `json:"embeds"`
	Components []component `json:"components"`
	Reference  reference   `json:"message_reference"`
}

// findEarlier looks for what a try that is too old for its nonce may have posted.
// If history cannot be read it finds nothing: a double is better than a loss.
func (a *Adapter) findEarlier(ctx context.Context, channelID string, wanted creation, post adapters.Post) (posted, error) {
	tried := post.Tried
	if tried.IsZero() || time.Since(tried) < nonceLife {
		return posted{}, nil
	}
	after := snowflakeAt(tried.Add(-clockSlack))
	for range historyPages {
		var page []posted
		err := a.rest.get(ctx, route("channels", channelID, "messages")+"?limit="+strconv.Itoa(historyPage)+"&after="+after, &page)
		if errors.As(err, new(*adapters.RateLimitError)) {
			return posted{}, err
		}
		for _, earlier := range slices.Backward(page) {
			if earlier.is(wanted) || earlier.isCardWith(post.TriedButton) {
				return earlier, nil
			}
		}
		if len(page) < historyPage {
			break
		}
		after = page[0].ID
	}
	return posted{}, nil
}

// is tells a message by its controls, whose ids are its own, or else by its words and what it answers.
// Without the content intent, another bot's messages come back blank, so they cannot match.
func (p posted) is(wanted creation) bool {
	if !p.Author.Bot || wanted.Reference != nil && wanted.Reference.MessageID != p.Reference.MessageID {
		return false
	}
	if ids := controlIDs(wanted.Components); len(ids) > 0 {
		return slices.Equal(ids, controlIDs(p.Components))
	}
	return p.shows(wanted.body)
}

// isCardWith finds a card as it was first posted, whatever has become of its confirmation.
func (p posted) isCardWith(button string) bool {
	return p.Author.Bot && len(p.Embeds) > 0 && slices.Contains(controlIDs(p.Components), button)
}

// shows allows for Discord trimming what it stores.
func (p posted) shows(b body) bool {
	same := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	return same(p.Content, b.Content) && slices.Equal(controlIDs(p.Components), controlIDs(b.Components)) &&
		slices.EqualFunc(p.Embeds, b.Embeds, func(a, b embed) bool { return same(a.Description, b.Description) })
}

func controlIDs(rows []component) []string {
	var ids []string
	for _, row := range rows {
		for _, control := range row.Components {
			ids = append(ids, control.CustomID)
		}
	}
	return ids
}

// snowflakeAt is the lowest id that Discord could have given out at that time.
func snowflakeAt(at time.Time) string {
	const discordEpoch = 1420070400000
	return strconv.FormatInt(max(0, at.UnixMilli()-discordEpoch)<<22, 10)
}
