// Command bot runs Countersign: your REST APIs in Slack and Discord, with every
// write approved by the right people. docs/commands.md describes it.
// It exits with 0, with 1 for a failure, and with 2 for a command line that makes no sense. `bot ask` has its own codes.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func commands() []*cobra.Command {
	return []*cobra.Command{
		importCommand(),
		demoCommand(),
		initCommand(),
		checkCommand(),
		policyCommand(),
		chatCommand(),
		doctorCommand(),
		runCommand(),
		testCommand(),
		mcpCommand(),
		askCommand(),
		evalCommand(),
		auditCommand(),
		migrateCommand(), restoredCommand(),
		messagesCommand(),
		versionCommand(),
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal drains. A second one then ends the process at once.
	context.AfterFunc(ctx, stop)
	// A closed pipe then fails the write, instead of ending the process and leaving a private Postgres behind.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(execute(ctx, rootCommand()))
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "bot",
		Short:         "Use your REST APIs from Slack and Discord, with every write approved",
		Long:          "Countersign lets a team use its REST APIs from Slack and Discord. A write is sent\nonly after the right people approve it, and at most once.\n\nNew here? Try `bot demo`, then `bot init`.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addLogFlags(root)
	root.AddCommand(commands()...)
	return root
}
