package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/app/eval"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval CASES.jsonl",
		Short: "Measure how well messages find their tools",
		Long:  "Each line of CASES is {\"message\": \"...\", \"expect\": [\"tool\"]}, with an empty list for no tool.\nNo API is called, and no database is needed. A configured model is scored too.",
		Args:  cobra.ExactArgs(1),
	}
	flags := addConfigFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object")
	noModel := cmd.Flags().Bool("no-model", false, "measure retrieval alone, without calling the configured model")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		compiled, err := flags.load(true)
		if err != nil {
			return err
		}
		report, err := evaluate(cmd, compiled, args[0], !*noModel && hasModel(cmd, compiled))
		if err != nil {
			return err
		}
		if *asJSON {
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
		} else {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.TrimRight(report.String(), "\n"))
		}
		if err == nil && report.Model != nil && report.Model.Errors > 0 {
			err = fmt.Errorf("the model failed on %s, so its scores are incomplete", count(report.Model.Errors, "case"))
		}
		return err
	}
	return cmd
}

func hasModel(cmd *cobra.Command, compiled *config.Catalog) bool {
	model := app.Declared(compiled).RoutingModel
	if model != nil && !app.Usable(model) {
		cmd.PrintErrln("The routing model's key or address is not set, so only retrieval is measured. `bot check` names the variable.")
	}
	return app.Usable(model)
}

func evaluate(cmd *cobra.Command, compiled *config.Catalog, path string, withModel bool) (eval.Report, error) {
	cases, err := readCases(path, compiled)
	if err != nil {
		return eval.Report{}, err
	}
	a, err := app.Open(cmd.Context(), app.Options{Catalog: compiled, Storage: app.Memory, ThrowAwayKey: true, NoModels: !withModel})
	if err != nil {
		return eval.Report{}, err
	}
	var progress progressLine
	if term.IsTerminal(int(os.Stderr.Fd())) {
		progress.out = os.Stderr
	}
	report, err := eval.Run(cmd.Context(), cases, a.Engine.Propose, eval.Options{Model: withModel, Progress: progress.show})
	progress.clear()
	return report, errors.Join(err, a.Close())
}

func readCases(path string, compiled *config.Catalog) ([]eval.Case, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cases %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	var routable []string
	for _, tool := range app.Declared(compiled).Tools {
		if tool.Routable {
			routable = append(routable, tool.Name)
		}
	}
	return eval.Read(path, file, routable)
}
