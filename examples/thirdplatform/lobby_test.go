package lobby

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters/adaptertest"
)

func TestConformance(t *testing.T) {
	adaptertest.Run(t, func(t *testing.T) adaptertest.Driver {
		return &driver{server: startServer(t), dialogs: map[string]*dialog{}}
	})
}

// driver acts as people at the stand-in.
type driver struct {
	*server
	lastSaid event
	dialogs  map[string]*dialog
}

func (d *driver) Stage() adaptertest.Stage {
	return adaptertest.Stage{
		Platform: &Adapter{URL: d.url},
		Users:    [4]string{"u1", "u2", "u3", "u4"},
		Channel:  "general", Approvals: "approvals",
	}
}

func (d *driver) deliver(e event) error {
	e.ID = cmp.Or(e.ID, rand.Text())
	d.events <- e
	select {
	case d.dialogs[e.User] = <-d.acks:
		return nil
	case <-time.After(time.Minute):
		return errors.New("the bot did not acknowledge the event")
	}
}

func (d *driver) Say(user, channel, text string) error {
	d.lastSaid = event{ID: rand.Text(), Type: "say", User: user, Room: cmp.Or(channel, directRoom+user), Text: "@bot " + text}
	return d.deliver(d.lastSaid)
}

func (d *driver) Reply(user string, to adaptertest.Seen, text string) error {
	return d.Say(user, to.Channel, text)
}

func (d *driver) Redeliver() error { return d.deliver(d.lastSaid) }

func (d *driver) Command(user, channel, text string) error {
	return d.deliver(event{Type: "say", User: user, Room: channel, Text: "/bot " + text})
}

func (d *driver) Press(user string, on adaptertest.Seen, label string) error {
	for _, m := range d.posted() {
		if at := slices.Index(labels(m.Buttons), label); m.ID == on.ID && at >= 0 {
			return d.deliver(event{Type: "click", User: user, Room: m.Room, Message: m.ID, Widget: m.Buttons[at].ID})
		}
	}
	return fmt.Errorf("no button %q", label)
}

func (d *driver) Pick(user string, on adaptertest.Seen, label string) error {
	for _, m := range d.posted() {
		if at := slices.Index(labels(m.Choices), label); m.ID == on.ID && at >= 0 {
			return d.deliver(event{Type: "click", User: user, Room: m.Room, Message: m.ID, Widget: m.Menu, Choice: m.Choices[at].ID})
		}
	}
	return fmt.Errorf("no choice %q", label)
}

func (d *driver) Submit(user string, values map[string]string) error {
	inputs := map[string]string{}
	for _, input := range d.dialogs[user].Inputs {
		inputs[input.ID] = cmp.Or(values[input.Label], input.Value)
	}
	return d.deliver(event{Type: "dialog", User: user, Widget: d.dialogs[user].ID, Inputs: inputs})
}

func (d *driver) Form(user string) (form adaptertest.SeenForm, open bool) {
	if d.dialogs[user] == nil {
		return form, false
	}
	for _, input := range d.dialogs[user].Inputs {
		form.Fields = append(form.Fields, adaptertest.SeenField{Label: input.Label, Value: input.Value})
	}
	return form, true
}

var (
	tag  = regexp.MustCompile(`<[^>]*>`)
	live = regexp.MustCompile(`@\w+|<a |<img `)
)

func (d *driver) Messages() (all []adaptertest.Seen) {
	for _, m := range d.posted() {
		seen := adaptertest.Seen{
			ID: m.ID, Channel: m.Room, OnlyFor: m.OnlyFor,
			Text:    html.UnescapeString(tag.ReplaceAllString(m.HTML, "")),
			Buttons: labels(m.Buttons), Options: labels(m.Choices),
			Live: live.FindAllString(m.HTML, -1),
		}
		if user, direct := strings.CutPrefix(m.Room, directRoom); direct {
			seen.OnlyFor = user
		}
		all = append(all, seen)
	}
	return all
}

func labels(widgets []widget) (labels []string) {
	for _, w := range widgets {
		labels = append(labels, w.Label)
	}
	return labels
}
