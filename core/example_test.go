package core_test

import (
	"context"
	"fmt"
	"io"
	"log"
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

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
