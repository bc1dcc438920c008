package core

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/duration"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// renderFor puts a reply into words, with the actions that the turn's caller has on its card.
// Words beside a card are in its language, unless they refuse the caller.
func renderFor(ctx context.Context, t *card.Manager, r reply.Reply) Result {
	in := t.Language()
	if r.Card != nil && r.Failure == nil {
		in = t.LanguageOf(*r.Card)
	} else if r.Card != nil {
		in = t.Language(r.Card.Origin.Language)
	}
	result := render(in, r)
	if result.Tool = cmp.Or(result.Tool, t.About); r.Card != nil {
		result.Tool, result.Confirmation = r.Card.Tool, new(confirmationOf(t.LanguageOf(*r.Card), *r.Card, t.Actions(ctx, *r.Card)))
	}
	result.Usage = usageOf(t)
	return result
}

func usageOf(t *card.Manager) *Usage {
	if len(t.Trace.ModelCalls) == 0 {
		return nil
	}
	return &Usage{t.Trace.Usage.Input, t.Trace.Usage.Output}
}

// render puts a reply that has no card into words.
func render(in *messages.Language, r reply.Reply) Result {
	fieldOf := func(f reply.Field) Field { return fieldOf(in, f) }
	result := Result{
		Status: Status(r.Status), Language: tagOf(in), Private: r.Private, Data: r.Data, Missing: convert(r.Missing, fieldOf), AskAgain: r.AskAgain, Connect: r.Connect,
		List: (*List)(r.List), File: (*File)(r.File),
	}
	if form := r.Form; form != nil {
		result.Tool, result.Form = form.Tool.Name, &Form{ID: form.ID, Tool: form.Tool.Name, Title: form.Tool.Title, Fields: append([]Field{}, convert(form.Fields, fieldOf)...)}
	}
	if menu := r.Menu; menu != nil {
		result.Selection = &Selection{
			ID: menu.ID, Title: menu.Title, Options: convert(menu.Options, func(option reply.Option) Option { return Option(option) }),
			Query: menu.Query, Partial: menu.Partial, CanGoBack: menu.CanGoBack, ExpiresAt: menu.ExpiresAt, Many: menu.Many, All: menu.All,
		}
	}
	if r.Event != nil {
		result.Event = new(eventOf(r.Event))
	}
	if failure := r.Failure; failure != nil {
		result.Error = &Failure{Code: Code(failure.Code), Message: in.Say(failure.Message), Denied: failure.Denied, RetryAfter: failure.RetryAfter}
		if failure.Fields != nil {
			result.Error.Fields = map[string]string{}
		}
		for name, problem := range failure.Fields {
			result.Error.Fields[name] = in.Say(problem)
		}
	}
	return result.saying(convert(r.Parts, func(part reply.Part) Part { return Part{PartKind(part.Kind), in.Say(part.Message)} }))
}

func remarks(t *card.Manager) []Part {
	return convert(t.Remarks, func(remark messages.Message) Part { return Part{PartText, t.Language().Say(remark)} })
}

// tagOf is empty for English, which a result is in unless it says otherwise.
func tagOf(in *messages.Language) string {
	if tag := in.Tag(); tag != "en" {
		return tag
	}
	return ""
}

func confirmationOf(in *messages.Language, r approval.Record, actions []approval.Action) Confirmation {
	c := Confirmation{
		ID: string(r.ID), State: State(r.Phase()), Tool: r.Tool, Title: r.Title, Destructive: r.Destructive,
		Summary: r.Summary, Details: detailsOf(r.Details), Notices: convert(r.Origin.Noted(), in.Say), Language: tagOf(in),
		Request: requestOf(request.Prepared{}), Masked: r.Masked, Editable: r.Editable, Hash: r.Hash,
		RequestedBy: personOf(r.Requester), Agent: r.Requester.Agent, ApprovedBy: []string{},
		Waiting: convert(r.Waiting(), in.Say), VotesOn: r.VotesOn, Actions: []Action{},
		Note: in.Say(r.Note()), Reason: in.Say(r.Reason()), Successor: string(r.Successor()), CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, SendAt: r.SendAt(),
	}
	if lines := approval.Lines(r); r.Plan != nil {
		c.Steps, c.OnFailure = convert(lines, func(line approval.Line) Step { return stepOf(in, line) }), string(r.Plan.OnFailure)
	} else {
		c.Request, c.Undo = requestOf(lines[0].Request), undoOf(in, lines[0].Undo)
	}
	if c.Gate, c.Hook = r.Gate, r.Origin.Event.Hook; access.IsHook(r.Requester) {
		c.Agent = ""
	}
	c.EndsAt, c.Alarm, c.Undoes = approval.EndsAt(r), in.Say(approval.Alarmed(r)), string(r.Origin.Undoes)
	by, undone := approval.UndoneBy(r)
	c.UndoneBy, c.Undone, c.Arguments = string(by), undone, r.ArgumentValues()
	for _, argument := range r.Arguments {
		line := Detail{argument.Title, argument.Text()}
		if !slices.ContainsFunc(c.Details, func(shown Detail) bool { return strings.EqualFold(shown.Name, line.Name) && shown.Value == line.Value }) {
			c.ArgumentLines = append(c.ArgumentLines, line)
		}
	}
	c.Needs = convert(r.Needs(), func(need approval.Need) Need {
		return Need{in.Say(need.Who), convert(need.Why, in.Say), need.Stage, need.Later}
	})
	if vote, overridden := r.Overridden(); overridden {
		c.Override = &Override{personOf(vote.By), vote.Override}
	}
	for _, vote := range r.Votes() {
		c.ApprovedBy, c.Approvers = append(c.ApprovedBy, vote.By.User), append(c.Approvers, personOf(vote.By))
	}
	for _, action := range actions {
		c.Actions = append(c.Actions, Action(action))
	}
	if by, decided := r.DecidedBy(); decided {
		c.DecidedBy = new(personOf(by))
	}
	return c
}

func detailsOf(details []approval.Detail) []Detail {
	return convert(details, func(detail approval.Detail) Detail { return Detail(detail) })
}

func stepOf(in *messages.Language, line approval.Line) Step {
	return Step{
		Tool: line.Tool, Summary: line.Summary, Details: detailsOf(line.Details), Request: requestOf(line.Request),
		State: State(line.Phase), Note: in.Say(line.Note), Unsettled: line.Unsettled, Undo: undoOf(in, line.Undo),
	}
}

func undoOf(in *messages.Language, line *approval.Line) *Undo {
	if line == nil {
		return nil
	}
	step := stepOf(in, *line)
	undo := &Undo{
		Tool: step.Tool, Summary: step.Summary, Details: step.Details, Request: step.Request,
		State: step.State, Note: step.Note, Unsettled: step.Unsettled, At: line.At, TakenOverBy: string(line.TakenOverBy),
	}
	if line.After > 0 {
		undo.After = duration.Format(line.After)
	}
	return undo
}

func fieldOf(in *messages.Language, f reply.Field) Field {
	return Field{
		Name: f.Name, Title: f.Title, Schema: f.Schema, Description: f.Description, Kind: FieldKind(f.Kind), Required: f.Required,
		Wants: in.Say(f.Wants), Choices: f.Choices, MaxLength: f.MaxLength, Sensitive: f.Sensitive, Value: f.Value,
	}
}

func personOf(party state.Party) Person {
	return Person{Platform: party.Platform, User: party.User, Name: party.DisplayName()}
}

func requestOf(prepared request.Prepared) Request {
	view := Request{Method: prepared.Method, URL: prepared.URL, Headers: map[string]string{}, Body: prepared.Body}
	maps.Copy(view.Headers, prepared.Headers)
	return view
}

// convert is nil for an empty list.
func convert[From, To any](list []From, one func(From) To) []To {
	var converted []To
	for _, item := range list {
		converted = append(converted, one(item))
	}
	return converted
}

// saying replaces the result's words.
func (r Result) saying(parts []Part) Result {
	r.Parts = nil
	var paragraphs []string
	for _, part := range parts {
		if part.Text != "" {
			r.Parts, paragraphs = append(r.Parts, part), append(paragraphs, part.Text)
		}
	}
	r.Text = strings.Join(paragraphs, "\n\n")
	return r
}

// after puts words before the result's own.
func (r Result) after(parts []Part) Result {
	if len(parts) == 0 {
		return r
	}
	return r.saying(slices.Concat(parts, r.Parts))
}

// then adds another result's words, and its privacy.
func (r Result) then(more Result) Result {
	r.Private = r.Private || more.Private
	return r.saying(slices.Concat(r.Parts, more.Parts))
}

// onlyEchoes reports a result that says nothing but what its card shows.
func (r Result) onlyEchoes() bool {
	return r.Confirmation != nil && r.Error == nil && r.Form == nil && r.Selection == nil && !r.AskAgain && r.Connect == "" &&
		!slices.ContainsFunc(r.Parts, func(part Part) bool { return part.Kind != PartEcho })
}

// temporary reports a refusal that may be over when the call is repeated.
func (r Result) temporary() bool { return r.Error != nil && refusal.Code(r.Error.Code).Temporary() }
