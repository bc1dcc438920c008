package playground

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/visible"
)

// card is how a confirmation stands now.
type card struct {
	ID      string     `json:"id"`
	Summary string     `json:"summary"`
	State   core.State `json:"state"`
	Alarm   string     `json:"alarm,omitempty"`
	Needs   []need     `json:"needs,omitempty"`
	Steps   []step     `json:"steps,omitempty"`
	// Unlisted counts the steps that are not kept.
	Unlisted int `json:"unlisted,omitempty"`
	// SendAt is set while it is approved and waits for that time.
	SendAt time.Time `json:"sendAt,omitzero"`
	EndsAt time.Time `json:"endsAt,omitzero"`

	successor string
}

type need struct {
	Who   string `json:"who"`
	Later bool   `json:"later"`
}

type step struct {
	Summary string     `json:"summary"`
	State   core.State `json:"state"`
}

func cardOf(c *core.Confirmation) card {
	shown := card{ID: c.ID, Summary: brief(cmp.Or(c.Summary, c.Title)), State: c.State, Alarm: kept(c.Alarm), EndsAt: c.EndsAt, successor: c.Successor}
	switch {
	case c.Undone:
		shown.State = core.StateUndone
	case c.State == core.StateScheduled:
		shown.SendAt = c.SendAt
	}
	for _, n := range c.Needs {
		shown.Needs = append(shown.Needs, need{brief(n.Who), n.Later})
	}
	for _, s := range c.Steps[:min(len(c.Steps), mostPrepared)] {
		shown.Steps = append(shown.Steps, step{brief(s.Summary), s.State})
	}
	shown.Unlisted = len(c.Steps) - len(shown.Steps)
	return shown
}

func brief(text string) string { return visible.Text(visible.Cut(text, mostLabel)) }

func (c card) timed() bool { return !c.SendAt.IsZero() || !c.EndsAt.IsZero() }

// noteCard starts the story of a hook's own request, which follows nobody's act.
func (r *room) noteCard(c *core.Confirmation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.announce()
	if at := r.cardAt(c.ID); at >= 0 {
		r.cards[at] = cardOf(c)
		return
	}
	if oldest := slices.IndexFunc(r.cards, func(c card) bool { return !c.timed() }); len(r.cards) >= mostCards && oldest >= 0 {
		r.cards = slices.Delete(r.cards, oldest, oldest+1)
	}
	r.cards = append(r.cards, cardOf(c))
	if c.RequestedBy.Platform == core.HookPlatform && c.State == core.StatePending {
		asked := core.Trace{Status: core.StatusNeedsConfirmation, Confirmation: c.ID}
		r.addOwnAct(label{"Asked by the hook", c.Hook}, turnOf(asked, requestsOf(c)))
	}
}

func (r *room) cardAt(id string) int {
	return slices.IndexFunc(r.cards, func(c card) bool { return c.ID == id })
}

// cardIn finds the confirmation whose id a button's holds.
func (r *room) cardIn(control string) string {
	if at := slices.IndexFunc(r.cards, func(c card) bool { return strings.Contains(control, c.ID) }); at >= 0 {
		return r.cards[at].ID
	}
	return ""
}

// latestOf follows a card to the one that has taken its place.
func (r *room) latestOf(id string) (latest *card) {
	for at := r.cardAt(id); at >= 0; at = r.cardAt(latest.successor) {
		latest = new(r.cards[at])
	}
	return latest
}
