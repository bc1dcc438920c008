package flow

import (
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// Kept is as much of a tool's values as is read after approval, for a request that is sent without a recheck.
// It is a stored format.
type Kept struct {
	Args    jsonvalue.Object             `json:"args,omitempty"`
	Needs   jsonvalue.Object             `json:"needs,omitempty"`
	Headers map[string]map[string]string `json:"headers,omitempty"`
	Seed    string                       `json:"seed,omitempty"`
	// Masked is nil unless there are secrets.
	Masked *Masked `json:"masked,omitempty"`
}

// Masked is the public side of [Kept].
type Masked struct {
	Args    jsonvalue.Object `json:"args,omitempty"`
	Needs   jsonvalue.Object `json:"needs,omitempty"`
	Secrets []string         `json:"secrets,omitempty"`
}

// Keep drops the lookups that nothing reads after approval.
func (v Values) Keep(tool *catalog.Tool) Kept {
	kept := Kept{Args: v.Real.Args, Needs: jsonvalue.Object{}, Headers: map[string]map[string]string{}, Seed: v.Real.Seed}
	masked := &Masked{Args: v.public.Args, Needs: jsonvalue.Object{}}
	for _, name := range tool.NeedsAfterApproval() {
		kept.Needs[name], kept.Headers[name], masked.Needs[name] = v.Real.Needs[name], v.Real.Headers[name], v.public.Needs[name]
	}
	if v.secret {
		kept.Masked, masked.Secrets = masked, slices.Compact(slices.Sorted(slices.Values(v.Secrets())))
	}
	return kept
}

// Fill gives the arguments' blanks their values. secrets are those of them that may not be shown.
func (k Kept) Fill(f expr.Filler, secrets []string) (Kept, error) {
	masked := Masked{Args: k.Args, Needs: k.Needs}
	if k.Masked != nil {
		masked = *k.Masked
	}
	filled, secret, err := f.Fill(map[string]any(k.Args))
	k.Args, _ = filled.(map[string]any)
	masked.Args, _ = f.Shown(map[string]any(masked.Args)).(map[string]any)
	if masked.Secrets = slices.Concat(masked.Secrets, secrets); k.Masked != nil || len(secrets) > 0 || secret {
		k.Masked = &masked
	}
	return k, err
}

// Values takes the user, the context and now() from base.
func (k Kept) Values(base expr.Env) Values {
	base.Args, base.Needs, base.Headers, base.Seed = k.Args, k.Needs, map[string]map[string]string{}, k.Seed
	maps.Copy(base.Headers, k.Headers)
	v := Values{Real: base, public: base}
	if k.Masked != nil {
		v.public.Args, v.public.Needs, v.secrets, v.secret = k.Masked.Args, k.Masked.Needs, k.Masked.Secrets, true
	}
	return v
}
