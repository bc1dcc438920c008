package playground

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/catalog"
)

const slashCommand = "/bot"

// platform stands in for one of the configuration's platforms, under its name.
type platform struct {
	name    string
	setting *setting
	room    *room
	// listening is closed once inlet is set.
	listening chan struct{}
	inlet     *adapters.Inlet
}

func (p *platform) Traits() adapters.Traits {
	return adapters.Traits{Name: p.name, Command: slashCommand, Directory: p, Limits: adapters.Limits{
		Message: 12000, Label: 150, FormFields: 50, FormTitle: 80, FieldLabel: 80, FieldHint: 400, FieldValue: 16000, FieldErrors: true,
		MultipleChoice: true,
	}}
}

// Markup escapes nothing, because the page only ever makes text nodes.
func (p *platform) Markup(block adapters.Block) string { return block.Text() }

func (p *platform) Listen(ctx context.Context, inlet *adapters.Inlet) error {
	p.inlet = inlet
	close(p.listening)
	inlet.SetHealth(nil)
	<-ctx.Done()
	return nil
}

func (p *platform) receive(ctx context.Context, event adapters.Event) (ack adapters.Ack, err error) {
	select {
	case <-p.listening:
	case <-ctx.Done():
		return ack, ctx.Err()
	}
	err = p.inlet.Receive(ctx, event, func(given adapters.Ack) error {
		ack = given
		return nil
	})
	return ack, err
}

// Resolve changes nothing. The hub calls it just before the engine, which tells whose trace comes next.
func (p *platform) Resolve(_ context.Context, event adapters.Event) (adapters.Event, error) {
	p.room.start(event.ID)
	return event, nil
}

func (p *platform) Post(_ context.Context, post adapters.Post) (string, error) {
	p.room.add(p.messageOf(post))
	return post.Key, nil
}

func (p *platform) Upload(_ context.Context, u adapters.Upload) error {
	m := p.messageOf(adapters.Post{Key: rand.Text(), Place: u.Place, Audience: u.Audience, User: u.User, Interaction: u.Interaction})
	m.File, m.file = u.File.Name, &u.File
	p.room.add(m)
	return nil
}

func (p *platform) messageOf(post adapters.Post) message {
	m := message{ID: post.Key, Channel: post.Place.Channel, Content: post.Message, platform: p.name}
	switch user, direct := directUser(post.Place.Channel); {
	case direct:
		m.Channel, m.onlyFor = directChannel, user
	case post.Audience == adapters.AudienceDirect:
		m.Channel, m.onlyFor = directChannel, post.User
	case post.Audience == adapters.AudiencePrivate:
		m.Private, m.onlyFor = true, post.User
	}
	switch {
	case post.Answers != "":
		m.act = post.Answers
	case post.Interaction != "":
		m.act = post.Interaction
	case post.User != "":
		m.act = p.room.latestAct(string(catalog.UserRef(p.name, post.User)))
	}
	if len(post.Message.Buttons) > 0 {
		m.control = post.Message.Buttons[0].ID
	}
	return m
}

func (p *platform) Update(_ context.Context, ref adapters.Ref, content adapters.Message) error {
	return p.room.update(ref.ID, content)
}

func (p *platform) Delete(_ context.Context, ref adapters.Ref) error {
	p.room.remove(ref.ID)
	return nil
}

func (p *platform) InGroup(ctx context.Context, query core.Membership) (bool, error) {
	users, _, err := p.GroupMembers(ctx, query.Group)
	return slices.Contains(users, query.User), err
}

func (p *platform) GroupMembers(_ context.Context, group string) (users []string, known bool, err error) {
	for _, member := range p.setting.People {
		if member.Platform == p.name && member.group == group {
			users = append(users, member.user)
		}
	}
	return users, true, nil
}
