package flow

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

// Several records are one pick, whose id is the JSON list of theirs.

func manyID(ids []string) string { return string(jsonvalue.Encode(ids)) }

// Many joins options of one menu into a pick.
func Many(options []Option) Pick {
	pick := options[0].Pick
	var ids, labels []string
	for _, option := range options {
		ids, labels = append(ids, option.ID), append(labels, option.Label)
	}
	pick.ID, pick.Label = manyID(ids), manyLabel(labels)
	return pick
}

func manyLabel(labels []string) string {
	return messages.PickedMany(len(labels), visible.Cut(strings.Join(labels, ", "), maxLabelLength)).String()
}

// chooseMany is [walk.choose] for several. Its record's item is the list of theirs.
func (w *walk) chooseMany(l lookup, options []record, more bool) (record, Step) {
	offer := Offer{Need: l.need, Key: l.key, Partial: more}
	if l.earlier != nil {
		var ids []string
		_ = json.Unmarshal([]byte(l.earlier.ID), &ids) // A pick of one record, from before the lookup took many, is made again.
		var kept []record
		lacking := ""
		for i, id := range ids {
			if found, listed := byID(options, id); !listed {
				lacking = id
			} else if !slices.Contains(ids[:i], id) {
				kept = append(kept, found)
			}
		}
		switch {
		case len(kept) > l.need.Choose.Many:
			return record{}, Stop{Reason: Unfitting, Message: messages.TooManyPicked(l.need.Choose.Many)}
		case lacking == "" && len(kept) > 0:
			return w.takeMany(l, kept, max(l.earlier.Among, len(options)))
		case w.world.Pinned && more:
			return record{}, Stop{Reason: Unread, Message: messages.PickNotAmongRead(l.earlier.Label)}
		case w.world.Pinned && len(kept) > 0: // The write then differs, and so needs a new card.
			return w.takeMany(l, kept, l.earlier.Among)
		case l.earlier.Given && !w.world.Pinned:
			return record{}, notListed(l, lacking, more)
		}
		offer.Lost = messages.EarlierPickGone(l.earlier.Label)
	}
	switch {
	case w.world.Pinned:
		return record{}, Stop{Reason: Gone, Message: messages.RecordGone(Noun(l.need))}
	case w.op.Reopen == l.key && l.search != "":
		options = l.searched(options)
	case len(options) == 0:
		return record{}, noOption(l.need, false, more)
	}
	return record{}, l.offer(offer, options)
}

func (w *walk) takeMany(l lookup, chosen []record, among int) (record, Step) {
	parent := &l.parent.values
	if parent.records == nil {
		parent.records = map[string]Picked{}
	}
	var ids, labels []string
	var items, shown []any
	for _, r := range chosen {
		ids, labels = append(ids, r.id), append(labels, r.label)
		items, shown = append(items, r.values.Real.Item), append(shown, r.values.public.Item)
		parent.records[string(jsonvalue.Encode(r.values.Real.Item))] = l.picked(r)
	}
	all := record{id: manyID(ids), label: manyLabel(labels)}
	all.values.Real.Item, all.values.public.Item = items, shown
	return w.take(l, all, among)
}
