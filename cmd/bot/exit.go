package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/core/config"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// execute runs the command line, and returns the exit code.
func execute(ctx context.Context, root *cobra.Command) int {
	var began bool
	noteBeginning(root, &began)
	cmd, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	problems, miscompiled := errors.AsType[*config.Error](err)
	switch {
	case err == nil:
		return 0
	case misused || !began:
		cmd.PrintErrf("bot: %v\nRun `%s --help` for usage.\n", err, cmd.CommandPath())
		return exitUsage
	case miscompiled:
		cmd.PrintErrln(problems)
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		cmd.PrintErrln("bot: interrupted")
	case !errors.Is(err, errReported):
		cmd.PrintErrln("bot:", err)
	}
	return exitFailure
}

// noteBeginning tells a command's own errors from cobra's, which are all about usage.
func noteBeginning(cmd *cobra.Command, began *bool) {
	for _, sub := range cmd.Commands() {
		noteBeginning(sub, began)
	}
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*began = true
			return run(cmd, args)
		}
	} else if cmd.HasSubCommands() {
		cmd.RunE = needSubcommand
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("unknown command %q for %q", args[0], cmd.CommandPath())
	}
	cmd.PrintErrln(cmd.UsageString())
	return usagef("name a command")
}

// untilStopped is the end of a command that serves: a signal is no failure, even during start-up.
func untilStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
