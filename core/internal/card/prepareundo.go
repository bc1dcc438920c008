package card

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/duration"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// inDoubt are the refusals of an undo that do not show that there is none.
var inDoubt = []refusal.Code{refusal.APIError, refusal.Forbidden, refusal.NotConnected}

// addUndo puts the undo of the write at a position on the card, if it is one that is sent by itself.
func (p *preparation) addUndo(ctx context.Context, index int, key string, tool *catalog.Tool, values flow.Values) error {
	if !tool.SendsUndo(p.tool) {
		return nil
	}
	after, err := lasts(tool.Undo, &values.Real)
	if err != nil {
		return &flow.UnfitError{Cause: err}
	}
	holds, err := flow.Holds(tool.Undo.When, values)
	if err != nil {
		return &flow.UnfitError{Cause: err}
	} else if !holds && after == 0 {
		return nil
	}
	// Each try's undo has an idempotency key of its own, even where its write keeps an earlier one's.
	caller := values.At(values.Real.Now, digest.Of(values.Real.Seed, "undo", strconv.Itoa(len(p.origin.Tries))))
	what := messages.UndoOf(tool.Undo.Tool.Title)
	own, err := p.resolve(ctx, key+":undo", what, tool.Undo.Call, p.awaiting(caller, ofRequest(index)), nil)
	// Where there is nothing to undo, an undo that cannot be made is no loss. One that is only forbidden may be an earlier grant's.
	if refused, ok := refusal.As(err); ok && !holds && !refused.Code.Temporary() && !slices.Contains(inDoubt, refused.Code) {
		return nil
	} else if err != nil {
		return err
	}
	step, err := p.describe(tool.Undo.Tool, own, p.writes+len(p.undos))
	if err != nil {
		return within(what, err, nil)
	}
	step.Undoes = &approval.Undoes{Step: index, After: after}
	step.Judged = tool.Undo.Tool.Response.FailedWhen != nil || tool.Undo.Tool.Follow != nil
	if after > 0 && len(step.Request.Blanks(p.write.Blanks)) == 0 {
		step.Undoes.Grant = grantKey(tool.Undo.Tool, step.Request)
	}
	if !holds || !p.tool.IsPlan() {
		if p.earlier, err = p.m.earlierGrant(ctx, step); err != nil {
			return err
		}
	}
	if !holds && !p.earlier.Stands && !slices.Contains(p.origin.LostGrants, step.Undoes.Grant) {
		return p.checkLookupsFollowed(p.earlier)
	}
	p.undos = append(p.undos, step)
	p.cover(access.Subject{Tool: tool.Undo.Tool, Values: own, Undo: true})
	return nil
}

// checkLookupsFollowed has the turn start again if an undo has ended since it began. Its lookups may have seen the access still there.
func (p *preparation) checkLookupsFollowed(earlier approval.Earlier) error {
	if m := p.m; earlier.EndedAt.After(m.Loaded.Now) && earlier.EndedAt.After(m.SeenUndoEnd) {
		m.SeenUndoEnd = earlier.EndedAt
		return earlierGrantBusy()
	}
	return nil
}

func earlierGrantBusy() error {
	return &refusal.Error{Code: refusal.Unavailable, Message: messages.EarlierUndoBusy, Brief: true}
}

// lasts is zero for an undo that has no `after`.
func lasts(undo *catalog.Undo, env *expr.Env) (time.Duration, error) {
	if undo.After == nil {
		return 0, nil
	}
	value, _, err := undo.After.Value(env)
	text, _ := value.(string)
	if after, unread := duration.Parse(text); err == nil && unread == nil && after > 0 {
		return after, nil
	}
	return 0, blameFirstArg(undo.After, messages.AfterUnfit)
}

// grantKey leaves out the idempotency key, which is never the same twice. It takes in the API,
// since two at one address may be different accounts.
func grantKey(tool *catalog.Tool, prepared request.Prepared) string {
	prepared.Headers = maps.Clone(prepared.Headers)
	maps.DeleteFunc(prepared.Headers, func(name, _ string) bool { return strings.EqualFold(name, tool.Request.IdempotencyHeader) })
	return digest.Of("grant", tool.Request.API.Name, string(jsonvalue.Encode(prepared)))
}

// earlierGrant finds the card that last had the same timed undo.
func (s *Set) earlierGrant(ctx context.Context, undo approval.Step) (approval.Earlier, error) {
	if undo.Undoes.Grant == "" {
		return approval.Earlier{}, nil
	}
	snapshot, err := s.Store.Load(ctx, state.Query{Grant: undo.Undoes.Grant})
	if err != nil {
		return approval.Earlier{}, fmt.Errorf("looking for an earlier grant: %w", err)
	} else if snapshot.Confirmation == nil {
		return approval.Earlier{}, nil
	}
	c, err := s.open(ctx, *snapshot.Confirmation)
	if err != nil {
		return approval.Earlier{}, err
	}
	return approval.EarlierGrant(c.Record, undo.Undoes.Grant, s.Now()), nil
}

// keepUndoCall stores what a press of Undo would ask for.
func (p *preparation) keepUndoCall(values flow.Values) error {
	undo := p.tool.Undo
	if undo == nil {
		return nil
	}
	holds, err := flow.Holds(undo.When, values)
	if err == nil && (holds || !p.tool.IsPlan() && len(p.undos) > 0) {
		p.write.Undo = &flow.Call{}
		*p.write.Undo, err = flow.CallOf(undo.Call, values)
	}
	if err != nil {
		return &flow.UnfitError{Cause: err}
	}
	return nil
}

// decidesOnUndo reports whether a tool's lookups say if access is to end. No stored fact is recent enough for that.
func decidesOnUndo(tool *catalog.Tool) bool {
	for _, step := range tool.Steps {
		if decidesOnUndo(step.Tool) {
			return true
		}
	}
	return tool.SendsUndo(nil) && tool.Undo.When != nil
}
