package flow

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// A step or an undo is an operation of its own, whose arguments come from its caller's values
// and whose picks are kept among its caller's.

// Rest narrows a further try at a plan to what the earlier ones left. It is a stored format.
type Rest struct {
	// Only are the keys of the steps to make. It is nil if no step stands.
	Only []string `json:"only,omitempty"`
	// Seeds are those of the steps that may have happened, so that their idempotency keys stay.
	Seeds map[string]string `json:"seeds,omitempty"`
	// Learned is from the answers of the steps that stand.
	Learned expr.Learned `json:"learned,omitzero"`
	// Stand counts those.
	Stand int `json:"stand,omitempty"`
}

// Item is one request that a plan will make.
type Item struct {
	*catalog.Step
	// Key tells it from the plan's others, and is the same in every try.
	Key string
	// Values are the plan's, with the item and a seed of its own.
	Values Values
	// Picked names the item, if it is a picked record.
	Picked []Picked
}

// Expand lists a plan's requests. It makes no lookup, so one that is too long is refused at once.
func Expand(plan *catalog.Tool, values Values, rest Rest) (items []Item, err error) {
	values = values.knowing(rest.Learned)
	wanted := map[string]bool{}
	for _, key := range rest.Only {
		wanted[key] = true
	}
	for _, step := range plan.Steps {
		made, err := itemsOf(step, values)
		if err != nil {
			return nil, &UnfitError{Cause: err}
		}
		for _, item := range made {
			if rest.Only != nil && !wanted[item.Key] {
				continue
			}
			if holds, err := Holds(step.When, item.Values); err != nil {
				return nil, &UnfitError{Cause: err}
			} else if !holds {
				continue
			}
			seed, kept := rest.Seeds[item.Key]
			if !kept {
				seed = digest.Of(values.Real.Seed, item.Key)
			}
			item.Values = item.Values.At(values.Real.Now, seed)
			if items = append(items, item); len(items) > catalog.MaxRequests {
				return nil, refusal.New(refusal.TooLarge, messages.PlanTooLong(catalog.MaxRequests))
			}
		}
	}
	if len(items) == 0 {
		return nil, &refusal.Error{Code: refusal.NotFound, Message: messages.PlanEmpty, RecordGone: true}
	}
	return items, nil
}

// Holds is true for no condition.
func Holds(when *expr.Template, values Values) (bool, error) {
	if when == nil {
		return true, nil
	}
	return when.Bool(&values.Real)
}

func itemsOf(step *catalog.Step, values Values) (items []Item, err error) {
	if step.Each == nil {
		return []Item{{Step: step, Key: step.ID, Values: values}}, nil
	}
	// The condition may be there because the list is not.
	if !step.When.Uses(expr.RootItem) {
		if holds, err := Holds(step.When, values); !holds {
			return nil, err
		}
	}
	each, _, err := step.Each.Value(&values.Real)
	list, isList := each.([]any)
	if err != nil {
		return nil, err
	} else if !isList && each != nil {
		return nil, &expr.Error{Message: messages.EachIsNoList(step.ID)}
	}
	public, _, _ := step.Each.Value(values.Shown()) // Without it, every item is masked.
	shown, _ := public.([]any)
	seen := map[string]int{}
	for i, value := range list {
		item := Item{Step: step, Values: values}
		item.Values.Real.Item, item.Values.public.Item = value, expr.Mask
		if i < len(shown) && masks(shown[i], value) {
			item.Values.public.Item = shown[i]
		}
		// A record is known by its id, since the rest of it may change between tries.
		identity := string(jsonvalue.Encode(value))
		if picked, is := values.records[identity]; is {
			identity, item.Picked = picked.ID, []Picked{picked}
		} else if record, _ := value.(map[string]any); record["id"] != nil {
			identity = jsonvalue.Text(record["id"])
		}
		seen[identity]++
		item.Key = step.ID + ":" + digest.Of(identity, strconv.Itoa(seen[identity]))
		items = append(items, item)
	}
	return items, nil
}

// masks reports whether public is a value with nothing changed but what is masked.
func masks(public, value any) bool {
	switch public := public.(type) {
	case map[string]any:
		object, _ := value.(map[string]any)
		return maps.EqualFunc(public, object, masks)
	case []any:
		list, _ := value.([]any)
		return slices.EqualFunc(public, list, masks)
	}
	return public == expr.Mask || jsonvalue.Equal(public, value)
}

// Call is a step's or an undo's arguments and picks, which may hold blanks. It is a stored format.
type Call struct {
	Tool  string           `json:"tool"`
	Args  jsonvalue.Object `json:"args,omitempty"`
	Picks jsonvalue.Object `json:"picks,omitempty"`
	// Shown is Args with its secrets masked, if its caller has any.
	Shown jsonvalue.Object `json:"shown,omitempty"`
}

// CallOf works a call out from its caller's values.
func CallOf(declared catalog.Call, caller Values) (call Call, err error) {
	call.Tool = declared.Tool.Name
	if call.Args, err = Object(declared.Args, &caller.Real); err != nil {
		return call, err
	}
	if call.Picks, err = Object(declared.Picks, &caller.Real); err != nil || !caller.secret {
		return call, err
	}
	call.Shown, err = Object(declared.Args, caller.Shown())
	return call, err
}

// GivenPicks reads a lookup's name to a record's id or, where several may be picked, a list of ids.
func GivenPicks(tool *catalog.Tool, given map[string]any) (picks []Pick, err error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		owner, need := tool.NeedNamed(name)
		if need == nil || need.Choose == nil {
			return nil, refusal.New(refusal.InvalidInput, messages.NoSuchMenu(tool.Title, name))
		}
		list, isList := given[name].([]any)
		if !isList {
			list = []any{given[name]}
		}
		var ids []string
		for _, id := range list {
			if text := jsonvalue.Text(id); jsonvalue.IsScalar(id) && text != "" {
				ids = append(ids, text)
			}
		}
		if len(ids) == 0 || len(ids) < len(list) || isList && need.Choose.Many == 0 {
			return nil, refusal.New(refusal.InvalidInput, messages.PickIDUnfit(name))
		}
		pick := Pick{Key: PickKey(owner, need), ID: ids[0], Given: true}
		if need.Choose.Many > 0 {
			pick.ID = manyID(ids)
		}
		picks = append(picks, pick)
	}
	return picks, nil
}

// Within is the operation of the call under a key, with the picks that have been made for it.
func (o Operation) Within(key string, call Call, caller Values) Operation {
	inner := Operation{Tool: call.Tool, Args: call.Args, Started: o.Started, Seed: caller.Real.Seed}
	for _, pick := range o.Picks {
		if own, is := strings.CutPrefix(pick.Key, key+"/"); is {
			pick.Key = own
			inner.Picks = append(inner.Picks, pick)
		}
	}
	if own, is := strings.CutPrefix(o.Reopen, key+"/"); is {
		inner.Reopen, inner.Search = own, o.Search
	}
	return inner
}

// KeepPicks is the inverse of [Operation.Within], for the picks that were not given.
func (o *Operation) KeepPicks(key string, inner Operation) {
	o.Picks = slices.DeleteFunc(o.Picks, func(pick Pick) bool { return strings.HasPrefix(pick.Key, key+"/") })
	for _, pick := range inner.Picks {
		if pick.Key = key + "/" + pick.Key; !pick.Given {
			o.Picks = append(o.Picks, pick)
		}
	}
}

func (p Pick) ofCall() bool { return strings.Contains(p.Key, "/") }

// PickError is a menu of a step's or an undo's lookup, which comes up only while the card is being made.
type PickError struct{ Offer Offer }

func (e *PickError) Error() string { return "a pick is needed for " + e.Offer.Key }

// AsOffer finds the menu of a [PickError].
func AsOffer(err error) (Offer, bool) {
	if found, ok := errors.AsType[*PickError](err); ok {
		return found.Offer, true
	}
	return Offer{}, false
}

// NeedsPick offers the menu of the call under a key. what names the call.
func NeedsPick(key string, offer Offer, what messages.Message) error {
	offer.Key, offer.For, offer.Options = key+"/"+offer.Key, what, slices.Clone(offer.Options)
	for i := range offer.Options {
		offer.Options[i].Key = offer.Key
	}
	return &PickError{offer}
}
