package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/core/config"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find every mistake in a configuration, with no secret, database or network",
		Args:  cobra.NoArgs,
	}
	flags := addConfigFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		compiled, err := flags.load(true)
		if wrong, ok := errors.AsType[*config.Error](err); ok {
			printWarnings(cmd, wrong.Warnings)
			fmt.Fprintln(cmd.OutOrStdout(), wrong)
			return errReported
		} else if err != nil {
			return err
		}
		printWarnings(cmd, compiled.Warnings())
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "The configuration is valid: %s.\n", count(compiled.Len(), "tool"))
		return err
	}
	return cmd
}

func printWarnings(cmd *cobra.Command, warnings []config.Problem) {
	for _, warning := range warnings {
		warning.Message = "warning: " + warning.Message
		cmd.PrintErrln(warning)
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
