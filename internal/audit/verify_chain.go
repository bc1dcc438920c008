package audit

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/internal/state"
)

// checkChains walks the stored chains and the marks side by side, so that a chain of which only marks are left is checked too.
func (v *verifier) checkChains(ctx context.Context, t state.TrailReader) error {
	for chain, err := range t.Chains(ctx) {
		if err != nil {
			return err
		}
		for len(v.marks) > 0 && v.marks[0].ID < chain.ID {
			v.checkChain(state.Chain{ID: v.marks[0].ID})
		}
		v.checkChain(chain)
	}
	for len(v.marks) > 0 {
		v.checkChain(state.Chain{ID: v.marks[0].ID})
	}
	return nil
}

// marked is a chain and all that names its end.
type marked struct {
	state.Chain
	marks []mark
	// covered is the last event that is in a checkpoint or waits for one.
	covered int
	lasted  int64
}

func (v *verifier) checkChain(chain state.Chain) {
	c := marked{Chain: chain, covered: chain.WaitingSeq, lasted: chain.WaitingAt.UnixMicro()}
	for ; len(v.marks) > 0 && v.marks[0].ID == chain.ID; v.marks = v.marks[1:] {
		m := v.marks[0]
		c.marks, c.covered, c.lasted = append(c.marks, m), max(c.covered, m.Seq), max(c.lasted, m.Lasted)
	}
	if len(c.Events) == 0 && c.Head == nil && c.lasted < v.removable {
		return
	}
	v.Chains++
	v.Events += len(c.Events)
	if c.Waiting > 0 {
		v.Waiting++
	}
	if c.Head == nil && v.end.Unmigrated {
		v.Unanchored++
	}
	problem := c.missing()
	if problem == "" {
		problem = v.altered(c)
	}
	if problem != "" {
		v.Breaks = append(v.Breaks, Break{c.ID, problem})
	}
}

func (c marked) missing() string {
	for i, event := range c.Events {
		if event.Seq != i+1 {
			return fmt.Sprintf("event %d was removed", i+1)
		}
	}
	written := c.covered
	if c.Head != nil {
		written = max(written, c.Head.Seq)
	}
	if len(c.Events) < written {
		return fmt.Sprintf("only %d of its %d events are left: the rest were removed", len(c.Events), written)
	}
	return ""
}

// altered is for a chain that misses no event.
func (v *verifier) altered(c marked) string {
	links := linksOf(v.keys, c.Events)
	matching := slices.DeleteFunc(slices.Clone(c.marks), func(m mark) bool { return m.Seq < 1 || !bytes.Equal(m.Sum, links[m.Seq-1].sum) })
	vouched := func(seq int) bool {
		return slices.ContainsFunc(matching, func(m mark) bool { return m.Doubted < seq && seq <= m.Seq })
	}
	for i, l := range links {
		switch seq := i + 1; {
		case l.recognised() || vouched(seq):
		case len(links) > 1 && !slices.ContainsFunc(links, link.recognised):
			return "its events were altered, or no checkpoint saw them before their key was dropped"
		default:
			return fmt.Sprintf("event %d was altered", seq)
		}
	}
	switch head := c.Head; {
	case len(matching) < len(c.marks), head != nil && head.Seq > 0 && !bytes.Equal(c.Events[head.Seq-1].Hash, head.Hash):
		return "its events were altered and hashed again"
	case head != nil && len(c.Events) > head.Seq:
		return fmt.Sprintf("event %d was not written by the bot", head.Seq+1)
	}
	h := v.end.header
	for i, l := range links {
		switch event := c.Events[i]; {
		case l.unkeyed && h.needsKey() && !vouched(event.Seq):
			return fmt.Sprintf("event %d was not written by the bot: its hash has no key", event.Seq)
		case l.unkeyed && h.signed():
			v.Unkeyed++
		case !l.recognised():
			v.Vouched++
		case slices.Contains(h.FirstKeys, l.key) && event.At.Before(h.SignedSince):
			// A bot signs before its first event, so this one had checkpoints before these.
			v.fault("events with a key are older than the first signed checkpoint: the checkpoints were removed or replaced")
		}
	}
	// Where the checkpoints are at fault, this may be true of every chain.
	if len(c.Events) > c.covered && !v.end.Unmigrated && len(v.Faults) == 0 {
		return fmt.Sprintf("event %d is in no checkpoint, and waits for none", c.covered+1)
	}
	return ""
}
