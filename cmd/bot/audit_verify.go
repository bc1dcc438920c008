package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/visible"
)

func auditVerifyCommand() *cobra.Command {
	var anchor audit.Anchor
	cmd := &cobra.Command{Use: "verify", Short: "Find audit events that were altered or removed", Args: cobra.NoArgs}
	cmd.Flags().Func("checkpoint", "hold the trail against this earlier `CHECKPOINT`, as verify or the bot's log gave it", func(text string) (err error) {
		anchor, err = audit.ParseAnchor(text)
		return err
	})
	return onTrail(cmd, func(cmd *cobra.Command, store *app.Store) error {
		keys, err := keyring.Parse(app.Getenv("BOT_CREDENTIAL_KEYS"))
		if err != nil {
			return fmt.Errorf("BOT_CREDENTIAL_KEYS: %w", err)
		}
		report, err := audit.Verify(cmd.Context(), store.Records(), keys, anchor)
		if err != nil {
			return err
		}
		var out strings.Builder
		for _, fault := range report.Faults {
			fmt.Fprintf(&out, "checkpoints: %s\n", visible.Text(fault))
		}
		for _, broken := range report.Breaks {
			fmt.Fprintf(&out, "confirmation %s: %s\n", visible.Text(string(broken.Confirmation)), broken.Problem)
		}
		fmt.Fprintf(&out, "Checked %s of %s in %s.\n", count(report.Events, "event"), count(report.Chains, "confirmation"), store.Where)
		describeReach(&out, report)
		switch {
		case len(report.Breaks) > 0:
			err = fmt.Errorf("the trail is broken in %s", count(len(report.Breaks), "confirmation"))
		case len(report.Faults) > 0:
			err = errors.New("the trail is broken in its checkpoints")
		default:
			fmt.Fprintln(&out, "The trail is intact.")
		}
		_, unwritten := io.WriteString(cmd.OutOrStdout(), out.String())
		return errors.Join(err, unwritten)
	})
}

// describeReach says what the verdict rests on, and what it leaves open.
func describeReach(out io.Writer, r audit.Report) {
	say := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(out, format+"\n", args...)
		}
	}
	at := func(t time.Time) string { return t.UTC().Format(time.RFC3339) }
	signed := !r.SignedSince.IsZero()
	say(r.Latest.Number > 0, "The latest checkpoint, of %s, is %s", at(r.LatestAt), r.Latest)
	say(signed, "Checkpoints have been signed since %s.", at(r.SignedSince))
	say(!signed, "No checkpoint is signed, so someone who can write to the database could have made the trail anew.")
	say(signed && !r.MixedUntil.IsZero(), "Until %s, older replicas may still add events without a key.", at(r.MixedUntil))
	say(r.Unkeyed > 0, "Hashed without a key: %s.", count(r.Unkeyed, "event"))
	say(r.Vouched > 0, "Hashed under a key that was dropped, and checked by their checkpoints: %s.", count(r.Vouched, "event"))
	say(r.Waiting > 0, "Waiting for the next checkpoint: %s.", count(r.Waiting, "confirmation"))
	say(r.Unanchored > 0, "The last events of %s could not be checked, because only the trail is still stored.", count(r.Unanchored, "confirmation"))
	say(!r.Horizon.IsZero(), "Retention may have removed the chains that ended before %s.", at(r.Horizon))
	for _, restored := range r.Restores {
		say(true, "The database was restored shortly before %s. What had happened since its backup is not in the trail.", at(restored))
	}
}
