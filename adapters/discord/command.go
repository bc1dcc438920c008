package discord

import (
	"cmp"
	"context"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/messages"
)

const commandName = "countersign"

// command is a slash command, a subcommand or an argument.
type command struct {
	Type         discordgo.ApplicationCommandOptionType `json:"type,omitempty"`
	Name         string                                 `json:"name"`
	Description  string                                 `json:"description"`
	Required     bool                                   `json:"required,omitempty"`
	Autocomplete bool                                   `json:"autocomplete,omitempty"`
	Options      []command                              `json:"options,omitempty"`
	// Installs and Contexts say where the root can be used. Left out, they follow the application's settings.
	Installs []installation `json:"integration_types,omitempty"`
	Contexts []int          `json:"contexts,omitempty"`
}

func slashCommand() command {
	const inServer, withBot = 0, 1
	root := command{Name: commandName, Description: messages.DiscordCommand.String(), Installs: []installation{toServer}, Contexts: []int{inServer, withBot}}
	for _, c := range adapters.Commands() {
		sub := command{Type: discordgo.ApplicationCommandOptionSubCommand, Name: c.Name, Description: c.Description}
		if c.Argument != "" {
			sub.Options = []command{{
				Type: discordgo.ApplicationCommandOptionString, Name: c.Argument, Description: c.Description,
				Required: c.Required, Autocomplete: c.Suggests,
			}}
		}
		root.Options = append(root.Options, sub)
	}
	return root
}

// registerCommand adds or updates the one command. A bulk overwrite would delete a host's own.
func (a *Adapter) registerCommand(ctx context.Context, self, applicationID string) error {
	if applicationID == "" {
		var app application
		_ = a.guilds.lookUp(ctx, applicationPath, &app) // all but the oldest applications share their bot's id
		applicationID = cmp.Or(app.ID, self)
	}
	return persist(ctx, func() error {
		return a.rest.call(ctx, http.MethodPost, route("applications", applicationID, "commands"), slashCommand(), nil)
	})
}

const applicationPath = "oauth2/applications/@me"

type application struct {
	ID string `json:"id"`
	// Public means that anybody can invite the bot.
	Public bool `json:"bot_public"`
	// Endpoint, if set, gets the interactions in place of the gateway.
	Endpoint string `json:"interactions_endpoint_url"`
	// Installs has a key for each kind of installation that is turned on.
	Installs map[installation]*struct{} `json:"integration_types_config"`
}
