package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/adapters/console"
	"github.com/countersign-bot/countersign/internal/app"
)

// conversation is what chat and demo differ in.
type conversation struct {
	app     app.Options
	console console.Options
	// greeting comes before the first prompt.
	greeting string
	web      *webChat
}

func chatCommand() *cobra.Command {
	talk := conversation{greeting: "Say what you need. /help lists the controls, and /quit leaves."}
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk to your configuration in the terminal",
		Long:  "The same engine as `bot run`, on the same database and the real APIs. It reads the\nconversation from standard input.",
		Args:  cobra.NoArgs,
	}
	flags := addConfigFlags(cmd)
	talk.web = chatPlayground(cmd)
	cmd.Flags().StringVar(&talk.console.Locale, "locale", "", "speak as someone whose locale is `TAG`, such as de")
	cmd.Flags().StringVar(&talk.console.User, "as", "you", "speak as http:user:`NAME`, or as a whole identity such as slack:user:U01")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		compiled, err := flags.load(false)
		if err != nil {
			return err
		}
		printWarnings(cmd, compiled.Warnings())
		talk.app = app.Options{Catalog: compiled, Storage: app.DurableOrMemory, ThrowAwayKey: true}
		return runConversation(cmd, talk)
	}
	return cmd
}

// runConversation starts an engine and holds a conversation with it.
func runConversation(cmd *cobra.Command, talk conversation) (err error) {
	ctx, stop := untilHangup(cmd.Context())
	defer stop()
	stopWeb, err := talk.web.serve(ctx, cmd, talk.app.Catalog)
	if err != nil {
		return untilStopped(ctx, err)
	}
	defer func() { err = errors.Join(err, stopWeb()) }()
	a, err := app.Open(ctx, talk.app)
	if err != nil {
		return untilStopped(ctx, err)
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "%s\n%s\n\n", storageNotice(a), talk.greeting)
	err = a.WithBackground(ctx, func(ctx context.Context) error {
		return console.Run(ctx, a.Engine, cmd.InOrStdin(), out, talk.console)
	})
	return errors.Join(untilStopped(ctx, err), a.Close())
}

func storageNotice(a *app.App) string {
	notice := "State is kept in " + a.Store.Where + "."
	switch {
	case !a.Store.Lasts:
		notice += " It is gone when you leave."
	case a.MadeUpKey:
		notice += "\nBOT_CREDENTIAL_KEYS is not set, so the cards and tokens of this chat cannot be read after it."
	}
	return notice
}
