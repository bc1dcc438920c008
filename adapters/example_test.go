package adapters_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/store/memory"
)

// printer is a platform on which one person says one thing, and which prints the answer's buttons.
type printer struct{ answered func() }

func (printer) Traits() adapters.Traits            { return adapters.Traits{Name: "printer"} }
func (printer) Markup(block adapters.Block) string { return block.Text() }

func (printer) Listen(ctx context.Context, inlet *adapters.Inlet) error {
	inlet.SetHealth(nil)
	err := inlet.Receive(ctx, adapters.Event{
		ID: "m1", Kind: adapters.EventMessage, Text: "restart the server",
		From: adapters.Sender{User: "ada"}, Place: adapters.Place{Channel: "ops"},
	}, func(adapters.Ack) error { return nil })
	if err == nil {
		<-ctx.Done()
	}
	return err
}

func (p printer) Post(_ context.Context, post adapters.Post) (string, error) {
	fmt.Println(post.Message.Summary)
	for _, button := range post.Message.Buttons {
		fmt.Printf("[%s]\n", button.Label)
	}
	p.answered()
	return post.Key, nil
}

func (printer) Update(context.Context, adapters.Ref, adapters.Message) error { return nil }
func (printer) Delete(context.Context, adapters.Ref) error                   { return nil }

// Typing keeps the hub from posting a message to say that it is at work.
func (printer) Typing(context.Context, adapters.Place) error { return nil }

// A message that asks for a write becomes a card, and nothing is sent yet.
func ExampleNew() {
	catalog, err := config.Parse("bot.yaml", []byte(`
version: 1
apis:
  ops: {base_url: "http://127.0.0.1:8080"}
tools:
  restart_server:
    description: Restart the server.
    request: {api: ops, method: POST, path: /restarts}
`), config.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	engine, err := core.New(ctx, core.Options{Catalog: catalog, Store: memory.New(memory.Options{})})
	if err != nil {
		log.Fatal(err)
	}
	hub, err := adapters.New(engine, adapters.Options{Logger: slog.New(slog.DiscardHandler)}, printer{answered: stop})
	if err != nil {
		log.Fatal(err)
	}
	go func() { _ = engine.Run(ctx) }()
	if err := hub.Run(ctx); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Waiting for approval: Restart server
	// [Approve]
	// [Reject]
	// [Reject with reason]
	// [Withdraw]
}
