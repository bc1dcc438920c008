package adapters

import (
	"context"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Input past these sizes, in bytes, is refused before it is stored.
const (
	maxTextBytes   = 64 << 10
	maxValuesBytes = 256 << 10
)

// plan is what to do about an event.
type plan struct {
	ack Ack
	job job
	// now does the job right after the acknowledgement, instead of queueing it.
	now bool
	// ignore stores nothing.
	ignore bool
}

func queued(j job) (plan, error) { return plan{job: j}, nil }

func immediate(j job) (plan, error) { return plan{job: j, now: true}, nil }

// refusal passes on what a read-only call of the engine had to say against j.
func refusal(j job, result core.Result, err error) (plan, error) {
	if err != nil {
		return plan{}, err
	}
	if result.Error == nil {
		return immediate(j.saying(messages.ChatNoLongerWorks))
	}
	return immediate(j.saying(messages.Text(result.Error.Message)))
}

// plan calls no model or API. Only a role check can reach the platform, through its directory.
func (in *intake) plan(ctx context.Context, event Event) (plan, error) {
	j := newJob(event)
	if event.Kind == EventMessage {
		if forBot, err := in.forBot(ctx, event); err != nil || !forBot {
			return plan{ignore: true}, err
		}
	}
	if event.Unreadable {
		return queued(j.saying(messages.ChatUnreadable))
	}
	if oversized(event) {
		return queued(j.saying(messages.ChatTooLong))
	}
	switch event.Kind {
	case EventMessage:
		return in.planMessage(ctx, j, strings.TrimSpace(event.Text))
	case EventCommand:
		return in.planCommand(ctx, j, strings.TrimSpace(event.Text))
	case EventSuggest:
		return in.planSuggestions(ctx, event)
	case EventPress:
		return in.planPress(ctx, event)
	case EventSubmit:
		return in.planSubmit(ctx, event)
	case EventHome:
		return queued(j.calling(callHome, ""))
	}
	return plan{ignore: true}, nil
}

func oversized(event Event) bool {
	size := 0
	for id, value := range event.Values {
		size += len(id) + len(value)
	}
	for _, option := range event.Options {
		size += len(option) + 1
	}
	return len(event.Text)+len(event.Forwarded) > maxTextBytes || size > maxValuesBytes
}
