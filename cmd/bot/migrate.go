package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/store/postgres"
)

func migrateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "migrate", Short: "Bring the database's tables up to date", Args: cobra.NoArgs}
	return onStore(cmd, func(cmd *cobra.Command, store *app.Store) error {
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "The tables are up to date in %s.\n", store.Where)
		return err
	})
}

// onStore makes cmd run work on the database of `bot run`, with no need for a configuration.
func onStore(cmd *cobra.Command, work func(*cobra.Command, *app.Store) error) *cobra.Command {
	var source app.Source
	cmd.Flags().StringVarP(&source.Path, "config", "c", "", "a configuration `FILE`, only for the .env beside it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// With a mistyped path there would be no .env, and the command would use another database.
		if _, err := os.Stat(source.Path); err != nil && source.Path != "" {
			return fmt.Errorf("cannot read the configuration %s: %w", source.Path, errors.Unwrap(err))
		}
		if err := source.LoadEnv(); err != nil {
			return err
		}
		ctx, stop := untilHangup(cmd.Context())
		defer stop()
		cmd.SetContext(ctx)
		store, err := app.OpenStore(ctx, app.Durable, postgres.Options{})
		if err != nil {
			return err
		}
		return errors.Join(work(cmd, store), store.Close())
	}
	return cmd
}
