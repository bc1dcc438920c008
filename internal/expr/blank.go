package expr

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// An expression that reads an answer which has not come, or sent_at(), cannot be worked out when a card is made.
// It gives a marker instead, which travels like any text. Its [Blank] holds all that is needed to work it out
// later, without the configuration. A marker is made from a secret seed, so no other text can pass for one.

// What a blank can wait for, besides [StepAnswer].
const (
	Body   = "body"
	SentAt = "sent_at()"
)

// StepAnswer is what a blank waits for that reads a step's answer.
func StepAnswer(id string) string { return "steps." + id }

// MarkerName matches a marker without its last character. That is a quote, so that the way
// in which it has been escaped tells how the blank's value must be.
const MarkerName = `blank[0-9a-v]{22}`

var marker = regexp.MustCompile(`(` + MarkerName + `)"`)

// Blank is an expression that waits. It is a stored format.
type Blank struct {
	Source string `json:"source"`
	// Given are its references that were known, and Awaits gives the request that each of the others waits for.
	Given  jsonvalue.Object `json:"given,omitempty"`
	Awaits map[string]int   `json:"awaits,omitempty"`
	// Secret means that Given holds something that is masked.
	Secret bool `json:"secret,omitempty"`
}

// Blanks are by the names of their markers.
type Blanks map[string]Blank

// Later is what an [Env] does not know yet.
type Later struct {
	// Blanks gathers them.
	Blanks Blanks
	Seed   string
	// Requests gives the position of the request behind [Body], [SentAt] or a [StepAnswer].
	Requests map[string]int
	public   *Env
}

// Awaiting is the environment with blanks for what comes later. public is as for [Env.Hiding].
func (e Env) Awaiting(later Later, public Env) Env {
	later.public, e.later = &public, &later
	return e
}

// awaited names what a reference would wait for.
func (r *reference) awaited() string {
	if r.root == RootSteps {
		return StepAnswer(r.name())
	}
	return (&reference{root: r.root}).String()
}

func (m *machine) waits(e *expression) bool {
	later := m.env.later
	return later != nil && slices.ContainsFunc(e.references, func(ref *reference) bool {
		_, awaited := later.Requests[ref.awaited()]
		return awaited || e.plain == nil && ref.root == RootArgs && len(later.Blanks.In(ref.read(m.env))) > 0
	})
}

func (m *machine) leaveBlank(e *expression) string {
	later := m.env.later
	blank := Blank{Source: e.source, Given: jsonvalue.Object{}, Awaits: map[string]int{}}
	for _, ref := range e.references {
		if request, awaited := later.Requests[ref.awaited()]; awaited {
			blank.Awaits[ref.String()] = request
		} else if value := ref.read(m.env); !isMissing(value) {
			blank.Given[ref.String()] = m.export(value)
			blank.Secret = blank.Secret || !jsonvalue.Equal(value, ref.read(later.public))
		}
	}
	name := "blank" + digest.Of(later.Seed, string(encode(blank)))
	later.Blanks[name] = blank
	return name + `"`
}

var markerName = regexp.MustCompile(MarkerName)

// In names the blanks in a free-form value, and those that they are made of.
func (b Blanks) In(value any) (names []string) {
	if len(b) == 0 {
		return nil
	}
	switch value := value.(type) {
	case string:
		for _, name := range markerName.FindAllString(value, -1) {
			if blank, known := b[name]; known {
				names = append(append(names, name), b.In(map[string]any(blank.Given))...)
			}
		}
	case []any:
		for _, item := range value {
			names = append(names, b.In(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			names = append(names, b.In(value[key])...)
		}
	}
	return names
}

// Label is how a card shows a blank: as it was written, and with the values that it is worked out from.
func (b Blanks) Label(name string) string {
	blank := b[name]
	words := []string{strings.Join(strings.Fields(blank.Source), " ")}
	for _, ref := range slices.Sorted(maps.Keys(blank.Given)) {
		shown := Mask
		if !blank.Secret {
			shown = jsonvalue.Text(b.Labelled(blank.Given[ref]))
		}
		words = append(words, ref+" = "+shown)
	}
	return "‹" + strings.Join(words, ", ") + "›"
}

// IsLabel reports whether a text looks like what [Blanks.Label] gives.
func IsLabel(text string) bool {
	return strings.HasPrefix(text, "‹") && strings.HasSuffix(text, "›")
}

// Labelled is a free-form value with a label for each blank.
func (b Blanks) Labelled(value any) any {
	return b.replace(value, func(name string) any { return b.Label(name) })
}

// replace gives a marker that stands alone its value's own type.
func (b Blanks) replace(value any, with func(name string) any) any {
	if len(b) == 0 {
		return value
	}
	switch value := value.(type) {
	case string:
		if name, quoted := strings.CutSuffix(value, `"`); quoted && b[name].Source != "" {
			return with(name)
		}
		return marker.ReplaceAllStringFunc(value, func(found string) string {
			if name := strings.TrimSuffix(found, `"`); b[name].Source != "" {
				return jsonvalue.Text(with(name))
			}
			return found
		})
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = b.replace(item, with)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, item := range value {
			object[key] = b.replace(item, with)
		}
		return object
	}
	return value
}

// Learned is what blanks need of one request, by reference. It is a stored format.
type Learned struct {
	Values jsonvalue.Object `json:"values,omitempty"`
	// Private are those of them that may not be shown.
	Private []string `json:"private,omitempty"`
	// Answered tells a field that the answer lacks from an answer that never came.
	Answered bool `json:"answered,omitempty"`
}

// Learn reads references from a request's answer. public is that answer as it may be shown.
func Learn(references []string, answer, public any) Learned {
	learned := Learned{Values: jsonvalue.Object{}, Answered: true}
	for _, written := range references {
		for ref := range compileStored(written).references(RootBody | RootSteps) {
			within := reference{root: RootBody, path: ref.path}
			if ref.root == RootSteps {
				within.path = ref.path[1:]
			}
			if value := within.read(&Env{Body: answer}); !isMissing(value) {
				if learned.Values[written] = value; !jsonvalue.Equal(value, within.read(&Env{Body: public})) {
					learned.Private = append(learned.Private, written)
				}
			}
		}
	}
	return learned
}

// compileStored is for an expression that has been compiled before, and so is not held against a scope.
func compileStored(source string) *Template {
	t, _ := Compile(opening+source+" "+closing, Scope{Roots: ^Root(0), stored: true})
	return t
}

// Filler works blanks out.
type Filler struct {
	Blanks Blanks
	// Learned is by the position of the request.
	Learned map[int]Learned
	// Now is now().
	Now time.Time
}

// Scalar is a blank's value, which must be one number or text. secret means that it may not be shown.
func (f Filler) Scalar(name string) (value any, secret bool, err error) {
	defer catch(&err)
	if value, secret = f.value(name); !jsonvalue.IsScalar(value) {
		return nil, false, failure(messages.BlankNotScalar(f.Blanks.Label(name), kindOf(value)))
	}
	return value, secret, nil
}

// Show is a blank's value, a mask or, while it has no value, its label.
func (f Filler) Show(name string) any {
	waits := slices.ContainsFunc(slices.Collect(maps.Values(f.Blanks[name].Awaits)), func(request int) bool { return f.Learned[request].Values == nil })
	if waits { // This only spares a long plan the compiling.
		return f.Blanks.Label(name)
	}
	switch value, secret, err := f.Scalar(name); {
	case err != nil:
		return f.Blanks.Label(name)
	case secret:
		return Mask
	default:
		return value
	}
}

// Shown is a free-form value with each blank as [Filler.Show] gives it.
func (f Filler) Shown(value any) any { return f.Blanks.replace(value, f.Show) }

// Fill gives each blank in a free-form value its own, of any kind. secret means that one may not be shown.
func (f Filler) Fill(value any) (filled any, secret bool, err error) {
	defer catch(&err)
	filled, secret = f.fill(value)
	return filled, secret, nil
}

func (f Filler) fill(value any) (filled any, secret bool) {
	filled = f.Blanks.replace(value, func(name string) any {
		value, hidden := f.value(name)
		secret = secret || hidden
		return value
	})
	return filled, secret
}

// Needs are the requests whose answers a blank reads. One that reads none is tried out, so that it fails now if it ever would.
func (b Blanks) Needs(name string, now time.Time) (requests []int, err error) {
	trial := Filler{Blanks: b, Learned: map[int]Learned{}, Now: now}
	for _, part := range b.In(name) {
		for ref, request := range b[part].Awaits {
			if ref != SentAt {
				requests = append(requests, request)
			}
			trial.Learned[request] = Sent(now)
		}
	}
	if requests == nil {
		_, _, err = trial.Scalar(name)
	}
	if failed, ok := errors.AsType[*Error](err); ok {
		failed.Arg = cmp.Or(append(compileStored(b[name].Source).Args(), failed.Arg)...)
	}
	return requests, err
}

// Sent is what is learned of a request as it leaves.
func Sent(at time.Time) Learned {
	return Learned{Values: jsonvalue.Object{SentAt: at.UTC().Format(time.RFC3339)}}
}

func (f Filler) value(name string) (value any, secret bool) {
	blank := f.Blanks[name]
	env := &Env{Known: map[string]any{}, knownOnly: true, Now: f.Now, Seed: name}
	secret = blank.Secret
	for ref, given := range blank.Given {
		value, hidden := f.fill(given)
		env.Known[ref], secret = value, secret || hidden
	}
	for ref, request := range blank.Awaits {
		learned := f.Learned[request]
		value, has := learned.Values[ref]
		switch {
		case ref == SentAt && has:
			env.Known[ref], _ = time.Parse(time.RFC3339, text(value)) // The engine wrote it.
		case ref == SentAt || !learned.Answered:
			panic(failure(messages.BlankUnanswered(f.Blanks.Label(name))))
		case has:
			env.Known[ref], secret = value, secret || slices.Contains(learned.Private, ref)
		}
	}
	t := compileStored(blank.Source)
	if t == nil {
		panic(failure(messages.ExprUnsupported))
	}
	m := newMachine(env, false)
	return m.export(there(m.run(t.parts[0].expression))), secret
}
