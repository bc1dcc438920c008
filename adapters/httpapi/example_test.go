package httpapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/countersign-bot/countersign/adapters/httpapi"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/store/memory"
)

// One call asks for a write, and a second approves it.
func ExampleHandler() {
	api := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Println("the API got", r.Method, r.URL)
	}))
	defer api.Close()
	catalog := must(config.Parse("bot.yaml", []byte(`
version: 1
apis:
  ops: {base_url: `+api.URL+`}
tools:
  restart_server:
    description: Restart the server.
    request: {api: ops, method: POST, path: /restarts}
`), config.Options{}))
	engine := must(core.New(context.Background(), core.Options{Catalog: catalog, Store: memory.New(memory.Options{})}))
	handler := httpapi.Handler(engine, httpapi.Options{Token: "a-long-secret"})

	post := func(path, body string) (result core.Result) {
		request, response := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer a-long-secret")
		handler.ServeHTTP(response, request)
		if err := json.NewDecoder(response.Body).Decode(&result); err != nil {
			log.Fatal(err)
		}
		fmt.Println(response.Code, result.Status)
		return result
	}
	asked := post("/v1/invoke", `{"user": "ada", "session": "s1", "tool": "restart_server"}`)
	post("/v1/confirm", `{"user": "ada", "confirmation": "`+asked.Confirmation.ID+`"}`)
	// Output:
	// 200 needs_confirmation
	// the API got POST /restarts
	// 200 completed
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
