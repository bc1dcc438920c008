package transcript

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/picks"
)

// check finds what would make a file prove less than its author thinks.
func (f *File) check() error {
	if len(f.Conversations) == 0 {
		return fmt.Errorf("%s: there are no conversations", f.name)
	}
	problems := []error{checkReplies(f.name, f.API)}
	for i, c := range f.Conversations {
		if c.Name == "" || len(c.Steps) == 0 {
			problems = append(problems, fmt.Errorf("%s: conversation %d needs a name and steps", f.name, i+1))
		}
		problems = append(problems, checkReplies(f.name, c.API))
		for _, s := range c.Steps {
			at := fmt.Sprintf("%s:%d", f.name, s.line)
			if problem := s.problem(); problem != "" {
				problems = append(problems, fmt.Errorf("%s: %s", at, problem))
			}
			problems = append(problems, checkReplies(at, s.API))
		}
	}
	return errors.Join(problems...)
}

func (s step) problem() string {
	actions := []bool{s.Say != nil, s.Run != "", s.Answer != nil, len(s.Pick) > 0, s.PickAll, s.Search != nil, s.Press != "", s.Edit != nil, s.Connect != "", s.Wait.Duration > 0, s.Event != "", s.Offer != ""}
	notObject := func(v *value) bool { return v != nil && v.object() == nil }
	_, _, picksFit := picks.Read(s.Picks.object())
	switch {
	case len(slices.DeleteFunc(actions, func(given bool) bool { return !given })) != 1:
		return "a step needs exactly one of say, run, answer, pick, pick_all, search, press, edit, connect, wait, event and offer"
	case (s.Event != "") != (s.Body != nil):
		return "event names a hook, and goes with the body that is sent to it"
	case s.Press != "" && buttons[strings.ToLower(s.Press)] == nil:
		return "press must be one of " + strings.Join(slices.Sorted(maps.Keys(buttons)), ", ")
	case slices.ContainsFunc([]*value{s.Args, s.Answer, s.Edit}, notObject):
		return "args, answer and edit take names and their values"
	case s.Picks != nil && (s.Run == "" || s.Picks.object() == nil || !picksFit):
		return "picks goes with run, and gives each lookup a record's id or a list of ids"
	case (s.Step != nil || s.Undo != nil) && !slices.Contains([]string{"done", "not_done"}, strings.ToLower(s.Press)):
		return "step and undo go with press: done or not_done, and Undo itself is press: undo"
	case s.Step != nil && *s.Step < 1:
		return "step counts from 1"
	case s.Expect.Write != nil && s.Expect.Writes != nil:
		return "expect takes write or writes, and not both"
	}
	return ""
}

func checkReplies(at string, replies []apiReply) error {
	for _, reply := range replies {
		if _, _, ok := reply.target(); !ok {
			return fmt.Errorf("%s: an api request is a method and a path, as in \"GET /orders\", not %q", at, reply.Request)
		}
		if !slices.Contains([]string{"", failTimeout, failRefused}, reply.Fail) {
			return fmt.Errorf("%s: fail must be %s or %s", at, failTimeout, failRefused)
		}
	}
	return nil
}
