package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/internal/app/openapi"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Write a configuration from an API's description",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("say what to import, as in: bot import openapi SPEC")
		},
	}
	cmd.AddCommand(importOpenAPICommand())
	return cmd
}

func importOpenAPICommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "openapi SPEC",
		Short: "Write a configuration from a Swagger 2 or OpenAPI 3 document",
		Long: "Writes a whole configuration to standard output, and what it left out to standard error.\n" +
			"SPEC is a JSON or YAML file, or - for standard input. Nothing is fetched.",
		Example: "  bot import openapi swagger.v1.json --base-url https://git.example.com --tag issue > bot.yaml",
		Args:    cobra.ExactArgs(1),
	}
	var options openapi.Options
	flags := cmd.Flags()
	flags.StringVar(&options.BaseURL, "base-url", "", "the API's `URL`; without a path, it gets the document's (default: the document's server)")
	flags.StringVar(&options.Name, "name", "", "the API's `NAME`, which starts its variables' names (default: from the document's title)")
	flags.StringVar(&options.Security, "security", "", "the security `SCHEME` to use (default: the one that most operations take)")
	flags.StringSliceVar(&options.Tags, "tag", nil, "import the operations with this `TAG`; may be repeated")
	flags.StringSliceVar(&options.Operations, "operation", nil, "import the operation with this `ID` or tool name; may be repeated")
	flags.StringSliceVar(&options.Paths, "path", nil, "import the operations at and below this `PATH`, where * is any segment; may be repeated")
	flags.BoolVar(&options.Lookups, "lookups", false, "put the proposed lookups in force, instead of writing them as comments")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := importDocument(cmd, args[0], options)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(result.YAML)
		}
		if err == nil || len(result.LeftOut) > 0 {
			cmd.PrintErr(result.Report())
		}
		return err
	}
	return cmd
}

func importDocument(cmd *cobra.Command, path string, options openapi.Options) (openapi.Result, error) {
	if path == "-" {
		return openapi.Import("standard input", cmd.InOrStdin(), options)
	}
	if strings.Contains(path, "://") {
		return openapi.Result{}, usagef("SPEC is a file, and nothing is fetched: download the document first, or pipe it in and give -")
	}
	file, err := os.Open(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return openapi.Result{}, fmt.Errorf("cannot read %s: %w", path, failed.Err)
	}
	defer file.Close()
	return openapi.Import(path, file, options)
}
