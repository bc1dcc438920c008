package flow

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	maxOptions     = 1000
	maxLabelLength = 200
)

// record is one item of a lookup's list.
type record struct {
	id, label string
	// values has the record as its item.
	values  Values
	matches bool
	// sets are the values that would make it match, if it does not.
	sets jsonvalue.Object
}

// choose returns the record that a lookup settles on, or the step that must come first.
// more means that the API has records which were not read.
func (w *walk) choose(l lookup, reading Values, more bool) (record, Step) {
	all, err := l.records(reading)
	if err != nil {
		return record{}, broken(messages.ListUnreadable(Noun(l.need)), ProblemOf(err))
	}
	options := slices.DeleteFunc(slices.Clone(all), func(r record) bool { return !r.matches })
	if l.need.Choose.Many > 0 {
		return w.chooseMany(l, options, more)
	}
	offer := Offer{Need: l.need, Key: l.key, Partial: more}

	if l.earlier != nil {
		if kept, ok := byID(options, l.earlier.ID); ok {
			return w.take(l, kept, max(l.earlier.Among, len(options)))
		}
		_, listed := byID(all, l.earlier.ID)
		switch unread := more && !listed; {
		case l.earlier.Given && !w.world.Pinned:
			return record{}, notListed(l, l.earlier.ID, unread)
		case unread && w.world.Pinned:
			return record{}, Stop{Reason: Unread, Message: messages.PickNotAmongRead(cmp.Or(l.earlier.Label, l.earlier.ID))}
		case w.world.Pinned:
			return record{}, Stop{Reason: Gone, Message: messages.NamedRecordGone(Noun(l.need), cmp.Or(l.earlier.Label, l.earlier.ID))}
		case unread:
			offer.Lost = messages.PickNotAmongRead(l.earlier.Label)
		case !listed || len(l.need.Choose.Match.Args()) == 0: // Otherwise the person may have named another.
			offer.Lost = messages.EarlierPickGone(l.earlier.Label)
		}
	}
	// Whatever seems evident in part of a list, by any rule, may have a rival in the rest.
	whole := !more && len(options) <= maxOptions
	switch reopened := w.op.Reopen == l.key; {
	case w.world.Pinned:
		return record{}, Stop{Reason: Gone, Message: messages.RecordGone(Noun(l.need))}
	case reopened && whole && len(options) == 1 && w.justNamed(l):
		return w.take(l, options[0], 1)
	case reopened && l.search != "":
		if len(options) == 0 {
			options = w.renamed(l, all)
		}
		return record{}, l.offer(offer, l.searched(options))
	case len(options) == 0:
		stop := noOption(l.need, len(all) > 0, more)
		if others := w.renamed(l, all); len(others) > 0 {
			stop.Instead = new(l.offer(Offer{Need: l.need, Key: l.key, Partial: more}, others))
		}
		return record{}, stop
	case reopened && len(options) == 1 && !w.world.MenuFirst: // Whoever picks again wants another than the one that they named.
		options = w.renamed(l, all)
	case whole && offer.Lost.IsZero() && !reopened && !w.world.Asks:
		if len(options) == 1 && matchApplies(l.need.Choose, reading) && len(l.need.Choose.Match.Args()) > 0 {
			return w.take(l, options[0], 1)
		}
		if evident, ok := w.evident(l, options, reading); ok {
			w.assumed = append(w.assumed, Assumption{l.picked(evident), len(options) == 1})
			return w.take(l, evident, len(options))
		}
	}
	return record{}, l.offer(offer, options)
}

// evident returns the option of a whole list that needs no asking, if there is one.
func (w *walk) evident(l lookup, options []record, reading Values) (record, bool) {
	if len(options) == 1 && matchApplies(l.need.Choose, reading) {
		return options[0], true
	}
	if len(options) > 1 && w.world.Prefer != nil {
		labels := make([]string, len(options))
		for i, option := range options {
			labels[i] = option.label
		}
		// Where one list serves two needs, "to savings" does not say which of them it means.
		switch said := w.world.Prefer(labels); {
		case said.Found && !l.hasTwin():
			return options[said.Index], true
		case said.Found || said.Unclear:
			return record{}, false
		}
	}
	for _, remembered := range w.world.Remembered {
		if remembered.Key != l.key || l.need.Remember == 0 {
			continue
		}
		option, listed := byID(options, remembered.ID)
		if remembered.sameLookup(Pick{Key: l.key, Source: l.source}) {
			return option, listed // If it is gone, "it" must not come to mean whichever record is left.
		}
		// It was found by another search. An optional argument may also choose another list, with the same ids.
		if listed && remembered.Scope == l.scope && remembered.Label == option.label {
			return option, true
		}
	}
	return options[0], len(options) == 1
}

func (w *walk) take(l lookup, chosen record, among int) (record, Step) {
	pick := l.pick(chosen, among)
	if pick.Given = l.earlier != nil && l.earlier.Given; pick.Given {
		pick.Among = 0 // There is no menu to go back to.
	}
	if find(w.picks, pick) == nil {
		w.picks = append(w.picks, pick)
	}
	if l.need.Remember > 0 {
		w.ready.Memorable[pick] = l.need.Remember
	}
	l.parent.trail = append(l.parent.trail, pick.ID)
	l.parent.values.Picked = append(l.parent.values.Picked, l.picked(chosen))
	return chosen, nil
}

func (l lookup) picked(r record) Picked {
	return Picked{Noun: Noun(l.need), Label: r.label, ID: r.id, Private: Private(l.need.Tool)}
}

func (l lookup) pick(r record, among int) Pick {
	pick := Pick{Key: l.key, Source: l.source, Scope: l.scope, ID: r.id, Label: r.label, Among: among}
	if r.sets != nil {
		pick.Source = "" // The new value may be an argument of the lookup too.
	}
	if l.need.Choose.Search != "" {
		pick.Search = l.search
	}
	return pick
}

// searched keeps the options that hold every word of the search, unless the API has done the searching.
func (l lookup) searched(options []record) []record {
	if l.need.Choose.Search != "" {
		return options
	}
	words := strings.Fields(strings.ToLower(l.search))
	return slices.DeleteFunc(options, func(option record) bool {
		label := strings.ToLower(option.label)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(label, word) })
	})
}

func (l lookup) offer(offer Offer, options []record) Offer {
	if len(options) > maxOptions {
		options, offer.Partial = options[:maxOptions], true
	}
	among := len(options)
	if l.search != "" || offer.Partial {
		among = max(among, 2) // Another search may give alternatives.
	}
	for _, r := range options {
		option := Option{Pick: l.pick(r, among), Facts: map[string]string{}, Sets: r.sets}
		for _, fact := range l.need.Choose.Facts {
			// A fact that cannot be worked out is one that the model does not get.
			if text, err := fact.Value.Display(r.values.Shown()); err == nil {
				option.Facts[fact.Name] = visible.Cut(text, maxLabelLength)
			}
		}
		offer.Options = append(offer.Options, option)
	}
	return offer
}

// Among keeps the options that are among another read's records, in their order.
func (o Offer) Among(records []any, env expr.Env) Offer {
	byID := map[string]Option{}
	for _, option := range o.Options {
		byID[option.ID] = option
	}
	o.Options = nil
	for _, env.Item = range records {
		id, _, _ := o.Need.Choose.ID.Value(&env) // A record without one is no option.
		if option, listed := byID[jsonvalue.Text(id)]; listed {
			o.Options = append(o.Options, option)
			delete(byID, option.ID)
		}
	}
	return o
}

func noOption(need *catalog.Need, unmatched, more bool) Stop {
	message := messages.NoOptions(Noun(need))
	if unmatched {
		message = messages.NoMatch(Noun(need))
	}
	if more {
		message = messages.Sentences(message, messages.MayBeFurtherDown)
	}
	return Stop{Reason: NoOption, Message: message}
}

func notListed(l lookup, id string, more bool) Stop {
	message := messages.PickNotListed(Noun(l.need), visible.Line(id, maxLabelLength))
	if l.parent.values.secret {
		message = messages.PickNotListed(Noun(l.need), expr.Mask)
	}
	if more {
		message = messages.Sentences(message, messages.MayBeFurtherDown)
	}
	return Stop{Reason: NoOption, Message: message}
}

func byID(list []record, id string) (record, bool) {
	if i := slices.IndexFunc(list, func(r record) bool { return r.id == id }); i >= 0 {
		return list[i], true
	}
	return record{}, false
}

// matchApplies is false while an argument that the match uses is absent.
func matchApplies(choose *catalog.Choose, reading Values) bool {
	return choose.Match != nil && !slices.ContainsFunc(choose.Match.Args(), func(name string) bool {
		return reading.Real.Args[name] == nil
	})
}

func (l lookup) records(reading Values) ([]record, error) {
	value, _, err := l.need.Choose.Items.Value(&reading.Real)
	if err != nil {
		return nil, err
	}
	items, isList := value.([]any)
	if !isList && value != nil {
		return nil, &expr.Error{Message: messages.NotAList}
	}
	list := make([]record, 0, len(items))
	seen := make(map[string]any, len(items))
	for _, item := range items {
		reading.Real.Item, reading.public.Item = item, l.public(item)
		r, err := newRecord(l.need.Choose, reading)
		if err != nil {
			return nil, err
		}
		twin, repeated := seen[r.id]
		if !repeated {
			seen[r.id], list = item, append(list, r)
		} else if !reflect.DeepEqual(twin, item) { // Pages that shift repeat a record harmlessly.
			return nil, &expr.Error{Message: messages.RepeatedID}
		}
	}
	return list, nil
}

func newRecord(choose *catalog.Choose, values Values) (record, error) {
	id, _, err := choose.ID.Value(&values.Real)
	if err != nil {
		return record{}, err
	}
	if id == nil {
		return record{}, &expr.Error{Message: messages.RecordWithoutID}
	}
	label, err := choose.Label.Display(values.Shown())
	if err != nil {
		return record{}, err
	}
	label = strings.Join(strings.Fields(visible.Text(label)), " ")
	if label == "" {
		label = messages.NoName.String()
	}
	r := record{id: jsonvalue.Text(id), label: visible.Cut(label, maxLabelLength), values: values, matches: true}
	if matchApplies(choose, values) {
		r.matches, err = choose.Match.Bool(&values.Real)
	}
	return r, err
}
