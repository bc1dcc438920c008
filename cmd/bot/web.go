package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/app/web/operator"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
	"github.com/countersign-bot/countersign/providers"
)

// webChat is the playground beside a terminal conversation. `bot run` never has one.
type webChat struct {
	on bool
	// outlastsInput keeps it serving once piped input has ended.
	outlastsInput bool
	options       playground.Options
}

func demoPlayground(cmd *cobra.Command) *webChat {
	w := &webChat{on: true, options: playground.Options{
		Notice:      "This is a sample shop, where any email address has orders. A refund above 500 EUR needs both Fay and Finn.",
		Suggestions: []string{"refund an order", "show a customer's orders", "cancel an order"},
	}}
	w.addAddressFlag(cmd)
	return w
}

func chatPlayground(cmd *cobra.Command) *webChat {
	w := &webChat{outlastsInput: true, options: playground.Options{
		Live:   true,
		Notice: "This calls your real APIs, and an approved write is really sent. What happens here is not kept in the audit trail.",
	}}
	cmd.Flags().BoolVar(&w.on, "web", false, "also serve the playground, a team channel in your browser")
	w.addAddressFlag(cmd)
	return w
}

func (w *webChat) addAddressFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&w.options.Address, "web-address", "", "serve the playground on this loopback `ADDR` (default any free port)")
}

// serve starts the playground if it is wanted. stop waits for the work that it has in hand.
func (w *webChat) serve(ctx context.Context, cmd *cobra.Command, compiled *config.Catalog) (stop func() error, err error) {
	if !w.on && w.options.Address == "" {
		return func() error { return nil }, nil
	}
	if w.options.Address, err = playground.Address(w.options.Address); err != nil {
		return nil, usagef("--web-address: %v", err)
	}
	w.options.Catalog = compiled
	if w.options.Models, err = providers.FromCatalog(compiled); err != nil {
		return nil, err
	}
	p, err := playground.Listen(ctx, w.options)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Playground, a team channel in your browser: %s\n", p.URL())
	ctx, cancel := context.WithCancel(ctx)
	if file, ok := cmd.InOrStdin().(*os.File); w.outlastsInput && (!ok || !term.IsTerminal(int(file.Fd()))) {
		// The line break ends a last line that lacks one.
		cmd.SetIn(io.MultiReader(cmd.InOrStdin(), strings.NewReader("\n"), blockingReader(ctx.Done())))
	}
	stopped := make(chan error, 1)
	go func() { stopped <- p.Run(ctx) }()
	return func() error {
		cancel()
		return <-stopped
	}, nil
}

// blockingReader is input that ends only when its channel is closed.
type blockingReader <-chan struct{}

func (done blockingReader) Read([]byte) (int, error) {
	<-done
	return 0, io.EOF
}

func (s *service) checkOperatorToken(ctx context.Context) error {
	switch token := app.Getenv("BOT_OPERATOR_TOKEN"); {
	case token == "":
	case token == app.Getenv("BOT_HTTP_TOKEN"):
		return errors.New("BOT_OPERATOR_TOKEN must differ from BOT_HTTP_TOKEN, or whoever may look could also approve as anyone")
	case s.httpAddress == "":
		slog.WarnContext(ctx, "BOT_OPERATOR_TOKEN is set, but the operator view needs --http ADDR")
	}
	return nil
}

func (s *service) mountOperatorView(mux *http.ServeMux) {
	if token := app.Getenv("BOT_OPERATOR_TOKEN"); token != "" {
		hosts := strings.Fields(strings.ReplaceAll(app.Getenv("BOT_OPERATOR_HOSTS"), ",", " "))
		mux.Handle(operator.Root, operator.Handler(s.app.Engine, operator.Options{Token: token, Hosts: append(hosts, s.httpAddress)}))
	}
}
