package card

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

func scheduleOf(tool *catalog.Tool, env *expr.Env) (approval.Schedule, error) {
	if tool.SendAt == nil {
		return approval.Schedule{}, nil
	}
	value, _, err := tool.SendAt.Value(env)
	if err != nil || value == nil {
		return approval.Schedule{}, err
	}
	text, _ := value.(string)
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return approval.Schedule{}, blameFirstArg(tool.SendAt, messages.SendAtIsNoTime)
	}
	return approval.Schedule{At: at.UTC().Truncate(time.Microsecond), Late: tool.Late}, nil
}

// blameFirstArg names the argument that gives a value, so that the person is asked for it again.
func blameFirstArg(value *expr.Template, why messages.Message) error {
	failed := &expr.Error{Message: why}
	if args := value.Args(); len(args) > 0 {
		failed.Arg = args[0]
	}
	return failed
}

// justNow lets "now" pass, though the person took a moment to send it.
const justNow = time.Minute

// checkNotPast is for a time that a person has just given.
func (m *Manager) checkNotPast(r approval.Record) error {
	if at := r.Schedule.At; !at.IsZero() && at.Before(r.CreatedAt.Add(-justNow)) {
		return &flow.UnfitError{Cause: blameFirstArg(m.Catalog.ToolByName[r.Tool].SendAt, messages.TimeHasPassed)}
	}
	return nil
}

// sendOnTime rechecks a scheduled card whose time has come. It sets [Manager.Write], ends the card, or puts it off.
func (m *Manager) sendOnTime(ctx context.Context, c *Card) error {
	if !m.sameTool(c) {
		_, err := m.apply(ctx, c, approval.Voided{Reason: approval.ToolChanged})
		return err
	}
	// An override has done its work once the write is approved.
	voters, err := m.rightsOf(ctx, c, c.Voters(), nil)
	if err == nil {
		_, err = m.recheck(ctx, c, occasion{event: func(write approval.PreparedWrite, claim approval.Claim) approval.Event {
			return approval.SendTimeCame{Voters: voters, Write: write, Claim: claim}
		}})
	}
	switch refused, ok := refusal.As(err); {
	case !ok:
	case c.Phase() != state.Scheduled:
		err = nil
	default:
		_, err = m.apply(ctx, c, approval.Postponed{Why: refused.Message})
	}
	return err
}
