package card

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
)

// statusReads takes a tool that may be nil.
func statusReads(tool *catalog.Tool) (reads approval.StatusReads) {
	if tool != nil && tool.Follow != nil {
		reads.FollowEvery, reads.FollowFor = tool.Follow.Every, tool.Follow.Timeout
	}
	reads.Settle = tool != nil && tool.Settle != nil
	return reads
}

// statusCheck is nil for a tool that declares no status read.
func statusCheck(tool *catalog.Tool, values flow.Values) *approval.StatusCheck {
	if tool.Settle == nil && tool.Follow == nil {
		return nil
	}
	return &approval.StatusCheck{Args: values.Real.Args, Needs: values.Real.Needs, Headers: values.Real.Headers}
}

// toolToRead is nil if a request's tool is gone or has moved: a read of another system says nothing about this write.
func (m *Manager) toolToRead(c *Card, index int) *catalog.Tool {
	step := c.Step(index)
	tool := m.Catalog.ToolByName[cmp.Or(step.Tool, c.Tool)]
	if tool != nil && c.Unreadable == nil && !strings.HasPrefix(step.Request.URL, tool.Request.API.BaseURL+"/") {
		return nil
	}
	return tool
}

// ReadStatus makes a card's declared read, as its requester. A read that fails proves nothing.
func (m *Manager) ReadStatus(ctx context.Context, c *Card, asked approval.ReadStatus) approval.StatusRead {
	tool := m.toolToRead(c, asked.Step)
	read := tool.Settle
	if asked.Following {
		read = tool.Follow
	}
	check := c.StatusCheck(asked.Step)
	env := &expr.Env{
		Args: check.Args, Needs: check.Needs, Headers: check.Headers, Body: check.Body, Context: c.Context,
		Now: c.Prepared, Seed: cmp.Or(c.Step(asked.Step).Values.Seed, c.Operation.Seed),
	}
	m.API.Unlimited = true
	proof, err := m.askStatus(ctx, c, tool, read, env)
	m.API.Unlimited = false
	if err != nil {
		m.Trace.Warn(ctx, "a status read proved nothing", err, slog.String("confirmation", string(c.ID)))
	}
	if refused, ok := refusal.As(err); ok && refused.HeldBack {
		proof = approval.HeldBack
	}
	return approval.StatusRead{ReadStatus: asked, Proof: proof, Reads: statusReads(tool)}
}

func (m *Manager) askStatus(ctx context.Context, c *Card, tool *catalog.Tool, read *catalog.StatusRead, env *expr.Env) (approval.Proof, error) {
	var err error
	if env.User, err = m.Access.User(ctx, m.Member(c.Requester), tool, access.Cached); err != nil {
		return approval.ProvesNothing, err
	}
	args, err := flow.Object(read.Args, env)
	if err != nil {
		return approval.ProvesNothing, err
	}
	if env.Body, err = m.readAs(ctx, c, read.Tool, args); err != nil {
		return approval.ProvesNothing, err
	}
	if succeeded, err := read.Succeeded.Bool(env); err == nil && succeeded {
		return approval.ProvesSuccess, nil
	} else if read.Failed == nil {
		return approval.ProvesNothing, err
	}
	if failed, err := read.Failed.Bool(env); err != nil || !failed {
		return approval.ProvesNothing, err
	}
	return approval.ProvesFailure, nil
}

// readAs calls a read as a card's requester, with no fact from their session, and returns its free-form answer.
func (m *Manager) readAs(ctx context.Context, c *Card, tool *catalog.Tool, args map[string]any) (any, error) {
	if err := m.Access.MayUseTool(ctx, access.Member{Party: c.Requester}, tool, access.Cached); err != nil {
		return nil, err
	}
	user, err := m.Access.User(ctx, m.Member(c.Requester), tool, access.Cached)
	if err != nil {
		return nil, err
	}
	op := flow.Operation{Tool: tool.Name, Args: args, Started: m.Loaded.Now, Seed: c.Operation.Seed}
	step, err := m.API.Resolve(ctx, c.Requester, &session.Facts{}, tool, &op, flow.World{User: user, Context: c.Context})
	ready, ok := step.(flow.Ready)
	if err != nil {
		return nil, err
	} else if !ok {
		return nil, fmt.Errorf("%s cannot be called with the declared arguments", tool.Name)
	}
	prepared, err := request.Prepare(tool, &ready.Values.Real)
	if err != nil {
		return nil, err
	}
	earlier := len(m.Trace.APICalls)
	answer, err := m.API.Read(ctx, apicall.Status, c.Requester, tool, ready.Values, prepared)
	if calls := m.Trace.APICalls; c.Masked && len(calls) > earlier {
		calls[earlier].Request = request.Prepared{Method: prepared.Method} // It may be made of what the card masks.
		if answer.Status != 0 {
			calls[earlier].Problem, calls[earlier].Refusal = messages.Message{}, nil // The API's words may repeat that.
		}
	}
	return answer.Body, err
}
