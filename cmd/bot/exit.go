package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/core/config"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// ownExitCodes marks a command whose codes are a contract of their own, in which wrong usage is a failure like any other.
const ownExitCodes = "own-exit-codes"

// exitCode ends such a command, once it has said why.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// execute runs the command line, and returns the exit code.
func execute(ctx context.Context, root *cobra.Command) int {
	var began bool
	markWhenRun(root, &began)
	cmd, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	_, miscompiled := errors.AsType[*config.Error](err)
	switch code, own := errors.AsType[exitCode](err); {
	case err == nil && !began && cmd.Annotations[ownExitCodes] != "" && cmd.Flags().NArg() > 0:
		// A stray -h among a pipeline's values must not pass for an approval.
	case err == nil || own:
		return int(code)
	case misused || !began:
		cmd.PrintErrf("bot: %v\nRun `%s --help` for usage.\n", err, cmd.CommandPath())
		if cmd.Annotations[ownExitCodes] == "" {
			return exitUsage
		}
	case miscompiled:
		cmd.PrintErrln(err)
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		cmd.PrintErrln("bot: interrupted")
	case !errors.Is(err, errReported) && !outputClosed(err):
		cmd.PrintErrln("bot:", err)
	}
	return exitFailure
}

// outputClosed tells a closed standard output, as after `| head`, from a broken connection.
func outputClosed(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && errors.Is(failed, syscall.EPIPE)
}

// explainArguments replaces cobra's words for a wrong number of arguments.
func explainArguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) == nil {
			return nil
		}
		_, wanted, _ := strings.Cut(cmd.Use, " ")
		message := fmt.Sprintf("`%s` takes %s", cmd.CommandPath(), cmp.Or(wanted, "no argument"))
		if len(args) > 0 && cmd.Flags().Lookup("config") != nil && !cmd.Flags().Changed("config") {
			message += "; a configuration is named with -c FILE"
		}
		return errors.New(message)
	}
}

// markWhenRun tells a command's own errors from cobra's, which are all about usage.
func markWhenRun(cmd *cobra.Command, began *bool) {
	for _, sub := range cmd.Commands() {
		markWhenRun(sub, began)
	}
	if cmd.Args != nil && !cmd.HasSubCommands() {
		cmd.Args = explainArguments(cmd.Args)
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

// untilHangup lets a closed terminal stop a command in good order, unless it runs under nohup.
func untilHangup(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// untilStopped is the end of a command that serves: a signal is no failure, even during start-up.
func untilStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
