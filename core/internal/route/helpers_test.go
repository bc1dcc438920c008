package route_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
)

const (
	preamble = "version: 1\nassistant: {timezone: Asia/Tokyo}\napis: {api: {base_url: 'http://127.0.0.1:1'}}\ntools:\n"
	get      = "request: {api: api, method: GET, path: /x}"
)

const library = preamble + `
  list_loans:
    description: List a member's loans.
    hints: [show the loans of]
    input: {type: object, properties: {email: {type: string, format: email}}, required: [email]}
    request: {api: api, method: GET, path: /hidden-path, query: {email: "${{ args.email }}"}}
  renew_loan:
    title: Renew a loan
    description: Renew a member's loan for some days.
    keywords: [keep longer, تجديد]
    sensitive: [door_pin]
    input:
      type: object
      properties:
        email: {type: string, format: email}
        days: {type: integer, minimum: 1}
        note: {type: [string, "null"]}
        door_pin: {type: string}
        loan_id: {type: integer}
      required: [email, days, loan_id]
    needs:
      loan:
        tool: list_loans
        args: {email: "${{ args.email }}"}
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.title }}"}
        fills: {loan_id: "${{ item.id }}"}
    request:
      api: api
      method: POST
      path: /hidden-path/${{ args.loan_id }}
      body: {days: "${{ args.days }}", note: "${{ args.note }}", pin: "${{ args.door_pin }}"}
`

func compile(tb testing.TB, source string) *catalog.Catalog {
	tb.Helper()
	compiled, err := config.Parse("bot.yaml", []byte(source), config.Options{Lenient: true})
	if err != nil {
		tb.Fatal(err)
	}
	return catalog.Unseal((*catalog.Sealed)(compiled))
}

// described is a configuration of tools t0, t1 and so on.
func described(descriptions ...string) string {
	var b strings.Builder
	for i, description := range descriptions {
		fmt.Fprintf(&b, "  t%d: {description: %q, %s}\n", i, description, get)
	}
	return preamble + b.String()
}

// outcome is the tool that a message calls, the menu joined by "|", or empty.
func outcome(tb testing.TB, router *route.Router, message string) string {
	tb.Helper()
	decision, err := router.Route(tb.Context(), route.Input{Message: message})
	if err != nil {
		tb.Fatal(err)
	}
	if decision.Kind == route.Call {
		return decision.Tool.Name
	}
	var names []string
	for _, tool := range decision.Close {
		names = append(names, tool.Name)
	}
	return strings.Join(names, "|")
}

// scripted gives its replies in order and then repeats the last.
type scripted struct {
	capabilities model.Capabilities
	replies      []model.Response
	err          error
	mu           sync.Mutex
	requests     []model.Request
}

func native(replies ...model.Response) *scripted {
	return &scripted{capabilities: model.Capabilities{Tools: true}, replies: replies}
}

func (s *scripted) Capabilities() model.Capabilities { return s.capabilities }

func (s *scripted) Generate(_ context.Context, request model.Request) (model.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	return s.replies[min(len(s.requests), len(s.replies))-1], s.err
}

func calls(namesAndArgs ...string) (response model.Response) {
	for i := 0; i < len(namesAndArgs); i += 2 {
		response.Calls = append(response.Calls, model.Call{Name: namesAndArgs[i], Args: []byte(namesAndArgs[i+1])})
	}
	return response
}
