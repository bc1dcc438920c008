package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/postgres"
)

func migrateCommand() *cobra.Command {
	var rename string
	var forgetKeys bool
	cmd := &cobra.Command{Use: "migrate", Short: "Bring the database's tables up to date", Args: cobra.NoArgs}
	cmd.Flags().Func("rename", "give the database, with all its records, to the bot of this `NAME`", func(name string) error {
		if rename = name; !state.ValidName(name) {
			return usagef("it takes %s", state.NameRule)
		}
		return nil
	})
	cmd.Flags().BoolVar(&forgetKeys, "forget-keys", false, "let the next start use other BOT_CREDENTIAL_KEYS; what the old ones encrypted stays unreadable")
	return onStore(cmd, func(cmd *cobra.Command, store *app.Store) error {
		said := fmt.Sprintf("The tables are up to date in %s.\n", store.Where)
		if rename != "" {
			if err := store.Database().Rename(cmd.Context(), rename); err != nil {
				return err
			}
			said += fmt.Sprintf("They now belong to the bot %q.\n", rename)
		}
		if forgetKeys {
			if err := store.Database().SetKeyCheck(cmd.Context(), keyring.NoCheck()); err != nil {
				return err
			}
			said += "The next start may use any keys.\n"
		}
		_, err := fmt.Fprint(cmd.OutOrStdout(), said)
		return err
	})
}

func restoredCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restored", Short: "Say that the database was put back from a copy of its data folder", Args: cobra.NoArgs,
		Long: "Say that the database was put back from a copy of its data folder, which Postgres does not show.\n" +
			"Run it before the bot starts. Each pending request then needs a new card, which warns that it may have been sent.",
	}
	return onStore(cmd, func(cmd *cobra.Command, store *app.Store) error {
		if err := store.Records().MarkRestored(cmd.Context()); err != nil {
			return err
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "The restore is noted in %s. Nothing that was pending there can be sent from its old card.\n", store.Where)
		return err
	})
}

// onTrail is onStore for work that only reads the audit trail. It changes nothing in the database.
func onTrail(cmd *cobra.Command, work func(*cobra.Command, *app.Store) error) *cobra.Command {
	cmd.PreRun = func(cmd *cobra.Command, _ []string) { cmd.SetContext(state.WithOnlyTrail(cmd.Context())) }
	return onStore(cmd, func(cmd *cobra.Command, store *app.Store) error {
		err := work(cmd, store)
		if errors.Is(err, state.ErrNotFound) && !outputClosed(err) {
			return fmt.Errorf("no bot has used %s, so it holds no audit trail", store.Where)
		}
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
