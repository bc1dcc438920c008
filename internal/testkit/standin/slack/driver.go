package slackstandin

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/adaptertest"
)

// driver plays the people of the conformance suite.
type driver struct {
	server *Server
	stage  adaptertest.Stage
	last   Said
	// seen holds each message as it was last listed, since that is what a person then acts on.
	seen map[string]Message
	// refused holds each person's last submission, if the modal stayed open.
	refused map[string]submission
}

type submission struct {
	view           string
	values, errors map[string]string
}

// Driver returns an [adaptertest.Driver] for a platform that points at the server.
func (s *Server) Driver(platform adapters.Platform) adaptertest.Driver {
	stage := adaptertest.Stage{Platform: platform, Users: [4]string{"U01", "U02", "U03", "U04"}, Channel: "C0GENERAL", Approvals: "C0APPROVALS"}
	for _, user := range stage.Users {
		s.Person(user).Join(stage.Channel, stage.Approvals)
	}
	return &driver{server: s, stage: stage, seen: map[string]Message{}, refused: map[string]submission{}}
}

func (d *driver) Stage() adaptertest.Stage { return d.stage }

func (d *driver) SetLocale(user, locale string) { d.server.Person(user).Speaking(locale) }

func (d *driver) Say(user, channel, text string) error {
	if channel == "" {
		return d.said(d.server.Person(user).Tell(text))
	}
	return d.said(d.server.Person(user).Mention(channel, text))
}

func (d *driver) Reply(user string, to adaptertest.Seen, text string) error {
	m := d.seen[to.ID]
	return d.said(d.server.Person(user).Say(m.Channel, m.Thread, text))
}

func (d *driver) said(said Said) error {
	d.last = said
	_, err := said.Delivery.Wait(d.server.ctx)
	return err
}

func (d *driver) Redeliver() error {
	d.server.Repeat(d.last.Message)
	return nil
}

func (d *driver) Command(user, channel, text string) error {
	person := d.server.Person(user)
	return person.Command(d.server.ctx, cmp.Or(channel, person.DM()), "/countersign "+text)
}

func (d *driver) Press(user string, on adaptertest.Seen, label string) error {
	return d.server.Person(user).Press(d.server.ctx, d.seen[on.ID], label)
}

func (d *driver) Pick(user string, on adaptertest.Seen, label string) error {
	return d.server.Person(user).Pick(d.server.ctx, d.seen[on.ID], label)
}

func (d *driver) Submit(user string, values map[string]string) error {
	form, open := d.Form(user)
	if !open {
		return errors.New(user + " has no modal open")
	}
	// A modal that stays open keeps what was typed into it.
	typed := map[string]string{}
	for _, field := range form.Fields {
		typed[field.Label] = field.Value
	}
	maps.Copy(typed, values)
	person := d.server.Person(user)
	view, _ := person.OpenModal()
	shown, err := person.Submit(d.server.ctx, view, typed)
	d.refused[user] = submission{view.wire.str("id"), typed, shown}
	return err
}

func (d *driver) Form(user string) (adaptertest.SeenForm, bool) {
	view, open := d.server.Person(user).OpenModal()
	form, last := adaptertest.SeenForm{Title: view.Title}, d.refused[user]
	for _, input := range view.Inputs() {
		field := adaptertest.SeenField{Label: input.Label, Value: input.Value}
		if last.view == view.wire.str("id") {
			field.Value, field.Error = last.values[input.Label], last.errors[input.Label]
		}
		form.Fields = append(form.Fields, field)
	}
	return form, open
}

func (d *driver) Messages() []adaptertest.Seen {
	posts := slices.Concat(d.server.Posts(d.stage.Channel, AnyThread), d.server.Posts(d.stage.Approvals, AnyThread))
	owners := map[string]string{}
	for _, user := range d.stage.Users {
		dm := d.server.Person(user).DM()
		posts, owners[dm] = append(posts, d.server.Posts(dm, AnyThread)...), user
	}
	slices.SortFunc(posts, func(a, b Message) int { return strings.Compare(a.TS, b.TS) })
	var all []adaptertest.Seen
	for _, m := range posts {
		d.seen[m.TS] = m
		seen := adaptertest.Seen{
			ID: m.TS, Channel: m.Channel, OnlyFor: cmp.Or(m.OnlyFor, owners[m.Channel]),
			Text: m.Content(), Buttons: m.Buttons(), Options: m.Options(), Live: m.Live,
		}
		if m.File != nil {
			seen.FileName, seen.File = m.File.Name, string(m.File.Content)
		}
		all = append(all, seen)
	}
	return all
}
