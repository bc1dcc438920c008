package flow

import (
	"maps"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/redact"
)

// Values are what one tool's expressions see.
type Values struct {
	// Real decides requests and rules.
	Real expr.Env
	// public is Real with its secrets masked.
	public expr.Env
	secret bool
	// Picked names the tool's own picks, as their labels read now.
	Picked []Picked
	// Nested are those that its lookups needed in turn, at any depth.
	Nested []Picked
	// records are those of which several were picked, by their JSON.
	records map[string]Picked
	// secrets are further ones, from values that were not kept.
	secrets []string
}

// Picked is a record as a card names it.
type Picked struct {
	Noun, Label, ID string
	// Private means that its menu is only for its person.
	Private bool
}

// Private reports whether a menu that comes from a tool, or from one of its lookups, is only for its person.
func Private(tool *catalog.Tool) bool {
	return tool.Request.API.Auth.Personal() || tool.Response.OnlyRequester ||
		slices.ContainsFunc(tool.Needs, func(need *catalog.Need) bool { return Private(need.Tool) })
}

// Secret reports whether a sensitive argument or a private field is in reach.
func (v Values) Secret() bool { return v.secret }

// Shown is the environment for everything that people and models see.
func (v Values) Shown() *expr.Env {
	if !v.secret {
		return &v.Real
	}
	return v.Real.Hiding(&v.public)
}

// At returns the values with another now() and uuid().
func (v Values) At(now time.Time, seed string) Values {
	v.Real.Now, v.public.Now = now, now
	v.Real.Seed, v.public.Seed = seed, seed
	return v
}

// Awaiting returns the values with blanks for what comes later.
func (v Values) Awaiting(later expr.Later) Values {
	v.Real = v.Real.Awaiting(later, v.public)
	return v
}

// knowing gives `steps` the answers of an earlier try.
func (v Values) knowing(learned expr.Learned) Values {
	v.Real.Known, v.public.Known = learned.Values, maps.Clone(learned.Values)
	for _, private := range learned.Private {
		v.public.Known[private], v.secret = expr.Mask, true
	}
	return v
}

// Public is the values with every secret masked, for expressions that also see an answer.
func (v Values) Public() expr.Env { return v.public }

// Secrets are the masked values as text, so that an API's echo of one can be removed.
func (v Values) Secrets() []string {
	if !v.secret {
		return nil
	}
	return slices.Concat(masked(v.Real.Args, v.public.Args), masked(v.Real.Needs, v.public.Needs), v.secrets)
}

// WithoutEchoes is an answer without the masked values. Only the arguments' are looked for when short:
// a looked-up record's short fields are too often the same as others by chance.
func (v Values) WithoutEchoes(body any) any {
	if !v.secret {
		return body
	}
	return redact.Echoes(redact.Secrets(body, v.Secrets()), masked(v.Real.Args, v.public.Args))
}

func masked(value, public any) []string {
	var texts []string
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		shown, isObject := public.(map[string]any)
		for key, inner := range value {
			if isObject {
				public = shown[key]
			}
			texts = append(texts, masked(inner, public)...)
		}
	case []any:
		shown, isList := public.([]any)
		for i, inner := range value {
			if isList && i < len(shown) {
				public = shown[i]
			}
			texts = append(texts, masked(inner, public)...)
		}
	default:
		if text := jsonvalue.Text(value); public == expr.Mask && text != "" {
			return []string{text}
		}
	}
	return texts
}

// Given are an operation's values with no lookup made. needs stand in for the answers.
func Given(tool *catalog.Tool, op Operation, world World, needs map[string]any) Values {
	w := walk{op: op, world: world}
	w.push(tool, nil, tool.Asked.WithDefaults(op.Args), tool.Asked.WithDefaults(op.Args), false)
	values := w.stack[0].values
	values.Real.Needs, values.public.Needs = needs, needs
	return values
}
