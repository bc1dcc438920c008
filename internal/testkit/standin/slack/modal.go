package slackstandin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// View is a modal or a Home tab as it stood at one moment.
type View struct {
	Surface
	Title string
	wire  node
}

// Input is one field of a modal.
type Input struct {
	Label, Hint string
	// Type is the control's, such as plain_text_input.
	Type     string
	Optional bool
	Options  []string
	// Value is what the control starts with, as [Person.Submit] takes it.
	Value string
}

func newView(wire node) View {
	return View{Surface{wire.list("blocks")}, wire.label("title"), wire}
}

// Inputs lists the view's fields.
func (v View) Inputs() []Input {
	var inputs []Input
	for _, block := range v.inputBlocks() {
		element := block.obj("element")
		inputs = append(inputs, Input{
			Label: block.label("label"), Hint: block.label("hint"), Type: element.kind(), Optional: block.is("optional", true),
			Options: labels(element.list("options")), Value: initialValue(element),
		})
	}
	return inputs
}

func (v View) inputBlocks() []node {
	return slices.DeleteFunc(slices.Clone(v.blocks), func(block node) bool { return block.kind() != "input" })
}

func initialValue(element node) string {
	if seconds, set := element["initial_date_time"].(float64); set {
		return time.Unix(int64(seconds), 0).UTC().Format(time.RFC3339)
	}
	return cmp.Or(element.str("initial_value"), element.str("initial_date"), strings.Join(labels(initialOptions(element)), "\n"))
}

// OpenModal returns the modal in front of the person, if there is one.
func (p *Person) OpenModal() (View, bool) {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	if len(p.modals) == 0 {
		return View{}, false
	}
	return newView(p.modals[len(p.modals)-1]), true
}

// Modal waits until a modal is in front of the person.
func (p *Person) Modal(ctx context.Context) (View, error) {
	var top node
	err := p.server.await(ctx, &p.changed, func() bool {
		if len(p.modals) > 0 {
			top = p.modals[len(p.modals)-1]
		}
		return top != nil
	})
	if err != nil {
		return View{}, fmt.Errorf("no modal opened for %s: %w", p.id, err)
	}
	return newView(top), nil
}

// CloseModal dismisses the person's modals.
func (p *Person) CloseModal() {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.modals = nil
}

// OpenHome opens the app's Home tab, and waits for the app to publish it.
func (p *Person) OpenHome(ctx context.Context) (View, error) {
	s := p.server
	s.mu.Lock()
	p.home = nil
	s.raise(Channel{}, "", node{"type": "app_home_opened", "tab": "home", "user": p.id, "channel": p.DM(), "event_ts": s.newTS()})
	s.mu.Unlock()
	return p.WaitHome(ctx, func(View) bool { return true })
}

// WaitHome returns the Home tab once it matches.
func (p *Person) WaitHome(ctx context.Context, match func(View) bool) (View, error) {
	var home View
	err := p.server.await(ctx, &p.changed, func() bool {
		home = newView(p.home)
		return p.home != nil && match(home)
	})
	if err != nil {
		return View{}, fmt.Errorf("the Home tab of %s shows %q: %w", p.id, home.Content(), err)
	}
	return home, nil
}

// PressIn presses a button in a modal or on the Home tab.
func (p *Person) PressIn(ctx context.Context, v View, label string) error {
	action, err := v.press(label)
	if err != nil {
		return err
	}
	p.server.mu.Lock()
	payload := p.blockActions(node{"type": "view", "view_id": v.wire["id"]}, action)
	payload["view"] = v.wire
	d := p.server.send(KindInteraction, payload)
	p.server.mu.Unlock()
	_, err = d.Wait(ctx)
	return err
}

// Submit fills in a modal by its labels and submits it; other fields keep what
// they start with. Several options go one a line, and a time is RFC 3339. It
// returns the errors shown beside fields, the client's or the app's, by label.
func (p *Person) Submit(ctx context.Context, v View, values map[string]string) (map[string]string, error) {
	state, shown, err := v.fill(values)
	if err != nil || len(shown) > 0 {
		return shown, err
	}
	view := maps.Clone(v.wire)
	view["state"] = node{"values": state}
	p.server.mu.Lock()
	payload := p.interaction("view_submission")
	payload["view"] = view
	d := p.server.send(KindInteraction, payload)
	d.acknowledged = func(answer node) { shown = p.submitted(v, answer) }
	p.server.mu.Unlock()
	if _, err := d.Wait(ctx); err != nil {
		return nil, err
	}
	return shown, nil
}

func (v View) fill(values map[string]string) (state node, shown map[string]string, err error) {
	state, shown = node{}, map[string]string{}
	unused := maps.Clone(values)
	for _, block := range v.inputBlocks() {
		label, element := block.label("label"), block.obj("element")
		value, given := values[label]
		if delete(unused, label); !given {
			value = initialValue(element)
		}
		entry, valid := enter(element, value)
		if value == "" && !block.is("optional", true) {
			shown[label] = "Please complete this required field."
		} else if value != "" && !valid {
			shown[label] = "Please enter a valid value."
		}
		entry["type"] = element.kind()
		state[block.str("block_id")] = node{element.str("action_id"): entry}
	}
	if len(unused) > 0 || v.wire.obj("submit") == nil {
		return nil, nil, fmt.Errorf("the modal %q cannot be submitted with %q", v.Content(), unused)
	}
	return state, shown, nil
}

// enter gives a control's state for a value, and whether the client lets it through.
func enter(element node, value string) (entry node, valid bool) {
	orNull := func(key string, content any) node {
		if value == "" {
			content = nil
		}
		return node{key: content}
	}
	switch element.kind() {
	case "static_select", "radio_buttons":
		option := optionLabelled(element, value)
		return orNull("selected_option", option), option != nil
	case "multi_static_select", "checkboxes":
		options := []node{}
		for label := range strings.Lines(value) {
			options = append(options, optionLabelled(element, strings.TrimSuffix(label, "\n")))
		}
		return node{"selected_options": options}, !slices.ContainsFunc(options, func(option node) bool { return option == nil })
	case "datepicker":
		_, err := time.Parse(time.DateOnly, value)
		return orNull("selected_date", value), err == nil
	case "datetimepicker":
		at, err := time.Parse(time.RFC3339, value)
		return orNull("selected_date_time", at.Truncate(time.Minute).Unix()), err == nil
	case "number_input":
		return orNull("value", value), takesNumber(element, value)
	}
	return orNull("value", value), length(value) <= inputLimit(element) && (element.is("multiline", true) || !strings.Contains(value, "\n"))
}

func optionLabelled(element node, label string) node {
	for _, option := range element.list("options") {
		if option.label("text") == label {
			return option
		}
	}
	return nil
}

// submitted does what the app's answer asks. A view that is refused is recorded as a violation.
func (p *Person) submitted(v View, answer node) (shown map[string]string) {
	switch answer.str("response_action") {
	case "errors":
		return p.server.placeErrors(v, answer.obj("errors"))
	case "update":
		_, _ = p.replace(v.wire.str("id"), "", answer.obj("view"))
	case "push":
		_, _ = p.push(answer.obj("view"))
	case "clear":
		p.modals = nil
	default:
		p.modals = slices.DeleteFunc(p.modals, func(open node) bool { return open.str("id") == v.wire.str("id") })
	}
	return nil
}

func (s *Server) placeErrors(v View, byBlock node) map[string]string {
	shown, placed := map[string]string{}, 0
	for _, block := range v.inputBlocks() {
		if message := byBlock.str(block.str("block_id")); message != "" {
			shown[block.label("label")] = message
			placed++
		}
	}
	if placed == 0 || placed < len(byBlock) {
		s.violate("errors that name no input block are never shown: %s", encode(byBlock))
	}
	return shown
}
