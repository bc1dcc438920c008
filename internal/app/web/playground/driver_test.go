package playground

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/adaptertest"
)

// The playground passes what Slack and Discord must, through the calls that its page makes.
func TestConformance(t *testing.T) {
	t.Parallel()
	adaptertest.Run(t, func(*testing.T) adaptertest.Driver {
		s := &setting{Channels: []channel{{ID: "general", Platform: "web"}, {ID: "approvals", Platform: "web"}}}
		for _, user := range users {
			s.People = append(s.People, person{ID: "web:user:" + user, Platform: "web", Name: user, user: user})
		}
		return newDriver(newSite(s), "web")
	})
}

var users = [4]string{"u1", "u2", "u3", "u4"}

// driver does what the page does.
type driver struct {
	site     *site
	handler  http.Handler
	platform string
	forms    map[string]*openForm
}

type openForm struct {
	*adapters.Form
	channel string
	errors  map[string]string
}

func newDriver(s *site, platform string) *driver {
	return &driver{site: s, handler: s.handler(), platform: platform, forms: map[string]*openForm{}}
}

func (d *driver) Stage() adaptertest.Stage {
	return adaptertest.Stage{Platform: d.site.platforms[d.platform], Users: users, Channel: "general", Approvals: "approvals"}
}

func (d *driver) request(method, path string, body any) *http.Request {
	encoded, _ := json.Marshal(body)
	return httptest.NewRequest(method, "http://127.0.0.1:8090/"+d.site.token+"/"+path, bytes.NewReader(encoded))
}

func (d *driver) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	d.handler.ServeHTTP(w, r)
	return w
}

func (d *driver) act(user string, a action) error {
	a.As, a.Channel = d.platform+":user:"+user, cmp.Or(a.Channel, directChannel)
	w := d.serve(d.request(http.MethodPost, "api/act", a))
	var ack adapters.Ack
	if json.Unmarshal(w.Body.Bytes(), &ack) != nil {
		return fmt.Errorf("status %d: %s", w.Code, w.Body)
	}
	if ack.FieldErrors != nil {
		d.forms[user].errors = ack.FieldErrors
	} else {
		d.forms[user] = &openForm{Form: ack.Form, channel: a.Channel}
	}
	return nil
}

func (d *driver) Say(user, channel, text string) error {
	return d.act(user, action{Channel: channel, Text: text})
}

func (d *driver) Reply(user string, to adaptertest.Seen, text string) error {
	return d.Say(user, to.Channel, text)
}

func (d *driver) Command(user, channel, text string) error {
	return d.Say(user, channel, slashCommand+" "+text)
}

// Redeliver does nothing, because the page never sends anything twice.
func (d *driver) Redeliver() error { return nil }

func (d *driver) seenBy(user string) []message {
	var v view
	_ = json.Unmarshal(d.serve(d.request(http.MethodGet, "api/messages?as="+url.QueryEscape(d.platform+":user:"+user), nil)).Body.Bytes(), &v)
	return v.Messages
}

func (d *driver) Press(user string, on adaptertest.Seen, label string) error {
	for _, m := range d.seenBy(user) {
		if at := slices.Index(seen(m).Buttons, label); m.ID == on.ID && at >= 0 {
			return d.act(user, action{Channel: m.Channel, Message: m.ID, Control: m.Content.Buttons[at].ID})
		}
	}
	return fmt.Errorf("%s sees no button %q", user, label)
}

func (d *driver) Pick(user string, on adaptertest.Seen, label string) error {
	for _, m := range d.seenBy(user) {
		if at := slices.Index(seen(m).Options, label); m.ID == on.ID && at >= 0 {
			menu := m.Content.Menu
			id, a := menu.Options[at].ID, action{Channel: m.Channel, Message: m.ID, Control: menu.ID}
			switch picked := slices.Index(menu.Picked, id); {
			case menu.Most == 0:
				a.Option = id
			case picked >= 0:
				a.Options = slices.Delete(menu.Picked, picked, picked+1)
			default:
				a.Options = slices.Concat(menu.Picked, []string{id})
			}
			return d.act(user, a)
		}
	}
	return fmt.Errorf("%s sees no option %q", user, label)
}

func (d *driver) Submit(user string, values map[string]string) error {
	form, byID := d.forms[user], map[string]string{}
	for i, field := range form.Fields {
		form.Fields[i].Value = cmp.Or(values[field.Label], field.Value)
		byID[field.ID] = form.Fields[i].Value
	}
	return d.act(user, action{Channel: form.channel, Control: form.ID, Values: byID})
}

func (d *driver) Form(user string) (form adaptertest.SeenForm, open bool) {
	shown := d.forms[user]
	if shown == nil || shown.Form == nil {
		return form, false
	}
	for _, field := range shown.Fields {
		form.Fields = append(form.Fields, adaptertest.SeenField{Label: field.Label, Value: field.Value, Error: shown.errors[field.ID]})
	}
	return form, true
}

func (d *driver) Messages() (all []adaptertest.Seen) {
	d.site.room.mu.Lock()
	defer d.site.room.mu.Unlock()
	for _, m := range d.site.room.messages {
		if m.From == "" && m.platform == d.platform {
			all = append(all, seen(m))
		}
	}
	return all
}

func seen(m message) adaptertest.Seen {
	s := adaptertest.Seen{ID: m.ID, Channel: m.Channel, OnlyFor: m.onlyFor}
	if m.file != nil {
		s.FileName, s.File = m.File, string(m.file.Content)
	}
	for _, block := range m.Content.Blocks {
		s.Text += block.Text() + "\n"
	}
	for _, button := range m.Content.Buttons {
		s.Buttons = append(s.Buttons, button.Label)
	}
	if m.Content.Menu != nil {
		for _, option := range m.Content.Menu.Options {
			s.Options = append(s.Options, option.Label)
		}
	}
	return s
}
