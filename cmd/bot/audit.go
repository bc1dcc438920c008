package main

import (
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/duration"
	"github.com/countersign-bot/countersign/internal/state"
)

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "audit", Short: "Export or verify the audit trail"}
	cmd.AddCommand(auditExportCommand(), auditVerifyCommand())
	return cmd
}

func auditExportCommand() *cobra.Command {
	var filter state.AuditFilter
	var tool string
	write := audit.WriteJSONLines
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write the audit trail to standard output",
		Example: "  bot audit export --since 2027-01-01 --tool refund_order --format csv",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.Func("since", "events from this `TIME` on: a date in UTC, an RFC 3339 time, or an age such as 24h or 30d", timeInto(&filter.Since))
	flags.Func("until", "events before this `TIME`", timeInto(&filter.Until))
	flags.StringVar(&tool, "tool", "", "events of the tool with this `NAME`, and of plans and grants that use it")
	flags.StringVar((*string)(&filter.Confirmation), "confirmation", "", "events of the confirmation with this `ID`")
	flags.Func("person", "confirmations in which this `PERSON` acted, as in slack:user:U01 or fay; repeatable", func(person string) error {
		identities, _ := audit.Identities(nil, person) // No configuration is read, so no accounts are linked.
		filter.People = append(filter.People, identities...)
		return nil
	})
	flags.Func("format", "`FORMAT`: jsonl (the default) or csv", func(format string) error {
		writers := map[string]func(io.Writer, audit.Events) error{"jsonl": audit.WriteJSONLines, "csv": audit.WriteCSV}
		if write = writers[strings.ToLower(format)]; write == nil {
			return usagef("it takes jsonl or csv")
		}
		return nil
	})
	return onTrail(cmd, func(cmd *cobra.Command, store *app.Store) error {
		if app.Getenv("DATABASE_URL") == "" {
			cmd.PrintErrf("DATABASE_URL is not set, so this is the trail of %s.\n", store.Where)
		}
		events := store.Records().Audit(cmd.Context(), filter)
		if tool != "" {
			events = audit.OfTool(events, tool)
		}
		return write(cmd.OutOrStdout(), events)
	})
}

func readTime(text string) (time.Time, error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day, nil
	}
	return time.Parse(time.RFC3339, text)
}

func timeInto(target *time.Time) func(string) error {
	return func(text string) error {
		if at, err := readTime(text); err == nil {
			*target = at
			return nil
		}
		age, err := duration.Parse(text)
		if err != nil || age < 0 {
			return usagef("it takes a date (2027-01-31), a time with its zone (2027-01-31T09:00:00Z) or an age (24h, 30d)")
		}
		*target = time.Now().Add(-age)
		return nil
	}
}
