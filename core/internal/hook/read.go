package hook

import (
	"bytes"
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/visible"
)

// The limits on a body, and on what is shown of an event.
const (
	MaxBodyBytes  = 1 << 20
	maxEvents     = 5000
	maxTextChars  = 1500
	maxLabelChars = 75
)

// Arrival is one event of a body.
type Arrival struct {
	Key string
	// Withdraws means that it ends the earlier event with its key.
	Withdraws bool
	content   func() Content
}

// Content is worked out only for an event that is no repeat.
func (a Arrival) Content() Content { return a.content() }

// Read lists a body's events. One that an expression fails on becomes a message that says so, since its sender can mend nothing.
func Read(hook *catalog.Hook, secrets []string, in *messages.Language, body []byte, now time.Time) ([]Arrival, error) {
	if len(body) > MaxBodyBytes {
		return nil, refusal.New(refusal.TooLarge, messages.EventTooLarge(MaxBodyBytes>>20))
	}
	r := reader{hook, secrets, in, expr.Env{Now: now}}
	if !utf8.Valid(body) || jsonvalue.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &r.env.Body) != nil {
		return nil, refusal.New(refusal.InvalidInput, messages.EventNotJSON)
	}
	r.env.Item = r.env.Body
	items, err := r.items()
	if err != nil {
		return []Arrival{r.unreadable("each", err)}, nil
	}
	if len(items) > maxEvents {
		return nil, refusal.New(refusal.TooLarge, messages.EventsTooMany(maxEvents))
	}
	var arrivals []Arrival
	for _, r.env.Item = range items {
		if arrival, wanted := r.arrival(); wanted {
			arrivals = append(arrivals, arrival)
		}
	}
	return arrivals, nil
}

// reader is passed by value, so that each event keeps its item.
type reader struct {
	*catalog.Hook
	secrets []string
	in      *messages.Language
	env     expr.Env
}

func (r reader) items() ([]any, error) {
	if r.Each == nil {
		return []any{r.env.Body}, nil
	}
	each, _, err := r.Each.Value(&r.env)
	list, isList := each.([]any)
	if err == nil && !isList && each != nil {
		err = &expr.Error{Message: messages.EventNoList}
	}
	return list, err
}

func (r reader) arrival() (_ Arrival, wanted bool) {
	values, arrival := flow.Values{Real: r.env}, Arrival{Key: r.itemKey(), content: r.content}
	var err error
	if r.WithdrawWhen != nil {
		if arrival.Withdraws, err = flow.Holds(r.WithdrawWhen, values); err != nil {
			return r.unreadable("withdraw_when", err), true
		}
	}
	if !arrival.Withdraws {
		if wanted, err = flow.Holds(r.When, values); err != nil {
			return r.unreadable("when", err), true
		} else if !wanted {
			return arrival, false
		}
	}
	if r.Key != nil {
		key, _, err := r.Key.Value(&r.env)
		if err == nil && jsonvalue.Text(key) == "" { // It would make all such events one.
			err = &expr.Error{Message: messages.EventNoKey}
		}
		if err != nil {
			return r.unreadable("key", err), true
		}
		arrival.Key = digest.Of(r.Name, "key", jsonvalue.Text(key))
	}
	return arrival, true
}

func (r reader) itemKey() string {
	return digest.Of(r.Name, "item", string(jsonvalue.Encode(r.env.Item)))
}

func (r reader) unreadable(key string, err error) Arrival {
	return Arrival{Key: r.itemKey(), content: func() Content { return r.saying(key, err) }}
}

// saying gives as much of the event's text as can be had, and what went wrong.
func (r reader) saying(key string, err error) Content {
	text, _ := r.display(r.Text, maxTextChars)
	return Content{Text: r.in.Say(messages.Lines(messages.Text(text), messages.EventUnreadable(r.Name, key, flow.ProblemOf(err).Message)))}
}

func (r reader) display(template *expr.Template, most int) (string, error) {
	if template == nil {
		return "", nil
	}
	text, err := template.Display(&r.env)
	return visible.Cut(visible.Text(strings.TrimSpace(redact.Text(text, r.secrets))), most), err
}

// call keeps the bot's credentials, which a sender may repeat in its body, off cards and out of the trail.
func (r reader) call(declared catalog.Call) (flow.Call, error) {
	call, err := flow.CallOf(declared, flow.Values{Real: r.env})
	for _, values := range []jsonvalue.Object{call.Args, call.Picks} {
		for name, value := range values {
			values[name] = redact.Secrets(value, r.secrets)
		}
	}
	return call, err
}

func (r reader) content() (content Content) {
	r.env.Seed = r.itemKey()
	var err error
	if content.Text, err = r.display(r.Text, maxTextChars); err != nil {
		return r.saying("text", err)
	}
	if r.Ask != nil {
		call, err := r.call(*r.Ask)
		if err != nil {
			return r.saying("ask", err)
		}
		content.Ask = &call
		return content
	}
	content.Text = cmp.Or(content.Text, r.in.Say(messages.EventUntitled(r.Name)))
	for _, offer := range r.Offers {
		call, err := r.call(offer.Call)
		if err != nil { // The other buttons may still be of use.
			content.Text = r.saying("offer", err).Text
			continue
		}
		label, _ := r.display(offer.Label, maxTextChars)
		content.Offers = append(content.Offers, Offer{visible.Line(cmp.Or(label, offer.Tool.Title), maxLabelChars), call})
	}
	return content
}
