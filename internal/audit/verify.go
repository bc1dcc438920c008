package audit

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/internal/state"
)

// Report is what [Verify] found.
type Report struct {
	Chains, Events int
	// Unanchored counts the chains whose confirmation is gone, so that their end cannot be checked.
	Unanchored int
	// Breaks holds the first fault of each chain that has one.
	Breaks []Break
}

// Break is a fault in one confirmation's chain.
type Break struct {
	Confirmation state.ConfirmationID
	Problem      string
}

// Verify checks every chain's links, and its end against its confirmation. The bot may be writing meanwhile.
func Verify(ctx context.Context, store state.Records) (Report, error) {
	// Heads come first: every event that one names is then already there to be read.
	v := verifier{store: store, heads: map[state.ConfirmationID]state.AuditHead{}}
	for head, err := range store.AuditHeads(ctx) {
		if err != nil {
			return Report{}, err
		}
		v.heads[head.Confirmation] = head
	}
	var chain []state.AuditEvent
	for event, err := range store.Audit(ctx, state.AuditFilter{}) {
		if err == nil && len(chain) > 0 && chain[0].Confirmation != event.Confirmation {
			err, chain = v.check(ctx, chain[0].Confirmation, chain), chain[:0]
		}
		if err != nil {
			return Report{}, err
		}
		chain = append(chain, event)
	}
	if len(chain) > 0 {
		if err := v.check(ctx, chain[0].Confirmation, chain); err != nil {
			return Report{}, err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(v.heads)) {
		if err := v.check(ctx, id, nil); err != nil {
			return Report{}, err
		}
	}
	return v.report, nil
}

type verifier struct {
	store state.Records
	// heads are those whose chain has not been seen yet.
	heads  map[state.ConfirmationID]state.AuditHead
	report Report
}

func (v *verifier) check(ctx context.Context, id state.ConfirmationID, chain []state.AuditEvent) error {
	head, known := v.heads[id]
	delete(v.heads, id)
	problem := brokenLink(chain)
	if problem == "" && (!known || len(chain) != head.Seq) {
		// It may have been begun, added to or pruned since the heads were read.
		snapshot, err := v.store.Load(ctx, state.Query{Confirmation: id})
		switch now := snapshot.Confirmation; {
		case err != nil:
			return err
		case now == nil && len(chain) == 0:
			return nil
		case now == nil:
			v.report.Unanchored++
		case len(chain) > now.Status.AuditSeq:
			problem = fmt.Sprintf("event %d was not written by the bot", now.Status.AuditSeq+1)
		}
	}
	if problem == "" && known {
		problem = wrongEnd(chain, head)
	}
	v.report.Chains++
	v.report.Events += len(chain)
	if problem != "" {
		v.report.Breaks = append(v.report.Breaks, Break{id, problem})
	}
	return nil
}

func brokenLink(chain []state.AuditEvent) string {
	var previous []byte
	for i, event := range chain {
		if event.Seq != i+1 {
			return fmt.Sprintf("event %d was removed", i+1)
		}
		if !bytes.Equal(event.Hash, Hash(previous, event)) {
			return fmt.Sprintf("event %d was altered", event.Seq)
		}
		previous = event.Hash
	}
	return ""
}

func wrongEnd(chain []state.AuditEvent, head state.AuditHead) string {
	switch {
	case len(chain) < head.Seq:
		return fmt.Sprintf("only %d of its %d events are left: the rest were removed", len(chain), head.Seq)
	case head.Seq > 0 && !bytes.Equal(chain[head.Seq-1].Hash, head.Hash):
		return "its events were altered and hashed again"
	}
	return ""
}
