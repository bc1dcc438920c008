package discord

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/adapters/internal/cache"
)

const (
	// lasting is for what never changes, such as a thread's parent.
	lasting = 24 * time.Hour
	briefly = 5 * time.Minute
)

// guilds knows what events leave out. It learns from the gateway, and asks for the rest.
type guilds struct {
	rest *rest
	// named is [Options.Servers].
	named []string
	// parents maps a thread to its parent, and any other channel to "".
	parents cache.Map[string, string]
	// managed maps a guild to the bot's own role there.
	managed cache.Map[string, string]
	directs cache.Map[string, string]
	joined  cache.Map[struct{}, []guild]
	// members maps a guild and a user to their roles, which are nil for someone who is not in it.
	members cache.Map[[2]string, []string]
}

func (g *guilds) learnGuild(seen *guild, self string) {
	if id := roleOf(self, seen.Roles); id != "" {
		g.managed.Set(seen.ID, id, lasting)
	}
	for _, c := range slices.Concat(seen.Channels, seen.Threads) {
		g.learnChannel(&c)
	}
}

func (g *guilds) learnChannel(c *channel) { g.parents.Set(c.ID, c.parent(), lasting) }

// parentOf returns the parent of the message's thread. If Discord will not say, the
// thread counts as a channel of its own, which no list of allowed channels names.
func (g *guilds) parentOf(ctx context.Context, m *message) string {
	if m.GuildID == "" || m.ChannelType != nil && !isThread(*m.ChannelType) {
		return ""
	}
	if parent, known := g.parents.Get(m.ChannelID); known {
		return parent
	}
	var found channel
	if g.lookUp(ctx, route("channels", m.ChannelID), &found) != nil {
		return ""
	}
	g.parents.Set(m.ChannelID, found.parent(), lasting)
	return found.parent()
}

// managedRole returns the role that Discord made for the bot, or "".
func (g *guilds) managedRole(ctx context.Context, guildID, self string) string {
	id, known := g.managed.Get(guildID)
	var roles []role
	if !known && g.lookUp(ctx, route("guilds", guildID, "roles"), &roles) == nil {
		id = roleOf(self, roles)
		g.managed.Set(guildID, id, briefly)
	}
	return id
}

func roleOf(self string, roles []role) string {
	for _, r := range roles {
		if r.Tags.BotID == self {
			return r.ID
		}
	}
	return ""
}

func (g *guilds) lookUp(ctx context.Context, path string, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	return persist(ctx, func() error { return g.rest.get(ctx, path, answer) })
}

// list returns the first 200 guilds that the bot is in.
func (g *guilds) list(ctx context.Context) ([]guild, error) {
	joined, known := g.joined.Get(struct{}{})
	if known {
		return joined, nil
	}
	if err := g.lookUp(ctx, "users/@me/guilds", &joined); err != nil {
		return nil, err
	}
	g.joined.Set(struct{}{}, joined, briefly)
	return joined, nil
}

// directChannel opens the bot's conversation with a person.
func (g *guilds) directChannel(ctx context.Context, userID string) (string, error) {
	if id, known := g.directs.Get(userID); known {
		return id, nil
	}
	var opened channel
	if err := g.rest.call(ctx, http.MethodPost, "users/@me/channels", map[string]string{"recipient_id": userID}, &opened); err != nil {
		return "", err
	}
	g.directs.Set(userID, opened.ID, lasting)
	return opened.ID, nil
}
