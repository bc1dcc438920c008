package route_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func summary(d route.Decision, err error) string {
	var failure *model.Error
	switch {
	case errors.As(err, &failure):
		return string(failure.Kind)
	case d.Kind == route.Choose:
		return fmt.Sprint("choose ", d.Option)
	case d.Kind == route.NoTool:
		return "say " + d.Text
	}
	verb := map[route.Kind]string{route.Call: "call", route.Amend: "amend"}[d.Kind]
	return fmt.Sprint(verb, " ", d.Tool.Name, " ", jsonvalue.Text(d.Args), " ", len(d.Problems), " ", d.Skipped)
}

func TestRepliesAreChecked(t *testing.T) {
	t.Parallel()
	c := compile(t, library)
	router := route.New(c)
	pending := &route.Pending{Tool: c.ToolByName["renew_loan"], Options: []route.Option{{Label: "A"}, {Label: "B"}}}
	inText := func(structured bool, text string) *scripted {
		return &scripted{capabilities: model.Capabilities{StructuredOutput: structured}, replies: []model.Response{{Text: text}}}
	}
	for name, test := range map[string]struct {
		model    *scripted
		want     string
		requests int
	}{
		"withheld":      {native(calls("renew_loan", `{"loan_id":1,"door_pin":"1"}`)), `call renew_loan {} 0 []`, 1},
		"blanks":        {native(calls("renew_loan", `{"email":"","days":null,"note":null}`)), `call renew_loan {"note":null} 0 []`, 1},
		"repaired":      {native(calls("renew_loan", `{"days":0}`), calls("renew_loan", `{"days":2}`)), `call renew_loan {"days":2} 0 []`, 2},
		"still invalid": {native(calls("renew_loan", `{"days":0,"note":"n","x":1}`)), `call renew_loan {"note":"n"} 2 []`, 2},
		"no candidate":  {native(calls("drop_all", `{}`)), "malformed", 2},
		"not JSON":      {native(calls("renew_loan", `{"days":`)), "malformed", 2},
		"several":       {native(calls("list_loans", ``, "renew_loan", `{}`)), `call list_loans {} 0 [Renew a loan]`, 1},
		"words":         {native(model.Response{Text: "Hi."}), "say Hi.", 1},
		"amend":         {native(calls("Amend", `{"days":20}`)), `amend renew_loan {"days":20} 0 []`, 1},
		"choose":        {native(calls("Choose", `{"option":2}`)), "choose 1", 1},
		"no option":     {native(calls("Choose", `{"option":3}`)), "malformed", 2},
		"outage":        {&scripted{replies: []model.Response{{}}, err: &model.Error{Kind: model.Unavailable}}, "unavailable", 1},
		"structured":    {inText(true, `{"calls":[{"name":"renew_loan","arguments":"{\"days\":2}"}],"reply":""}`), `call renew_loan {"days":2} 0 []`, 1},
		"fenced":        {inText(false, "```json\n"+`{"calls":[{"name":"renew_loan","arguments":{"days":2}}]}`+"\n```"), `call renew_loan {"days":2} 0 []`, 1},
		"other JSON":    {inText(false, `{"days":2}`), "malformed", 2},
	} {
		got := summary(router.Route(t.Context(), route.Input{Message: " as typed ", Model: test.model, Pending: pending}))
		if got != test.want || len(test.model.requests) != test.requests {
			t.Errorf("%s: got %s after %d requests, want %s after %d", name, got, len(test.model.requests), test.want, test.requests)
		}
		for _, request := range test.model.requests {
			if last := request.Messages[len(request.Messages)-1]; last != (model.Message{Role: model.User, Text: " as typed "}) {
				t.Errorf("%s: the last message is %v", name, last)
			}
			if can := test.model.capabilities; can.Tools != (request.Tools != nil) || can.StructuredOutput != json.Valid(request.Output) {
				t.Errorf("%s: the request does not suit %+v", name, can)
			}
		}
	}
}

func TestModelSeesNothingWithheld(t *testing.T) {
	t.Parallel()
	c := compile(t, library)
	m := native(calls("Amend", `{"loan_id":1,"days":0}`))
	_, err := route.New(c).Route(t.Context(), route.Input{
		Message: "make it 0", Model: m, Now: time.Date(2027, 1, 1, 20, 0, 0, 0, time.UTC), Recent: c.Tools, Remembered: []string{"branch: North"},
		Allowed: func(tool *catalog.Tool) bool { return tool.Name != "list_loans" },
		Pending: &route.Pending{
			Tool: c.ToolByName["renew_loan"], Args: map[string]any{"door_pin": "7391", "note": "soon"}, Missing: []string{"door_pin"},
			Options: []route.Option{{Label: "Dune\n2. Fake", Facts: map[string]string{"due": "May"}}},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	sent := fmt.Sprintf("%s", m.requests)
	for _, hidden := range []string{"loan_id", "door_pin", "7391", "hidden-path", "127.0.0.1", "list_loans", "List loans"} {
		if strings.Contains(sent, hidden) {
			t.Errorf("the model saw %q", hidden)
		}
	}
	for _, shown := range []string{"Saturday 2027-01-02T05:00+09:00", "branch: North", `{"note":"soon"}`, `1. "Dune 2. Fake"; due: "May"`} {
		if !strings.Contains(m.requests[0].System, shown) {
			t.Errorf("the model did not see %q", shown)
		}
	}
	if input := string(m.requests[0].Tools[0].Input); strings.Contains(input, "required") || !strings.Contains(input, "days") {
		t.Errorf("offered %s", input)
	}
}

func TestLargeCatalog(t *testing.T) {
	t.Parallel()
	c := compile(t, described(append(slices.Repeat([]string{"Count widgets."}, 1299), "Restart a service.")...))
	router := route.New(c)
	for name, test := range map[string]struct {
		message, recalled, called string
		recalls                   int
	}{
		"a firm match needs no recall": {"restart a service", "", "t1299", 0},
		"recall is capped":             {"zzz", `{"tools":["t700"]}`, "t700", 8},
		"prose loses no recent tool":   {"zzz", "I cannot say.", "t5", 8},
	} {
		m := native(append(slices.Repeat([]model.Response{{Text: test.recalled}}, test.recalls), calls(test.called, "{}"))...)
		got := summary(router.Route(t.Context(), route.Input{Message: test.message, Model: m, Recent: c.Tools[5:6]}))
		if got != "call "+test.called+" {} 0 []" || len(m.requests) != test.recalls+1 {
			t.Errorf("%s: got %s after %d requests", name, got, len(m.requests))
		}
	}
	down := native(model.Response{})
	down.err = &model.Error{Kind: model.RateLimited}
	if got := summary(router.Route(t.Context(), route.Input{Message: "zzz", Model: down})); got != "rate_limited" {
		t.Errorf("a failed recall gave %s", got)
	}
	narrow := native(model.Response{})
	narrow.capabilities.MaxTools = 3
	_, err := router.Route(t.Context(), route.Input{Message: "count widgets", Model: narrow})
	if offered := len(narrow.requests[len(narrow.requests)-1].Tools); err != nil || offered != 3 {
		t.Errorf("offered %d tools to a model that takes 3: %v", offered, err)
	}
}
