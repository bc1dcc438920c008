package discordstandin

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/adaptertest"
)

// Driver returns the server as the conformance suite acts at it. The platform must
// point at the server. The test fails if anything was refused, pinged or unfurled.
func (s *Server) Driver(t testing.TB, platform adapters.Platform) adaptertest.Driver {
	d := &driver{server: s, ctx: t.Context(), people: map[string]*Person{}, modals: map[string]*Modal{}}
	d.stage = adaptertest.Stage{Platform: platform, Users: [4]string{"101", "102", "103", "104"}, Channel: General, Approvals: Approvals}
	for _, id := range d.stage.Users {
		d.people[id] = s.Join(id, "user"+id)
	}
	t.Cleanup(func() { s.Verify(t) })
	return d
}

// Verify fails the test if the bot was refused, or pinged or unfurled anything.
func (s *Server) Verify(t interface{ Errorf(string, ...any) }) {
	for kind, found := range map[string][]string{"violations": s.Violations(), "pings": s.Pings(), "unfurls": s.Unfurls()} {
		if len(found) > 0 {
			t.Errorf("%s at Discord: %q", kind, found)
		}
	}
}

type driver struct {
	server *Server
	ctx    context.Context
	stage  adaptertest.Stage
	people map[string]*Person
	modals map[string]*Modal
	last   Message
}

func (d *driver) Stage() adaptertest.Stage { return d.stage }

func (d *driver) SetLocale(user, locale string) { d.people[user].Speaking(locale) }

func (d *driver) Say(user, channelID, text string) error {
	if err := d.server.WaitConnected(d.ctx); err != nil {
		return err
	}
	if channelID == "" {
		d.last = d.people[user].DM(text)
	} else {
		d.last = d.people[user].Mention(channelID, text)
	}
	return nil
}

func (d *driver) Reply(user string, to adaptertest.Seen, text string) error {
	d.last = d.people[user].Reply(d.server.Message(to.ID), text)
	return nil
}

func (d *driver) Redeliver() error {
	d.server.mu.Lock()
	defer d.server.mu.Unlock()
	d.server.announce("MESSAGE_CREATE", d.server.messages[d.last.ID])
	return nil
}

func (d *driver) Command(user, channelID, text string) error {
	if err := d.server.Until(d.ctx, func() bool { return len(d.server.Commands()) > 0 }); err != nil {
		return err
	}
	if channelID == "" {
		channelID = d.people[user].DMChannel()
	}
	return d.act(user, func(p *Person) (Response, error) { return p.Command(d.ctx, channelID, "/countersign "+text) })
}

// asSeen keeps the controls that the person saw, so that a stale card can be pressed.
func (d *driver) asSeen(seen adaptertest.Seen) Message {
	d.server.mu.Lock()
	defer d.server.mu.Unlock()
	for m := d.server.messages[seen.ID]; m != nil; m = m.previous {
		if m.Text == seen.Text && slices.Equal(m.Buttons(), seen.Buttons) && slices.Equal(m.Options(), seen.Options) {
			return *m
		}
	}
	return *d.server.messages[seen.ID]
}

func (d *driver) Press(user string, on adaptertest.Seen, label string) error {
	return d.act(user, func(p *Person) (Response, error) { return p.Press(d.ctx, d.asSeen(on), label) })
}

func (d *driver) Pick(user string, on adaptertest.Seen, label string) error {
	return d.act(user, func(p *Person) (Response, error) { return p.Pick(d.ctx, d.asSeen(on), label) })
}

func (d *driver) Submit(user string, values map[string]string) error {
	modal := d.modals[user]
	if modal == nil {
		return errors.New("no form is open")
	}
	return d.act(user, func(p *Person) (Response, error) { return p.Submit(d.ctx, modal, values) })
}

func (d *driver) act(user string, do func(*Person) (Response, error)) error {
	response, err := do(d.people[user])
	if err == nil {
		d.modals[user] = response.Modal
	}
	return err
}

func (d *driver) Messages() []adaptertest.Seen {
	s := d.server
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []adaptertest.Seen
	for _, id := range slices.SortedFunc(maps.Keys(s.messages), compareIDs) {
		m := s.messages[id]
		if !m.FromBot() || m.Deleted || m.Loading() {
			continue
		}
		in := s.channels[m.Channel]
		seen := adaptertest.Seen{
			ID: id, Channel: cmp.Or(in.parent, in).id, OnlyFor: m.OnlyFor, Text: m.Text,
			Buttons: m.Buttons(), Options: m.Options(), Live: slices.Concat(m.Links, m.live),
		}
		if m.File != nil {
			seen.FileName, seen.File = m.File.Name, string(m.File.Content)
		}
		if in.with != nil {
			seen.OnlyFor = in.with.id
		}
		all = append(all, seen)
	}
	return all
}

func (d *driver) Form(user string) (adaptertest.SeenForm, bool) {
	modal := d.modals[user]
	if modal == nil {
		return adaptertest.SeenForm{}, false
	}
	form := adaptertest.SeenForm{Title: modal.Title}
	for _, input := range modal.Inputs() {
		form.Fields = append(form.Fields, adaptertest.SeenField{Label: input.Label, Value: input.Value})
	}
	return form, true
}
