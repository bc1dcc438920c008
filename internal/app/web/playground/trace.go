package playground

import (
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/visible"
)

// mostTraceText bounds each prompt, reply and body that a trace keeps, in characters.
const mostTraceText = 20000

// turn is a [core.Trace] as the page shows it. It never changes.
type turn struct {
	Status    core.Status      `json:"status"`
	Code      core.Code        `json:"code"`
	Millis    float64          `json:"ms"`
	Shortlist []core.Candidate `json:"shortlist"`
	Models    []modelCall      `json:"models"`
	APIs      []apiCall        `json:"apis"`
	Prepared  []core.Request   `json:"prepared"`
	// Unlisted counts the prepared requests that are not kept.
	Unlisted int         `json:"unlisted"`
	Usage    model.Usage `json:"usage"`

	confirmation, task string
}

type modelCall struct {
	Purpose string      `json:"purpose"`
	Saw     string      `json:"saw"`
	Offered string      `json:"offered"`
	Answer  string      `json:"answer"`
	Failed  bool        `json:"failed"`
	Millis  float64     `json:"ms"`
	Usage   model.Usage `json:"usage"`
}

type apiCall struct {
	Purpose string       `json:"purpose"`
	Tool    string       `json:"tool"`
	Request core.Request `json:"request"`
	Outcome string       `json:"outcome"`
	Status  int          `json:"status"`
	Problem string       `json:"problem"`
	Answer  string       `json:"answer"`
	Millis  float64      `json:"ms"`
}

// mostPrepared bounds what a trace keeps of a plan. Its card has all of it.
const mostPrepared = 20

func requestsOf(card *core.Confirmation) (requests []core.Request) {
	if len(card.Steps) == 0 && !card.Gate {
		return []core.Request{card.Request}
	}
	for _, step := range card.Steps {
		requests = append(requests, step.Request)
	}
	return requests
}

func turnOf(trace core.Trace, prepared []core.Request) *turn {
	t := &turn{
		Status: trace.Status, Code: trace.Code, Millis: millis(trace.Duration), Shortlist: trace.Shortlist,
		Usage: trace.Usage, confirmation: trace.Confirmation, task: trace.Task,
	}
	for _, request := range prepared[:min(len(prepared), mostPrepared)] {
		t.Prepared = append(t.Prepared, keptRequest(request))
	}
	t.Unlisted = len(prepared) - len(t.Prepared)
	for _, call := range trace.ModelCalls {
		t.Models = append(t.Models, modelCallOf(call))
	}
	for _, call := range trace.APICalls {
		t.APIs = append(t.APIs, apiCall{call.Purpose, call.Tool, keptRequest(call.Request), call.Outcome, call.HTTPStatus, kept(call.Problem), kept(call.Answer), millis(call.Duration)})
	}
	return t
}

func modelCallOf(call core.ModelCall) modelCall {
	saw, answer := []string{"[system]\n" + call.Request.System}, []string{call.Response.Text}
	var offered []string
	for _, message := range call.Request.Messages {
		saw = append(saw, "["+string(message.Role)+"]\n"+message.Text)
	}
	for _, tool := range call.Request.Tools {
		offered = append(offered, tool.Name+": "+tool.Description+"\n"+string(tool.Input))
	}
	for _, proposed := range call.Response.Calls {
		answer = append(answer, proposed.Name+" "+string(proposed.Args))
	}
	if call.Err != nil {
		answer = append(answer, call.Err.Error())
	}
	join := func(parts []string) string { return kept(strings.TrimSpace(strings.Join(parts, "\n\n"))) }
	return modelCall{call.Purpose, join(saw), join(offered), join(answer), call.Err != nil, millis(call.Duration), call.Response.Usage}
}

func keptRequest(request core.Request) core.Request {
	headers := map[string]string{}
	for name, value := range request.Headers {
		headers[name] = kept(value)
	}
	return core.Request{Method: request.Method, URL: kept(request.URL), Headers: headers, Body: kept(request.Body)}
}

func kept(text string) string { return visible.Text(visible.Cut(text, mostTraceText)) }

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// withoutSensitive masks any sensitive argument that a model read in a message and proposed. The engine drops those.
func withoutSensitive(trace core.Trace, names []string) core.Trace {
	trace.ModelCalls = slices.Clone(trace.ModelCalls)
	for i := range trace.ModelCalls {
		calls := slices.Clone(trace.ModelCalls[i].Response.Calls)
		for j := range calls {
			var args any
			if len(names) > 0 && jsonvalue.Unmarshal(calls[j].Args, &args) == nil {
				calls[j].Args = jsonvalue.Encode(redact.Masked(args, names, expr.Mask))
			}
		}
		trace.ModelCalls[i].Response.Calls = calls
	}
	return trace
}
