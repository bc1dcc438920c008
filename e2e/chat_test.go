//go:build linux

package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"

	discord "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
	slack "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

// chat is either platform's stand-in, as its people use it.
type chat interface {
	env() []string
	waitConnected(ctx context.Context) error
	// mention starts a conversation.
	mention(user, channel, text string) thread
	problems() []string
}

// thread is one person's conversation with the bot.
type thread interface {
	// acknowledged reports whether the bot owes the first message an answer.
	acknowledged(ctx context.Context) bool
	say(text string)
	wait(ctx context.Context, match func(view) bool) (view, error)
	// posts are the bot's public messages.
	posts() []view
}

// view is a message as it stood when it was seen, with the person's ways to act on it.
type view struct {
	text             string
	buttons, options []string
	press, pick      func(ctx context.Context, label string) error
}

func saying(text string) func(view) bool {
	return func(v view) bool { return strings.Contains(v.text, text) }
}

func offering(text string) func(view) bool {
	return func(v view) bool {
		return slices.ContainsFunc(v.options, func(option string) bool { return strings.Contains(option, text) })
	}
}

func pending(v view) bool { return slices.Contains(v.buttons, "Approve") }

var platforms = map[string]func(testing.TB) chat{
	"slack":   func(t testing.TB) chat { return newSlack(t) },
	"discord": func(t testing.TB) chat { return newDiscord(t) },
}

type slackChat struct{ *slack.Server }

func newSlack(t testing.TB) slackChat {
	server := slack.Start(slack.Options{Deadline: patience})
	t.Cleanup(server.Close)
	return slackChat{server}
}

func (s slackChat) env() []string                           { return s.Env() }
func (s slackChat) problems() []string                      { return s.Problems() }
func (s slackChat) waitConnected(ctx context.Context) error { return s.WaitConnections(ctx, 1) }

func (s slackChat) mention(user, channel, text string) thread {
	person := s.Person("U" + user)
	return slackThread{s.Server, person, person.Mention("C"+channel, text)}
}

type slackThread struct {
	server *slack.Server
	person *slack.Person
	first  slack.Said
}

func (s slackThread) say(text string) { s.person.Say(s.first.Channel, s.first.TS, text) }

func (s slackThread) acknowledged(ctx context.Context) bool {
	_, err := s.first.Delivery.Wait(ctx)
	return err == nil
}

func (s slackThread) wait(ctx context.Context, match func(view) bool) (view, error) {
	m, err := s.server.Wait(ctx, s.first.Channel, s.first.TS, func(m slack.Message) bool { return match(s.view(m)) })
	return s.view(m), err
}

func (s slackThread) posts() (views []view) {
	for _, m := range s.server.Posts(s.first.Channel, s.first.TS) {
		if m.OnlyFor == "" {
			views = append(views, s.view(m))
		}
	}
	return views
}

func (s slackThread) view(m slack.Message) view {
	return view{
		text: m.Content(), buttons: m.Buttons(), options: m.Options(),
		press: func(ctx context.Context, label string) error { return s.person.Press(ctx, m, label) },
		pick:  func(ctx context.Context, label string) error { return s.person.Pick(ctx, m, label) },
	}
}

type discordChat struct{ *discord.Server }

func newDiscord(t testing.TB) discordChat {
	server := discord.New(discord.Options{Deadline: patience})
	t.Cleanup(server.Close)
	return discordChat{server}
}

func (d discordChat) env() []string                           { return d.Env() }
func (d discordChat) waitConnected(ctx context.Context) error { return d.WaitConnected(ctx) }
func (d discordChat) problems() []string {
	return slices.Concat(d.Violations(), d.Pings(), d.Unfurls())
}

func (d discordChat) mention(user, channel, text string) thread {
	person := d.Join("7"+user, "person"+user)
	d.AddChannel("8"+channel, "channel"+channel)
	return discordThread{d.Server, person, person.Mention("8"+channel, text)}
}

type discordThread struct {
	server *discord.Server
	person *discord.Person
	first  discord.Message
}

func (d discordThread) say(text string) { d.person.Mention(d.first.Channel, text) }

// Discord takes no acknowledgement of a message, and replays it to whoever resumes the session.
func (d discordThread) acknowledged(context.Context) bool { return true }

func (d discordThread) wait(ctx context.Context, match func(view) bool) (view, error) {
	m, err := d.server.Wait(ctx, d.first, func(m discord.Message) bool { return m.FromBot() && match(d.view(m)) })
	return d.view(m), err
}

func (d discordThread) posts() (views []view) {
	for _, m := range d.server.Messages(d.first.Channel) {
		if m.FromBot() && m.OnlyFor == "" && !m.Deleted {
			views = append(views, d.view(m))
		}
	}
	return views
}

func (d discordThread) view(m discord.Message) view {
	acting := func(act func(context.Context, discord.Message, string) (discord.Response, error)) func(context.Context, string) error {
		return func(ctx context.Context, label string) error {
			_, err := act(ctx, m, label)
			return err
		}
	}
	return view{text: m.Text, buttons: m.Buttons(), options: m.Options(), press: acting(d.person.Press), pick: acting(d.person.Pick)}
}
