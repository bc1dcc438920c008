package ask

import (
	"math"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

// The exit codes.
const (
	ExitSucceeded = 0
	ExitFailed    = 1
	ExitRefused   = 3
	ExitWaitOver  = 4
)

// Outcome is how a run ended. Its Text is for the person who reads the pipeline's log.
type Outcome struct {
	Answer
	Exit int `json:"exit_code"`
}

// Failed is the outcome of a run that the bot did not decide.
func Failed(code core.Code, why string) Outcome {
	return Outcome{Answer{Status: core.StatusFailed, Text: why, Error: &core.Failure{Code: code, Message: why}}, ExitFailed}
}

// withoutCard is the outcome of a read, a refusal, or a question that nobody is there to answer.
func withoutCard(answer Answer) Outcome {
	switch {
	case answer.Status == core.StatusCompleted:
		return Outcome{answer, ExitSucceeded}
	case answer.Error != nil && answer.Error.Denied:
		return Outcome{answer, ExitRefused}
	case answer.Error != nil && answer.Error.Message == messages.HTTPFieldMissing(`"user"`).String():
		// Only the host is asked whom it speaks for.
		return Failed(answer.Error.Code, "set BOT_AGENT_TOKEN to the token of one of the configuration's agents; this one is BOT_HTTP_TOKEN")
	case answer.Error != nil:
		answer.Text = answer.Error.Message
	case answer.Selection != nil:
		answer.Text = messages.Lines(messages.Text(answer.Text), messages.AskNeedsPick).String()
	case len(answer.Missing) > 0:
		var names []messages.Message
		for _, field := range answer.Missing {
			if field.Sensitive {
				answer.Text = messages.MCPSensitive.String()
				return Outcome{answer, ExitFailed}
			}
			names = append(names, messages.Text(field.Name+"=…"))
		}
		answer.Text = messages.AskNeedsValues(messages.And(names...)).String()
	}
	return Outcome{answer, ExitFailed}
}

// ofCard is the outcome of a card that has ended. timedOut means that the run withdrew it when the wait was over.
func ofCard(answer Answer, timedOut bool) Outcome {
	c := answer.Confirmation
	o := Outcome{Answer{Status: core.StatusFailed, Data: answer.Data, Confirmation: c}, ExitRefused}
	verdict := messages.Text(c.Note)
	switch c.State {
	case core.StateSucceeded:
		if o.Status, o.Exit = core.StatusCompleted, ExitSucceeded; c.Gate {
			verdict = messages.Message{}
		}
	case core.StateRejected:
		if o.Status = core.StatusRejected; c.DecidedBy != nil {
			verdict = messages.Sentences(messages.AskRejectedBy(c.DecidedBy.Name), messages.Text(c.Reason))
		}
	case core.StateCancelled:
		if o.Status = core.StatusCancelled; timedOut {
			o.Exit, verdict = ExitWaitOver, messages.AskWaitOver
		}
	case core.StateExpired:
		o.Error = &core.Failure{Code: core.CodeStale, Message: c.Note}
	case core.StateUnknown:
		o.Status, o.Exit = core.StatusUnknown, ExitFailed
	case core.StateFailed:
		o.Error, o.Exit = &core.Failure{Code: core.CodeAPIError, Message: c.Note}, ExitFailed
	default:
		o.Error, o.Exit = &core.Failure{Code: core.CodeStale, Message: c.Note}, ExitFailed
	}
	var approved messages.Message
	if sent := o.Exit == ExitSucceeded || c.State == core.StateFailed || c.State == core.StateUnknown; sent {
		approved = approvers(c)
	}
	o.Text = oneLine(messages.Sentences(messages.MCPState(c.Summary, string(c.State)), approved, verdict).String())
	return o
}

// standing says what an unfinished card waits for.
func standing(c *Card) messages.Message {
	switch c.State {
	case core.StatePending:
		return messages.Sentences(messages.AskWaiting(messages.And(messages.Texts(c.Waiting)...), c.Summary, c.ID), approvers(c))
	case core.StateScheduled:
		return messages.Sentences(approvers(c), messages.AskScheduled(c.SendAt.Format(time.RFC3339)))
	}
	return messages.Sentences(approvers(c), messages.AskUnderWay)
}

func approvers(c *Card) messages.Message {
	var names []messages.Message
	for _, person := range c.Approvers {
		name := person.Name
		if name != person.User {
			name += " (" + person.User + ")"
		}
		names = append(names, messages.Text(name))
	}
	if len(names) == 0 {
		return messages.Message{}
	}
	return messages.AskApprovedBy(messages.And(names...))
}

// oneLine keeps what people wrote from starting a line of the log, where a CI system may take it for a command.
func oneLine(text string) string { return visible.Line(text, math.MaxInt32) }
