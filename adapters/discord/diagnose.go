package discord

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
)

// permissions are all that the bot needs, by the names that Discord's settings give them.
var permissions = []struct {
	bit  int64
	name string
}{
	{discordgo.PermissionViewChannel, "View Channel"},
	{discordgo.PermissionSendMessages, "Send Messages"},
	{discordgo.PermissionSendMessagesInThreads, "Send Messages in Threads"},
	{discordgo.PermissionEmbedLinks, "Embed Links"},
	{discordgo.PermissionReadMessageHistory, "Read Message History"},
}

const (
	mendReach   = "Check the network, and DISCORD_API_URL if it is set."
	mendServers = "list the ids of the team's servers in DISCORD_SERVERS."
	// channelMedia holds only threads, like a forum. The library has no name for it.
	channelMedia discordgo.ChannelType = 16
)

func inviteURL(applicationID string) string {
	// Without it, a file goes to its person in private.
	bits := int64(discordgo.PermissionAttachFiles)
	for _, p := range permissions {
		bits |= p.bit
	}
	return fmt.Sprintf("https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d", applicationID, bits)
}

// Diagnose checks the token, the application's settings, the bot's servers, and the
// given channels and roles. One finding's subject holds the invite link.
func (a *Adapter) Diagnose(ctx context.Context, checkup adapters.Checkup) []adapters.Finding {
	var self user
	switch err := a.rest.get(ctx, "users/@me", &self); {
	case tokenRefused(err):
		return []adapters.Finding{{Subject: "bot token", Problem: "Discord refused it.", Advice: mendToken}}
	case err != nil:
		return []adapters.Finding{unchecked("bot token", err, false)}
	}
	app := application{ID: self.ID}
	err := a.guilds.lookUp(ctx, applicationPath, &app)
	d := diagnosis{Adapter: a, self: self.ID, invite: inviteURL(app.ID), state: discordgo.NewState()}
	findings := []adapters.Finding{{Subject: "bot token, of " + self.name()}, checkApplication(app, len(a.guilds.named) > 0, err), {Subject: "invite link: " + d.invite}}

	servers, known := d.checkServers(ctx)
	findings = append(findings, servers...)
	for _, id := range checkup.Channels {
		findings = append(findings, d.checkChannel(ctx, id))
	}
	for _, id := range checkup.Groups {
		findings = append(findings, d.checkRole(id, known))
	}
	return findings
}

func unchecked(subject string, err error, warning bool) adapters.Finding {
	return adapters.Finding{Subject: subject, Problem: "It could not be checked: " + err.Error() + ".", Advice: mendReach, Warning: warning}
}

func checkApplication(app application, serversNamed bool, err error) adapters.Finding {
	finding := adapters.Finding{Subject: "application"}
	switch {
	case err != nil:
		return unchecked(finding.Subject, err, true)
	case app.Endpoint != "":
		finding.Problem = "Buttons and commands go to an Interactions Endpoint URL, so they never reach the bot."
		finding.Advice = "Clear that field under General Information in the Developer Portal."
	case app.Public && !serversNamed:
		finding.Problem, finding.Warning = "Anybody can add the bot to a server of their own, and ask it from there.", true
		finding.Advice = "Turn Public Bot off on the Bot page of the Developer Portal, or " + mendServers
	case app.Installs[toUser] != nil:
		finding.Problem, finding.Warning = "Anybody can add the app to their own account. The bot refuses them, and has no use for that.", true
		finding.Advice = "Turn User Install off on the Installation page of the Developer Portal."
	}
	return finding
}

// checkTeam finds a named server that the bot is not in, and several servers of which none is named.
func (d *diagnosis) checkTeam(joined []guild) (findings []adapters.Finding) {
	for _, id := range d.guilds.named {
		if !slices.ContainsFunc(joined, func(g guild) bool { return g.ID == id }) {
			findings = append(findings, adapters.Finding{Subject: "server " + id, Problem: "The bot is not in it.", Advice: "Check DISCORD_SERVERS, or invite the bot: " + d.invite})
		}
	}
	if len(joined) > 1 && len(d.guilds.named) == 0 {
		findings = append(findings, adapters.Finding{
			Subject: "servers", Warning: true,
			Problem: fmt.Sprintf("The bot is in %d, and everyone in any of them counts as one of the team.", len(joined)), Advice: "To narrow that, " + mendServers,
		})
	}
	return findings
}

// diagnosis gathers the bot's servers into the library's state, which works permissions out.
type diagnosis struct {
	*Adapter
	self, invite string
	state        *discordgo.State
}

// checkServers also reports whether every server's roles are now known.
func (d *diagnosis) checkServers(ctx context.Context) (findings []adapters.Finding, known bool) {
	joined, err := d.guilds.list(ctx)
	if err != nil {
		return []adapters.Finding{unchecked("servers", err, true)}, false
	}
	if len(joined) == 0 {
		return []adapters.Finding{{Subject: "servers", Problem: "The bot is in none.", Advice: "Invite it: " + d.invite}}, true
	}
	findings, known = d.checkTeam(joined), true
	for _, g := range joined {
		if d.guilds.foreign(g.ID) {
			continue
		}
		finding := adapters.Finding{Subject: "server " + g.Name}
		if err := d.load(ctx, g.ID); err != nil {
			finding, known = unchecked(finding.Subject, err, true), false
		} else if lacking := d.lacking(&discordgo.Channel{ID: "anywhere in " + g.ID, GuildID: g.ID}); lacking != "" {
			finding.Problem, finding.Warning = "Unless a channel grants it, the bot lacks "+lacking+".", true
			finding.Advice = "Give that to the bot's role, or invite it again: " + d.invite
		}
		findings = append(findings, finding)
	}
	return findings, known
}

func (d *diagnosis) load(ctx context.Context, guildID string) error {
	server, err := d.guilds.withMember(ctx, guildID, d.self)
	if err != nil {
		return err
	}
	return d.state.GuildAdd(server)
}

// lacking names the permissions that the bot needs and does not have. Its server must be loaded.
func (d *diagnosis) lacking(in *discordgo.Channel) string {
	_ = d.state.ChannelAdd(in) // the next call fails too
	granted, err := d.state.UserChannelPermissions(d.self, in.ID)
	if err != nil || granted&discordgo.PermissionAdministrator != 0 {
		return ""
	}
	var names []string
	for _, p := range permissions {
		if granted&p.bit == 0 {
			names = append(names, p.name)
		}
	}
	return strings.Join(names, ", ")
}

func (d *diagnosis) checkChannel(ctx context.Context, id string) adapters.Finding {
	finding := adapters.Finding{Subject: "channel " + id}
	var in discordgo.Channel
	err := d.guilds.lookUp(ctx, route("channels", id), &in)
	if err == nil && in.IsThread() {
		err = d.guilds.lookUp(ctx, route("channels", in.ParentID), &in) // a thread has its parent's permissions
	} else if in.Type == discordgo.ChannelTypeGuildCategory || in.Type == discordgo.ChannelTypeGuildForum || in.Type == channelMedia {
		finding.Problem, finding.Advice = "It is a category, a forum or a media channel, which takes no messages.", "Name a text channel."
		return finding
	}
	switch _, unloaded := d.state.Guild(in.GuildID); {
	case hasCode(err, discordgo.ErrCodeMissingAccess):
		finding.Problem, finding.Advice = "The bot cannot see it.", "Add the bot's role under Edit Channel, Permissions."
	case hasCode(err, discordgo.ErrCodeUnknownChannel, discordgo.ErrCodeInvalidFormBody):
		finding.Problem, finding.Advice = "Discord has no such channel.", "Turn Developer Mode on, right-click the channel and choose Copy Channel ID."
	case err != nil:
		return unchecked(finding.Subject, err, true)
	case unloaded != nil:
		return unchecked(finding.Subject, errors.New("its server's roles are not known"), true)
	case d.lacking(&in) != "":
		finding.Problem, finding.Advice = "The bot lacks "+d.lacking(&in)+".", "Give that to the bot's role under Edit Channel, Permissions."
	}
	return finding
}

func (d *diagnosis) checkRole(id string, allKnown bool) adapters.Finding {
	finding := adapters.Finding{Subject: "role " + id}
	holds := func(g *discordgo.Guild) bool { _, err := d.state.Role(g.ID, id); return err == nil }
	switch {
	case slices.ContainsFunc(d.state.Guilds, holds):
	case !allKnown:
		return unchecked(finding.Subject, errors.New("not every server's roles are known"), true)
	default:
		finding.Problem = "None of the bot's servers has this role."
		finding.Advice = "Turn Developer Mode on, right-click the role in Server Settings and choose Copy Role ID."
	}
	return finding
}
