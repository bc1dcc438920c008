package core_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/store/memory"
)

// A message leads to a question, the answer to a card, and only Confirm to the API.
func Example() {
	api := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Printf("the API got %s %s %s\n", r.Method, r.URL, body)
	}))
	defer api.Close()
	catalog := must(config.Parse("bot.yaml", []byte(`
version: 1
apis:
  ops: {base_url: `+api.URL+`}
tools:
  restart_service:
    description: Restart a service.
    input: {type: object, properties: {name: {type: string}}, required: [name]}
    request:
      api: ops
      method: POST
      path: /restarts
      body:
        service: ${{ args.name }}
`), config.Options{}))

	ctx := context.Background()
	engine := must(core.New(ctx, core.Options{Catalog: catalog, Store: memory.New(memory.Options{})}))
	caller := core.Caller{Platform: "intranet", User: "u42", Channel: "ops"}

	result := must(engine.Chat(ctx, core.ChatRequest{Caller: caller, Text: "restart a service"}))
	fmt.Println(result.Status, result.Missing[0].Name)
	result = must(engine.Chat(ctx, core.ChatRequest{Caller: caller, Text: "billing"}))
	fmt.Println(result.Status, result.Confirmation.Request.Body)
	result = must(engine.Confirm(ctx, core.ConfirmRequest{Caller: caller, Confirmation: result.Confirmation.ID}))
	fmt.Println(result.Status)
	// Output:
	// needs_input name
	// needs_confirmation {"service":"billing"}
	// the API got POST /restarts {"service":"billing"}
	// completed
}

// newEngine runs a bot whose refunds above 500 need someone from finance. Its API gives the statuses in turn.
func newEngine(statuses ...int) (engine *core.Engine, stop func()) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(statuses[0])
		statuses = statuses[1:]
	}))
	catalog := must(config.Parse("bot.yaml", []byte(`
version: 1
roles:
  finance: [intranet:user:fay]
apis:
  shop: {base_url: `+api.URL+`}
tools:
  refund:
    description: Refund an amount.
    input: {type: object, properties: {amount: {type: number}}, required: [amount]}
    request:
      api: shop
      method: POST
      path: /refunds
      idempotency_header: Idempotency-Key
      body:
        amount: ${{ args.amount }}
    approval:
      summary: Refund ${{ args.amount }} EUR
      rules:
        - when: ${{ args.amount > 500 }}
          approvers: [finance]
`), config.Options{}))
	options := core.Options{Catalog: catalog, Store: memory.New(memory.Options{}), Logger: slog.New(slog.DiscardHandler)}
	return must(core.New(context.Background(), options)), api.Close
}

func as(user string) core.Caller {
	return core.Caller{Platform: "intranet", User: user, Channel: "support"}
}

func askForRefund(engine *core.Engine, amount int) *core.Confirmation {
	request := core.InvokeRequest{Caller: as("dana"), Tool: "refund", Args: map[string]any{"amount": amount}}
	return must(engine.Invoke(context.Background(), request)).Confirmation
}

// A value that is missing is asked for, and one that will not do is refused with its reason.
func ExampleEngine_Invoke() {
	engine, stop := newEngine()
	defer stop()
	ctx := context.Background()

	fmt.Println(must(engine.Invoke(ctx, core.InvokeRequest{Caller: as("dana"), Tool: "refund"})).Text)
	fmt.Println(must(engine.Answer(ctx, core.AnswerRequest{Caller: as("dana"), Typed: map[string]string{"amount": "lots"}})).Error.Fields)
	fmt.Println(must(engine.Answer(ctx, core.AnswerRequest{Caller: as("dana"), Typed: map[string]string{"amount": "20"}})).Text)
	// Output:
	// Refund needs Amount. Type a number.
	// map[amount:Amount must be a number.]
	// Refund 20 EUR
	// Waiting for approval by dana.
}

// A rule takes the decision away from the requester, and an approval can be used once.
func ExampleEngine_Confirm() {
	engine, stop := newEngine(http.StatusOK)
	defer stop()
	card := askForRefund(engine, 900)

	for _, user := range []string{"dana", "fay", "fay"} {
		result := must(engine.Confirm(context.Background(), core.ConfirmRequest{Caller: as(user), Confirmation: card.ID}))
		fmt.Printf("%s: %q\n", result.Status, result.Text)
	}
	// Output:
	// failed: "You cannot approve your own request. It needs 1 from finance."
	// completed: "Refund 900 EUR\nDone."
	// failed: "This request was already approved and is done, so that did nothing."
}

// Actions say which buttons to draw for each person.
func ExampleEngine_Inbox() {
	engine, stop := newEngine()
	defer stop()
	askForRefund(engine, 900)

	fmt.Println(must(engine.Inbox(context.Background(), as("fay"))).Waiting[0].Actions)
	fmt.Println(must(engine.Inbox(context.Background(), as("dana"))).Asked[0].Actions)
	// Output:
	// [approve reject edit]
	// [reject edit withdraw]
}

// An edit makes a new card. An approver's must be accepted by the requester.
func ExampleEngine_Edit() {
	engine, stop := newEngine()
	defer stop()
	card := askForRefund(engine, 900)

	request := core.EditRequest{Caller: as("fay"), Confirmation: card.ID, Args: map[string]any{"amount": 400}}
	fmt.Println(must(engine.Edit(context.Background(), request)).Text)
	// Output:
	// Edited by fay.
	// Amount was “900” and is now “400”.
	// Refund 400 EUR
	// Waiting for approval by dana.
}

// A write that may have happened is tried again only on a new card, with the same idempotency key.
func ExampleEngine_Retry() {
	engine, stop := newEngine(http.StatusBadGateway)
	defer stop()
	ctx, first := context.Background(), askForRefund(engine, 20)

	fmt.Println(must(engine.Confirm(ctx, core.ConfirmRequest{Caller: as("dana"), Confirmation: first.ID})).Status)
	second := must(engine.Retry(ctx, core.ConfirmationRequest{Caller: as("dana"), Confirmation: first.ID})).Confirmation
	fmt.Println(second.State, second.Request.Headers["Idempotency-Key"] == first.Request.Headers["Idempotency-Key"])

	must(engine.Settle(ctx, core.SettleRequest{Caller: as("dana"), Confirmation: first.ID, Outcome: core.StateSucceeded}))
	fmt.Println(must(engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: second.ID})).Confirmation.Note)
	// Output:
	// unknown
	// pending true
	// The earlier try turned out to be done, so nothing was sent.
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
