package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/internal/app/doctor"
	"github.com/countersign-bot/countersign/internal/visible"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check tokens, channels, database, models and APIs, and say how to mend each",
		Args:  cobra.NoArgs,
	}
	flags := addConfigFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		source, err := flags.source()
		if err != nil {
			return err
		}
		out, problems := cmd.OutOrStdout(), 0
		for _, section := range doctor.Run(cmd.Context(), *source) {
			fmt.Fprintln(out, section.Title)
			for _, finding := range section.Findings {
				if printFinding(out, finding); finding.Problem != "" && !finding.Warning {
					problems++
				}
			}
		}
		if problems > 0 {
			fmt.Fprintf(out, "\n%s to mend.\n", count(problems, "problem"))
			return errReported
		}
		_, err = fmt.Fprintln(out, "\nNo problem found.")
		return err
	}
	return cmd
}

func printFinding(out io.Writer, finding doctor.Finding) {
	verdict := "PROBLEM"
	if finding.Problem == "" {
		verdict = "ok"
	} else if finding.Warning {
		verdict = "warning"
	}
	text := strings.TrimSpace(strings.Join([]string{finding.Subject, finding.Problem, finding.Advice}, "\n"))
	fmt.Fprintf(out, "  %-8s %s\n", verdict, strings.ReplaceAll(visible.Text(text), "\n", "\n           "))
}
