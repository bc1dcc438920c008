package messages

// What only Slack shows.
var (
	SlackChoose        = fixed("slack.choose", "Choose")
	SlackFormNotOpened = fixed("slack.form_not_opened", "Slack did not open the form. Please try again.")
)

// What to do when Slack refuses a call.
var (
	SlackInvite       = fixed("slack.invite", "Invite the bot to the channel with /invite.")
	SlackCheckChannel = fixed("slack.check_channel", "Check the channel's id.")
	SlackUnarchive    = fixed("slack.unarchive", "Unarchive the channel, or use another.")
	SlackAllowPosting = fixed("slack.allow_posting", "Let the bot post, under the channel's posting permissions.")
	SlackMessagesTab  = fixed("slack.messages_tab", "Turn the Messages tab on, on the app's App Home page.")
	SlackCheckGroup   = fixed("slack.check_group", "Check the user group's id, which starts with S.")
	SlackPaidPlan     = fixed("slack.paid_plan", "User groups need a paid plan. List the role's members as slack:user:ID instead.")
	SlackNoPlace      = fixed("slack.no_place", "There is nowhere to show a private message.")
	SlackRefused      = fixed("slack.refused", "Slack refused it. The bot's log has the reason.")
	SlackAddScope     = with1[string]("slack.add_scope",
		"Add the bot scope {scope} on the app's OAuth & Permissions page, and reinstall the app.")
	SlackAddMissingScope = fixed("slack.add_missing_scope",
		"Add the bot scope that is missing on the app's OAuth & Permissions page, and reinstall the app.")
)

// DiscordCommand describes the slash command, in at most 100 characters.
var DiscordCommand = fixed("discord.command", "Use your team's APIs, with approvals")

// What to do when Discord refuses a call.
var (
	DiscordCheckChannel   = fixed("discord.check_channel", "Check the channel's id: Discord does not know it.")
	DiscordAllowViewing   = fixed("discord.allow_viewing", "Give the bot View Channel there.")
	DiscordAllowPosting   = fixed("discord.allow_posting", "Give the bot Send Messages, Send Messages in Threads and Embed Links there.")
	DiscordAllowDirect    = fixed("discord.allow_direct", "Allow direct messages from members of the server, in its privacy settings.")
	DiscordNoSharedServer = fixed("discord.no_shared_server", "Join a server that the bot is in: Discord lets it write to nobody else.")
	DiscordBlockedLink    = fixed("discord.blocked_link", "Discord's filter for harmful links blocked the message: take the link out of the request.")
	DiscordUnlockThread   = fixed("discord.unlock_thread", "Unlock the thread.")
	DiscordAutoMod        = fixed("discord.automod", "AutoMod blocked the message: exempt the bot's role from that rule.")
)

// Advised is a platform's error with its advice as a key, so that the hub can say it in the reader's language.
type Advised struct {
	Err    error
	Advice Message
}

func (a Advised) Error() string { return a.Err.Error() }

// Unwrap returns the cause.
func (a Advised) Unwrap() error { return a.Err }
