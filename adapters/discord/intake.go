package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/lanes"
)

const (
	// storePatience is how long a message waits for the store. Until then, the next holder would get it again.
	storePatience = 5 * time.Minute
	// drainPatience is how long a shutdown waits for what was heard to be stored.
	drainPatience = 5 * time.Second
	keepLocale    = 30 * 24 * time.Hour
)

// intake takes the gateway's events to the hub, without holding the gateway up.
type intake struct {
	*Adapter
	inlet  *adapters.Inlet
	log    *slog.Logger
	health *health
	lanes  lanes.Lanes
	// listening ends with Listen, and working once the lanes have drained.
	listening, working context.Context
	register           sync.Once

	mu   sync.Mutex
	self string
}

func newIntake(ctx context.Context, a *Adapter, inlet *adapters.Inlet) (in *intake, stop func()) {
	in = &intake{Adapter: a, inlet: inlet, log: inlet.Logger(), health: &health{report: inlet.SetHealth, connection: errConnecting}}
	a.rest.health.Store(in.health)
	var stopListening, stopWorking context.CancelFunc
	in.listening, stopListening = context.WithCancel(ctx)
	in.working, stopWorking = context.WithCancel(context.WithoutCancel(ctx))
	return in, func() {
		a.rest.health.Store(nil)
		stopListening()
		defer time.AfterFunc(drainPatience, stopWorking).Stop()
		in.lanes.Drain()
		stopWorking()
	}
}

// offerCommand registers the slash command, once. The application's id may be empty.
func (in *intake) offerCommand(application string) {
	in.register.Do(func() {
		in.lanes.Add("", func() {
			if err := in.registerCommand(in.listening, in.selfID(), application); unlessStopped(in.listening, err) != nil {
				in.log.Warn("could not register /"+commandName+"; mentions and direct messages still work", "error", err)
			}
		})
	})
}

func (in *intake) setSelf(id string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.self = id
}

func (in *intake) selfID() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.self
}

// meet takes what READY says of the bot.
func (in *intake) meet(self, application string) {
	in.setSelf(self)
	in.offerCommand(application)
}

// handle runs on the gateway's reader, so it only decodes and queues. It calls done once the
// event needs no replay: for a message, when that is stored, and for anything else at once.
func (in *intake) handle(e *discordgo.Event, done func()) {
	var err error
	queued := false
	switch e.Type {
	case "READY":
		err = decode(e, func(r *ready) { in.meet(r.User.ID, r.Application.ID) })
	case "GUILD_CREATE":
		err = decode(e, func(g *guild) { in.guilds.learnGuild(g, in.selfID()) })
	case "THREAD_CREATE", "THREAD_UPDATE", "CHANNEL_CREATE":
		err = decode(e, in.guilds.learnChannel)
	case "MESSAGE_CREATE":
		err = decode(e, func(m *message) { queued = in.hearMessage(m, done) })
	case "INTERACTION_CREATE":
		err = decode(e, in.hearInteraction)
	}
	if err != nil {
		in.log.Warn("could not read an event from Discord", "type", e.Type, "error", err)
	}
	if !queued {
		done()
	}
}

func decode[T any](e *discordgo.Event, use func(*T)) error {
	var payload T
	if err := json.Unmarshal(e.RawData, &payload); err != nil {
		return err
	}
	use(&payload)
	return nil
}

func (in *intake) queue(lane string, work func()) (queued bool) {
	guarded := func() {
		// The library recovers nothing, and a host's process should not die of one event.
		defer func() {
			if cause := recover(); cause != nil {
				in.log.Error("panic while taking an event from Discord", "panic", cause)
			}
		}()
		work()
	}
	if queued = in.lanes.Add(lane, guarded); !queued {
		in.log.Error("dropped an event from Discord: too many wait for the store, or the bot is stopping")
	}
	return queued
}

func (in *intake) hearMessage(m *message, done func()) (queued bool) {
	self := bot{user: in.selfID()}
	if !m.byPerson() || m.Author.ID == self.user || !m.addresses(self) && len(m.MentionRoles) == 0 {
		return false
	}
	return in.queue(m.ChannelID+"/"+m.Author.ID, func() {
		defer done()
		ctx, cancel := context.WithTimeout(in.working, storePatience)
		defer cancel()
		if len(m.MentionRoles) > 0 {
			self.role = in.guilds.managedRole(ctx, m.GuildID, self.user)
		}
		if !m.addresses(self) {
			return
		}
		event := m.event(self, in.guilds.parentOf(ctx, m))
		event.From.External = in.guilds.foreign(m.GuildID)
		event.From.Locale, _ = in.locales.Get(event.From.User)
		err := persist(ctx, func() error { return in.inlet.Receive(ctx, event, func(adapters.Ack) error { return nil }) })
		if err != nil && in.working.Err() != nil {
			in.log.Warn("stopped before a message from Discord was stored; it is lost unless the session is resumed", "event", event.ID, "error", err)
		} else if err != nil {
			in.log.Error("lost a message from Discord: it could not be stored", "event", event.ID, "error", err)
		}
	})
}

func (in *intake) hearInteraction(i *interaction) {
	if !i.ours() {
		return
	}
	if i.Channel != nil {
		in.guilds.learnChannel(i.Channel)
		i.ChannelID = cmp.Or(i.ChannelID, i.Channel.ID) // Discord marks both as optional
	}
	parent, _ := in.guilds.parents.Get(i.ChannelID)
	event := i.event(parent)
	event.From.External = in.guilds.foreign(i.GuildID) || i.withoutBot()
	in.locales.Set(event.From.User, event.From.Locale, keepLocale)
	in.queue(i.ID, func() {
		defer in.acknowledging(i.Token)()
		err := in.inlet.Receive(in.working, event, func(ack adapters.Ack) error { return in.acknowledge(in.working, i, ack) })
		if err != nil {
			in.log.Warn("could not answer an interaction", "event", event.ID, "error", err)
		}
	})
}
