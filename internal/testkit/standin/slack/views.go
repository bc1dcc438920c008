package slackstandin

import (
	"maps"
	"slices"
	"time"
)

const maxModalStack = 3

// trigger lets an app open one modal, within the deadline.
type trigger struct {
	person *Person
	made   time.Time
	used   bool
}

func (s *Server) newTrigger(p *Person) string {
	id := s.newID("trigger")
	s.triggers[id] = &trigger{person: p, made: s.now()}
	return id
}

// adopt checks a view, and returns it as Slack holds it.
func (s *Server) adopt(view node, kind, id string) (node, error) {
	var check checker
	if check.view(view); view.kind() != kind {
		check.fault("the view's type is %q", view.kind())
	}
	if len(check.faults) > 0 {
		return nil, s.refuse("invalid_arguments", check.faults...)
	}
	view = maps.Clone(view)
	view["id"], view["hash"], view["team_id"], view["app_installed_team_id"] = id, s.newID("hash"), Team, Team
	return view, nil
}

func (s *Server) openView(args node) (node, error) {
	t := s.triggers[args.str("trigger_id")]
	switch {
	case t == nil:
		return nil, s.refuse("invalid_trigger_id", args.str("trigger_id"))
	case t.used:
		return nil, s.refuse("exchanged_trigger_id", "a trigger opens one modal")
	case s.now().Sub(t.made) > s.options.Deadline:
		return nil, s.refuse("expired_trigger_id", s.now().Sub(t.made).String())
	}
	t.used = true
	t.person.modals = nil
	view, err := t.person.push(args.obj("view"))
	return node{"view": view}, err
}

func (p *Person) push(view node) (node, error) {
	if len(p.modals) == maxModalStack {
		return nil, p.server.refuse("push_limit_reached", "a fourth modal")
	}
	view, err := p.server.adopt(view, "modal", p.server.newID("V"))
	if err != nil {
		return nil, err
	}
	p.modals = append(p.modals, view)
	p.server.views[view.str("id")] = p
	p.changed.wake()
	return view, nil
}

func (s *Server) updateView(args node) (node, error) {
	p := s.views[args.str("view_id")]
	if p == nil {
		return nil, refusal("not_found")
	}
	view, err := p.replace(args.str("view_id"), args.str("hash"), args.obj("view"))
	return node{"view": view}, err
}

func (p *Person) replace(id, hash string, view node) (node, error) {
	i := slices.IndexFunc(p.modals, func(open node) bool { return open.str("id") == id })
	switch {
	case i < 0:
		return nil, refusal("not_found")
	case hash != "" && hash != p.modals[i].str("hash"):
		return nil, refusal("hash_conflict")
	}
	view, err := p.server.adopt(view, "modal", id)
	if err != nil {
		return nil, err
	}
	p.modals[i] = view
	p.changed.wake()
	return view, nil
}

func (s *Server) publishView(args node) (node, error) {
	p := s.people[args.str("user_id")]
	if p == nil {
		return nil, refusal("user_not_found")
	}
	view, err := s.adopt(args.obj("view"), "home", "VHOME"+p.id)
	if err != nil {
		return nil, err
	}
	p.home = view
	p.changed.wake()
	return node{"view": view}, nil
}
