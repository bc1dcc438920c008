// Package flow decides the next step of an operation. It does no I/O: the engine
// performs the step, records what it learned, and asks again.
//
//	the operation has                         next step
//	a field that the person must give         Ask
//	a lookup with no fresh fact               LookUp
//	a lookup with no evident pick             Offer
//	no option, a lost record, a bad mapping   Stop
//	everything, and it is valid               Ready
package flow

import (
	"maps"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// Operation is one request for a tool, as far as the person has decided it. Its
// frames are rebuilt from it at each step, so that a changed argument redoes just
// the lookups that depend on it. It is a stored format.
type Operation struct {
	Tool string `json:"tool"`
	// Args are the person's own: no defaults and no fills.
	Args  jsonvalue.Object `json:"args,omitempty"`
	Picks []Pick           `json:"picks,omitempty"`
	// Words is the message that began it.
	Words string `json:"words,omitempty"`
	// Started and Seed are now() and uuid() for its lookups, so that reading one
	// again makes the same request.
	Started time.Time `json:"started"`
	Seed    string    `json:"seed"`
	// Reopen is the key of a lookup whose menu must be offered, narrowed by Search.
	Reopen string `json:"reopen,omitempty"`
	Search string `json:"search,omitempty"`
	// Hidden are arguments to mask that the tool does not, since they come from what another card masks.
	Hidden []string `json:"hidden,omitempty"`
	Rest   Rest     `json:"rest,omitzero"`
	// Unheard means that a value was typed while a secret was awaited, so that no model may learn the values.
	Unheard bool `json:"unheard,omitempty"`
	// Assumed are the picks that the last step made alone. They are said in that turn, and so not stored.
	Assumed []Assumption `json:"-"`
}

// Assumption is a pick that its person neither made nor named with a value.
type Assumption struct {
	Picked
	// Only means that there was no other option.
	Only bool
}

// Pick is one record of a lookup.
type Pick struct {
	Key string `json:"key"`
	// Source is a digest of the lookup's arguments. Empty stands for any.
	Source string `json:"source,omitempty"`
	// Scope is Source without the optional arguments, which only narrow a list. It is set where the pick is remembered.
	Scope string `json:"scope,omitempty"`
	ID    string `json:"id"`
	Label string `json:"label"`
	// Search is what the API was asked for to find it.
	Search string `json:"search,omitempty"`
	// Among is how many options there were.
	Among int `json:"among,omitempty"`
	// Given means that it was named by its id, and so is refused, not offered again, if it is no option.
	Given bool `json:"given,omitempty"`
}

// Clone returns a copy that can be changed without touching o.
func (o Operation) Clone() Operation {
	args := make(jsonvalue.Object, len(o.Args))
	maps.Copy(args, o.Args)
	o.Args, o.Picks = args, slices.Clone(o.Picks)
	return o
}

// Choose records a pick from a menu.
func (o *Operation) Choose(pick Pick) {
	o.Picks = append(slices.DeleteFunc(slices.Clone(o.Picks), pick.sameLookup), pick)
	o.Reopen, o.Search = "", ""
}

// Take is [Operation.Choose] for an option, with the values that it replaces.
func (o *Operation) Take(option Option) {
	o.Choose(option.Pick)
	for name, value := range option.Sets {
		if o.Args[name] = value; value == nil {
			delete(o.Args, name)
		}
	}
}

// Reopened is a copy that offers the menu of one of its picks again.
func (o Operation) Reopened(pick Pick) Operation {
	o = o.Clone()
	o.Picks, o.Reopen, o.Search = slices.DeleteFunc(o.Picks, pick.sameLookup), pick.Key, ""
	return o
}

// Shown are the arguments that are not Hidden.
func (o Operation) Shown() jsonvalue.Object {
	shown := maps.Clone(o.Args)
	maps.DeleteFunc(shown, func(name string, _ any) bool { return slices.Contains(o.Hidden, name) })
	return shown
}

// HasPicksOf reports whether it has made every pick that another has, and the same way.
func (o Operation) HasPicksOf(other Operation) bool {
	return !slices.ContainsFunc(other.Picks, func(wanted Pick) bool {
		return !slices.ContainsFunc(o.Picks, func(made Pick) bool { return made.Key == wanted.Key && made.ID == wanted.ID })
	})
}

// CanGoBack reports whether any pick had an alternative.
func (o *Operation) CanGoBack() bool { return o.lastChoice() >= 0 }

// GoBack undoes the last pick that had an alternative, and those after it.
func (o *Operation) GoBack() {
	if last := o.lastChoice(); last >= 0 {
		o.Reopen, o.Search = o.Picks[last].Key, ""
		o.Picks = slices.Clone(o.Picks[:last])
	}
}

func (o *Operation) lastChoice() int {
	for i, pick := range slices.Backward(o.Picks) {
		if pick.Among > 1 {
			return i
		}
	}
	return -1
}

func (p Pick) sameLookup(other Pick) bool {
	return p.Key == other.Key && (p.Source == other.Source || p.Source == "" || other.Source == "")
}

// Fact is a lookup's answer.
type Fact struct {
	// Body is free-form JSON.
	Body    any               `json:"body"`
	Headers map[string]string `json:"headers,omitempty"`
	// More means that the API has further pages.
	More bool `json:"more,omitempty"`
}

// Preference is what a request says about a menu's options.
type Preference struct {
	// Found means that it singles out the option at Index.
	Found bool
	Index int
	// Unclear means that it speaks of some options without singling one out.
	Unclear bool
}

// World is all that a step may depend on, apart from the operation.
type World struct {
	User    expr.User
	Context map[string]any
	// Fact returns the fact under key, if it is no older than ttl.
	Fact func(key string, ttl time.Duration) (Fact, bool)
	// Remembered are picks from earlier operations that may be reused.
	Remembered []Pick
	// Prefer says what the person's words make of a menu. It may be nil.
	Prefer func(labels []string) Preference
	// Pinned allows nothing but the operation's own picks, each strictly by its id.
	Pinned bool
	// Named are the fields that the person has just given. One that singles out a record answers even a reopened menu.
	Named []string
	// Asks makes no pick alone, not even of the only option.
	Asks bool
	// Renames lets a pick replace a value that names no record.
	Renames bool
	// MenuFirst goes to the reopened menu without asking for missing fields on the way.
	MenuFirst bool
	// Shown, if not nil, is the operation's arguments with its caller's secrets masked.
	Shown map[string]any
	// Blanks may be in its arguments, which are then checked only once they are filled.
	Blanks expr.Blanks
}
