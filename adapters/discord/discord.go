// Package discord joins Discord to an [adapters.Hub], by gateway and REST, with no
// privileged intent. It can also share a session that a host has opened.
//
// Otherwise one replica at a time holds the gateway, and any can post. No text that it posts
// can ping anyone, and it leaves a host's commands and controls alone.
package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/cache"
)

// Options configure an [Adapter]. Give Token or Session.
type Options struct {
	// Token is the bot's token, with or without "Bot " before it.
	Token string
	// APIURL is the origin of a proxy or a stand-in. The default is https://discord.com.
	APIURL string
	// Session is a host's own. The adapter then opens no gateway: it listens to the
	// session, calls Discord with its token and HTTP transport, and changes none of
	// its settings or commands. The host opens and closes it, with at least [Intents].
	Session *discordgo.Session
	// Servers are the ids of the team's servers, with commas between them. Whatever is done in another is external, and so
	// is a direct message from someone who is in none of them. The default is every server that the bot is in.
	Servers string
}

// Intents are the gateway intents that the adapter needs. None is privileged.
const Intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages

// Adapter is Discord as an [adapters.Platform]. Hand it to one hub.
type Adapter struct {
	rest     *rest
	host     *discordgo.Session
	guilds   *guilds
	patience patience
	// locales has each person's from their last interaction, since a message carries none.
	locales cache.Map[string, string]
	// unacknowledged maps the token of each interaction in hand to a channel that closes after its first response.
	unacknowledged sync.Map
}

var _ interface {
	adapters.Platform
	adapters.Resolver
	adapters.Dismisser
	adapters.Typist
	adapters.Uploader
	adapters.Diagnoser
} = (*Adapter)(nil)

// patience is how long the adapter waits for things. Tests shorten it.
type patience struct {
	// open is how long a connection may take to deliver its first event.
	open time.Duration
	// reconnect is the first pause after a lost connection, and identify the least between two identifies.
	reconnect, identify time.Duration
	// standby is how long a replica tries for the gateway before it takes itself for a standby.
	standby time.Duration
	// save is the time between two notes of how far the gateway's events are stored.
	save time.Duration
}

// New checks the options. It does not call Discord.
func New(options Options) (*Adapter, error) {
	token := options.Token
	if options.Session != nil {
		if token != "" {
			return nil, errors.New("discord: give Token or Session, not both")
		}
		token = options.Session.Token
	}
	token = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(token), "Bot "))
	if token == "" {
		return nil, errors.New("discord: no bot token: copy one from the Bot page of the Developer Portal")
	}
	origin, err := url.Parse(cmp.Or(options.APIURL, discordgo.EndpointDiscord))
	if err != nil || origin.Host == "" || origin.Scheme != "http" && origin.Scheme != "https" {
		return nil, errors.New("discord: the API's URL must be an origin such as https://discord.com")
	}
	servers := strings.Fields(strings.ReplaceAll(options.Servers, ",", " "))
	for _, id := range servers {
		if _, err := strconv.ParseUint(id, 10, 64); err != nil {
			return nil, fmt.Errorf("discord: %q is no server's id: turn Developer Mode on, right-click the server and choose Copy Server ID", id)
		}
	}
	client := newREST(token, origin, options.Session)
	return &Adapter{
		rest: client, host: options.Session, guilds: &guilds{rest: client, named: servers},
		patience: patience{open: 15 * time.Second, reconnect: time.Second, identify: 5 * time.Second, standby: 2 * time.Second, save: 10 * time.Second},
	}, nil
}

// Traits gives Discord's sizes and its roles.
func (a *Adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name:      "discord",
		Command:   "/" + commandName,
		Directory: &directory{guilds: a.guilds},
		Hears:     adapters.HearsReplies, ChosenNames: true, DoubleClick: 500 * time.Millisecond,
		Limits: adapters.Limits{
			Mentions: true, MultipleChoice: true, DirectionMarks: true,
			Message: maxContent, Card: maxEmbeds, Block: maxDescription,
			Options: 25, Label: 100, Button: 80,
			FormFields: 5, FormTitle: 45, FieldLabel: 45, FieldHint: maxPlaceholder, FieldValue: 4000,
		},
	}
}

// Listen takes events until ctx ends. Of several replicas one holds the gateway, and
// the others stand by. It returns early only if Discord refuses the bot for good.
func (a *Adapter) Listen(ctx context.Context, inlet *adapters.Inlet) error {
	in, stop := newIntake(ctx, a, inlet)
	defer stop()
	if a.host != nil {
		return a.share(ctx, in)
	}
	return newGateway(a, in).serve(ctx)
}

// share listens to a host's session.
func (a *Adapter) share(ctx context.Context, in *intake) error {
	var self user
	err := persist(ctx, func() error {
		err := a.rest.get(ctx, "users/@me", &self)
		if tokenRefused(err) {
			return &adapters.PermanentError{Err: errBadToken}
		}
		if err != nil {
			in.health.setConnection(err)
		}
		return err
	})
	if err != nil {
		return unlessStopped(ctx, err)
	}
	in.setSelf(self.ID)
	defer a.host.AddHandler(func(_ *discordgo.Session, e *discordgo.Event) { in.handle(e, func() {}) })()
	in.offerCommand("")
	in.health.setConnection(nil)
	<-ctx.Done()
	return nil
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		err = nil
	}
	return err
}
