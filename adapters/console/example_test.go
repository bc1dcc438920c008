package console_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/countersign-bot/countersign/adapters/console"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/store/memory"
)

// A script is the same as typing. Pass os.Stdin and os.Stdout for a real conversation.
func ExampleRun() {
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
	ctx := context.Background()
	engine := must(core.New(ctx, core.Options{Catalog: catalog, Store: memory.New(memory.Options{})}))

	script := strings.NewReader("restart the server\n/approve\n")
	if err := console.Run(ctx, engine, script, io.Discard, console.Options{User: "ada"}); err != nil {
		fmt.Println(err)
	}
	// Output: the API got POST /restarts
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
