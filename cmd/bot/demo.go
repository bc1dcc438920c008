package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/adapters/console"
	"github.com/countersign-bot/countersign/configs"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/app/shop"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try refunds and a plan on a sample shop, with no set-up",
		Long:  "Starts a sample shop and a bot over it, and guides you through two refunds and a plan. It needs\nno token or model, starts clean each time, and touches no data of yours.",
		Args:  cobra.NoArgs,
	}
	web := demoPlayground(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return demo(cmd, web) }
	return cmd
}

func demo(cmd *cobra.Command, web *webChat) error {
	listener, err := app.Listen(cmd.Context(), "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	url, token := "http://"+listener.Addr().String(), rand.Text()
	compiled, err := demoCatalog(map[string]string{"SHOP_URL": url, "SHOP_TOKEN": token})
	if err != nil {
		return err
	}
	// The shop outlives the bot, so that a refund in flight at Ctrl-C still ends.
	open, closeShop := context.WithCancel(context.WithoutCancel(cmd.Context()))
	closed := make(chan error, 1)
	go func() { closed <- app.ServeHTTP(open, listener, shop.New(token)) }()
	fmt.Fprintf(cmd.OutOrStdout(), "Countersign demo: a bot over a sample shop's REST API at %s.\n", url)
	err = runConversation(cmd, conversation{
		app:      app.Options{Catalog: compiled, Storage: app.Scratch},
		console:  console.Options{Hint: new(tour).hint},
		greeting: "/help lists the controls, and /quit leaves.\n\n» " + tourStart,
		web:      web,
	})
	closeShop()
	return errors.Join(err, <-closed)
}

func demoCatalog(variables map[string]string) (*config.Catalog, error) {
	const name = "shop.yaml"
	data, err := configs.FS.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return config.Parse(name, data, config.Options{LookupEnv: func(name string) (string, bool) {
		value, set := variables[name]
		return value, set
	}})
}
