package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	discordstandin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
	slackstandin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

const onBothPlatforms = `version: 1
roles:
  finance: [slack:group:S0FINANCE, discord:role:41]
apis:
  api: {base_url: "${{ env.API_URL }}"}
tools:
  on_slack:
    description: Approved on Slack.
    request: {api: api, method: POST, path: /a}
    approval: {rules: [{approvers: [finance], channel: slack:channel:C0CARDS}]}
  on_discord:
    description: Approved on Discord.
    request: {api: api, method: POST, path: /b}
    approval: {rules: [{approvers: [finance], channel: discord:channel:31}]}
`

func TestDoctorAsksSlackAndDiscordAboutWhatTheConfigurationNames(t *testing.T) {
	t.Parallel()
	slack, discord := slackstandin.Start(slackstandin.Options{}), discordstandin.New(discordstandin.Options{})
	t.Cleanup(slack.Close)
	t.Cleanup(discord.Close)
	api, _ := counting(t)
	p := newPlace(t, slices.Concat(slack.Env(), discord.Env(), []string{"API_URL=" + api, "DATABASE_URL=" + pgtest.URL(t)})...)
	p.write("bot.yaml", onBothPlatforms)

	slack.SetChannel(slackstandin.Channel{ID: "C0CARDS", WithoutBot: true})
	out, _ := p.bot(1, "doctor")
	contains(t, out, "ok       slack: bot token", "PROBLEM  slack: channel C0CARDS", "/invite", "PROBLEM  slack: user group S0FINANCE",
		"ok       discord: bot token", "PROBLEM  discord: channel 31", "PROBLEM  discord: role 41", "4 problems to mend.")

	slack.SetChannel(slackstandin.Channel{ID: "C0CARDS"})
	slack.SetGroup("S0FINANCE", "U01")
	discord.AddChannel("31", "cards")
	discord.AddRole("41", "finance")
	out, _ = p.bot(0, "doctor")
	contains(t, out, "ok       slack: channel C0CARDS", "ok       slack: user group S0FINANCE", "ok       slack: scopes",
		"ok       discord: channel 31", "ok       discord: role 41", "discord: invite link: https://", "No problem found.")

	slack.Revoke(slackstandin.BotToken)
	discord.Revoke()
	out, _ = p.bot(1, "doctor")
	contains(t, out, "PROBLEM  slack: bot token", "SLACK_BOT_TOKEN", "PROBLEM  discord: bot token", "DISCORD_TOKEN")
}

func TestDoctorTriesTheDataFolder(t *testing.T) {
	t.Parallel()
	pgtest.URL(t) // Skips where no Postgres is installed.
	api, _ := counting(t)
	p := newPlace(t, "SHOP_URL="+api, "SHOP_TOKEN="+shopToken, "BOT_HTTP_TOKEN="+hostToken, "BOT_DATA_DIR=bot.yaml/data", "CODER_TOKEN=coder-token-0123456789")
	p.write("bot.yaml", sampleShop(t)+"\nagents:\n  coder: {token_env: CODER_TOKEN, approvers: [finance], channel: http:channel:desk}\n")
	out, _ := p.bot(1, "doctor")
	contains(t, out, "PROBLEM  its data folder", "Set BOT_DATA_DIR", "1 problem to mend.")
	if strings.Contains(out, "its tokens are not set") {
		t.Errorf("the HTTP API is on, and was missed:\n%s", out)
	}
}
