//go:build linux

package e2e

import (
	"context"
	"testing"

	discord "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

// team is a chat in which several people, each known by a digit, share channel 1.
type team interface {
	chat
	gather(users ...string)
	// id is the user's on the platform, as in a mention.
	id(user string) string
	// sayDirectly writes to the bot alone.
	sayDirectly(user, text string)
	// inChannel and inDirect are the bot's messages that last, oldest first. Those in the channel include its threads'.
	inChannel() []post
	inDirect(user string) []post
	// onlyFor are the messages in the channel that only the user sees.
	onlyFor(user string) []post
	// seesPrivately reports whether the bot has told the user something where only they see it.
	seesPrivately(user, text string) bool
	// makeUnreachable takes the user out of the channel, and closes their direct messages.
	makeUnreachable(user string)
}

type post struct {
	view
	mentions []string
	// pressAs presses a button. With a reason, it then fills in the form that opens.
	pressAs func(ctx context.Context, user, label, reason string) error
}

var teams = map[string]func(testing.TB) team{
	"slack":   func(t testing.TB) team { return newSlack(t) },
	"discord": func(t testing.TB) team { return newDiscord(t) },
}

func (s slackChat) id(user string) string { return "U" + user }

func (s slackChat) gather(users ...string) {
	s.SetGroup("S_SEC")
	for _, user := range users {
		s.Person(s.id(user)).Named("person" + user).Join("C1")
	}
}

func (s slackChat) sayDirectly(user, text string) { s.Person(s.id(user)).Tell(text) }

func (s slackChat) makeUnreachable(user string) { s.Person(s.id(user)).Leave("C1", "D"+s.id(user)) }

func (s slackChat) inChannel() []post { return s.postsIn("C1", "") }

func (s slackChat) inDirect(user string) []post { return s.postsIn("D"+s.id(user), "") }

func (s slackChat) onlyFor(user string) []post { return s.postsIn("C1", s.id(user)) }

func (s slackChat) seesPrivately(user, text string) bool {
	return len(having(s.onlyFor(user), text))+len(having(s.inDirect(user), text)) > 0
}

func (s slackChat) postsIn(channel, onlyFor string) (posts []post) {
	for _, m := range s.AllPosts(channel) {
		if m.OnlyFor != onlyFor {
			continue
		}
		posts = append(posts, post{view{text: m.Content(), buttons: m.Buttons()}, m.Mentions, func(ctx context.Context, user, label, reason string) error {
			person := s.Person(s.id(user))
			if err := person.Press(ctx, m, label); err != nil || reason == "" {
				return err
			}
			form, err := person.Modal(ctx)
			if err == nil {
				_, err = person.Submit(ctx, form, map[string]string{"Reason": reason})
			}
			return err
		}})
	}
	return posts
}

func (d discordChat) id(user string) string { return "7" + user }

func (d discordChat) person(user string) *discord.Person { return d.Join(d.id(user), "person"+user) }

func (d discordChat) gather(users ...string) {
	d.AddChannel("81", "channel1")
	d.AddRole("555", "security")
	for _, user := range users {
		d.person(user)
	}
}

func (d discordChat) sayDirectly(user, text string) { d.person(user).DM(text) }

func (d discordChat) makeUnreachable(user string) {
	d.Hide("81", d.id(user))
	d.person(user).RefuseDMs()
}

func (d discordChat) inChannel() []post { return d.postsIn("81", "") }

func (d discordChat) inDirect(user string) []post { return d.postsIn(d.person(user).DMChannel(), "") }

func (d discordChat) onlyFor(user string) []post { return d.postsIn("81", d.id(user)) }

func (d discordChat) seesPrivately(user, text string) bool {
	return len(having(d.onlyFor(user), text))+len(having(d.inDirect(user), text)) > 0
}

func (d discordChat) postsIn(channel, onlyFor string) (posts []post) {
	for _, m := range d.Messages(channel) {
		if !m.FromBot() || m.Deleted || m.OnlyFor != onlyFor {
			continue
		}
		posts = append(posts, post{view{text: m.Text, buttons: m.Buttons()}, m.Mentions, func(ctx context.Context, user, label, reason string) error {
			answer, err := d.person(user).Press(ctx, m, label)
			if err == nil && reason != "" {
				_, err = d.person(user).Submit(ctx, answer.Modal, map[string]string{"Reason": reason})
			}
			return err
		}})
	}
	return posts
}

func having(posts []post, text string) (found []post) {
	for _, p := range posts {
		if saying(text)(p.view) {
			found = append(found, p)
		}
	}
	return found
}
