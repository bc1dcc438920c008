package app

import (
	"errors"
	"net/http"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/discord"
	"github.com/countersign-bot/countersign/adapters/slack"
)

// Platforms are the chat platforms whose tokens are set.
type Platforms struct {
	All []adapters.Platform
	// SlackHTTP takes Slack's signed requests. It is nil without a signing secret.
	SlackHTTP http.Handler
	// NeedsHTTP means that Slack has no other way in.
	NeedsHTTP bool
}

// PlatformsFromEnv makes each platform's adapter, without connecting. Those that
// are set up rightly come beside the error for those that are not.
func PlatformsFromEnv() (Platforms, error) {
	var p Platforms
	err := errors.Join(p.addSlack(), p.addDiscord())
	return p, err
}

func (p *Platforms) addSlack() error {
	options := slack.Options{
		BotToken: Getenv("SLACK_BOT_TOKEN"), AppToken: Getenv("SLACK_APP_TOKEN"),
		SigningSecret: Getenv("SLACK_SIGNING_SECRET"), APIURL: Getenv("SLACK_API_URL"),
	}
	switch wayIn := options.AppToken != "" || options.SigningSecret != ""; {
	case options.BotToken == "" && !wayIn:
		return nil
	case options.BotToken == "":
		return errors.New("SLACK_BOT_TOKEN is not set, and SLACK_APP_TOKEN or SLACK_SIGNING_SECRET is of no use without it")
	case !wayIn:
		return errors.New("SLACK_BOT_TOKEN also needs SLACK_APP_TOKEN (for Socket Mode) or SLACK_SIGNING_SECRET (for HTTP)")
	}
	adapter, err := slack.New(options)
	if err != nil {
		return err
	}
	p.All = append(p.All, adapter)
	if options.SigningSecret != "" {
		p.SlackHTTP, p.NeedsHTTP = adapter, options.AppToken == ""
	}
	return nil
}

func (p *Platforms) addDiscord() error {
	token := Getenv("DISCORD_TOKEN")
	if token == "" {
		return nil
	}
	adapter, err := discord.New(discord.Options{Token: token, APIURL: Getenv("DISCORD_API_URL"), Servers: Getenv("DISCORD_SERVERS")})
	if err != nil {
		return err
	}
	p.All = append(p.All, adapter)
	return nil
}

// Names lists the platforms.
func (p *Platforms) Names() []string {
	names := make([]string, len(p.All))
	for i, platform := range p.All {
		names[i] = platform.Traits().Name
	}
	return names
}
