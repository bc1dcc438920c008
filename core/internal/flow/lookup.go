package flow

import (
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/redact"
)

// lookup is one need of one frame.
type lookup struct {
	parent *frame
	need   *catalog.Need
	// secrets were sent with it, so its answer may echo them.
	secrets []string
	// key, source and scope identify its pick.
	key, source, scope string
	// earlier is the pick that the operation already holds for it, or nil.
	earlier *Pick
	search  string
}

func (w *walk) newLookup(parent, top *frame) lookup {
	l := lookup{parent: parent, need: top.need, key: PickKey(parent.tool, top.need), secrets: top.values.Secrets()}
	l.source = digest.Of(append([]string{top.tool.Name, jsonvalue.Text(top.values.Real.Args)}, top.trail...)...)
	if l.need.Remember > 0 {
		required := jsonvalue.Object{}
		for _, name := range top.tool.Asked.Required() {
			required[name] = top.values.Real.Args[name]
		}
		l.scope = digest.Of(append([]string{top.tool.Name, jsonvalue.Text(required)}, top.trail...)...)
	}
	l.earlier = find(slices.Concat(w.picks, w.op.Picks), Pick{Key: l.key, Source: l.source})
	if l.earlier == nil && w.world.Pinned {
		// Its arguments changed with the data above it, but the record must stay the same.
		l.earlier = find(w.op.Picks, Pick{Key: l.key})
	}
	switch {
	case l.earlier != nil:
		l.search = l.earlier.Search
	case w.op.Reopen == l.key:
		l.search = w.op.Search
	}
	return l
}

// PickKey says which lookups share a pick. Nested uses of a named lookup do, but
// two needs of one tool, such as the accounts of a transfer, are two picks.
func PickKey(tool *catalog.Tool, need *catalog.Need) string {
	first := slices.IndexFunc(tool.Needs, func(sibling *catalog.Need) bool { return sibling.Key == need.Key })
	if tool.Needs[first] == need {
		return need.Key
	}
	return need.Key + "." + need.Name
}

func (l lookup) hasTwin() bool {
	return slices.ContainsFunc(l.parent.tool.Needs, func(sibling *catalog.Need) bool { return sibling != l.need && sibling.Tool == l.need.Tool })
}

// Noun is what a lookup picks, in words.
func Noun(need *catalog.Need) string { return strings.ReplaceAll(need.Name, "_", " ") }

func find(picks []Pick, like Pick) *Pick {
	if i := slices.IndexFunc(picks, like.sameLookup); i >= 0 {
		return &picks[i]
	}
	return nil
}

// public masks what may not be shown of the lookup's data.
func (l lookup) public(data any) any {
	data = redact.Masked(data, l.need.Tool.Response.Private, expr.Mask)
	if len(l.secrets) > 0 {
		return redact.Secrets(data, l.secrets)
	}
	return data
}

// resolve gives the parent frame a lookup's value and its fills, or says what is needed first.
func (w *walk) resolve(l lookup, fact Fact) Step {
	parent := &l.parent.values
	parent.secret = parent.secret || len(l.need.Tool.Response.Private)+len(l.secrets) > 0
	parent.Real.Headers[l.need.Name], parent.public.Headers[l.need.Name] = fact.Headers, fact.Headers

	reading := *parent
	reading.Real.Body, reading.public.Body = fact.Body, l.public(fact.Body)
	value, shown := reading.Real.Body, reading.public.Body
	if l.need.Choose != nil {
		picked, step := w.choose(l, reading, fact.More)
		if stop, is := step.(Stop); is && stop.Reason == NoOption && (l.earlier == nil || !l.earlier.Given) {
			stop.Fields = w.fieldsBehind(l.need)
			return stop
		} else if step != nil {
			return step
		}
		reading = picked.values
		value, shown = reading.Real.Item, reading.public.Item
	}
	parent.Real.Needs[l.need.Name], parent.public.Needs[l.need.Name] = value, shown
	for _, fill := range l.need.Fills {
		if err := l.parent.fill(fill, reading); err != nil {
			return broken(messages.RecordUnusable(Noun(l.need)), ProblemOf(err))
		}
	}
	l.parent.resolved++
	return nil
}

func (f *frame) fill(fill catalog.Entry, reading Values) error {
	value, present, err := fill.Value.Value(&reading.Real)
	if err != nil || !present {
		return err
	}
	shown, _, err := fill.Value.Value(reading.Shown())
	if slices.Contains(f.tool.Sensitive, fill.Name) {
		shown = expr.Mask
	}
	f.values.Real.Args[fill.Name], f.values.public.Args[fill.Name] = value, shown
	return err
}
