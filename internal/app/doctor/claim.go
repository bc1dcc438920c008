package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// stored is what a starting bot is held against.
type stored struct {
	// owner is empty until a bot has started.
	owner    string
	keyCheck []byte
	// running are the tools of each replica that is alive.
	running [][]string
	// sealed stands in for the key check, in a database from before there was one.
	sealed [][]byte
}

// checkClaim says whether a bot of this configuration and these keys would be let in.
func checkClaim(ctx context.Context, conn *pgx.Conn, declared *catalog.Catalog) (findings []Finding) {
	found, err := readStored(ctx, conn)
	if err != nil {
		return []Finding{{Subject: "owner", Problem: err.Error(), Advice: "Let this database user read and write the bot's tables."}}
	}
	if found.owner != "" {
		findings = append(findings, found.checkOwner(declared))
	}
	// Keys that cannot be parsed have a finding already.
	if keys, err := keyring.Parse(app.Getenv("BOT_CREDENTIAL_KEYS")); err == nil && !found.opensWith(keys) {
		findings = append(findings, Finding{
			Subject: "BOT_CREDENTIAL_KEYS", Problem: "It lacks the key that this database is encrypted with.",
			Advice: "If this is a second bot, give it its own BOT_DATA_DIR or schema. " +
				"Otherwise put that key back. If it is lost, `bot migrate --forget-keys` gives up the open cards and the personal tokens.",
		})
	}
	return findings
}

func (s stored) checkOwner(declared *catalog.Catalog) Finding {
	const apart = "Give each bot a database or a schema of its own"
	unrelated := func(tools []string) bool {
		if len(declared.Tools) == 0 {
			return !slices.Contains(tools, "") // That is how a replica says that it has none.
		}
		return !slices.ContainsFunc(declared.Tools, func(tool *catalog.Tool) bool { return slices.Contains(tools, tool.Name) })
	}
	switch {
	case s.owner != declared.Name:
		return Finding{
			Subject: "owner", Problem: fmt.Sprintf("The database belongs to the bot %q, and this configuration's name is %q.", s.owner, declared.Name),
			Advice: fmt.Sprintf("%s or, if it is the same bot, run `bot migrate --rename %s`.", apart, declared.Name),
		}
	case s.owner == state.DefaultName && slices.ContainsFunc(s.running, unrelated):
		return Finding{
			Subject: "owner", Problem: "Another bot that has no name is running on the database, and has no tool in common with this one.",
			Advice: apart + ", or stop the other if this one replaces it.",
		}
	}
	return Finding{Subject: fmt.Sprintf("the database belongs to this bot, %q", s.owner)}
}

func (s stored) opensWith(keys *keyring.Keyring) bool {
	if s.keyCheck != nil {
		return keys.Passes(s.keyCheck)
	}
	return len(s.sealed) == 0 || slices.ContainsFunc(s.sealed, keys.HasKeyFor)
}

func readStored(ctx context.Context, conn *pgx.Conn) (s stored, err error) {
	err = unlessMissing(conn.QueryRow(ctx, `
		SELECT coalesce(name, ''), key_check,
		       (SELECT json_agg(tools) FROM replicas WHERE tools IS NOT NULL AND seen_at > now() - interval '5 seconds')
		FROM bot`).Scan(&s.owner, &s.keyCheck, &s.running))
	if err != nil || s.keyCheck != nil {
		return s, err
	}
	err = unlessMissing(conn.QueryRow(ctx, `
		SELECT ARRAY(SELECT token FROM credentials) || ARRAY(
		    SELECT proposal FROM confirmations JOIN confirmation_statuses USING (id) WHERE NOT finished AND phase = 'pending' ORDER BY id DESC LIMIT 20)`,
	).Scan(&s.sealed))
	return s, err
}

// unlessMissing forgives a table that no migration has made yet.
func unlessMissing(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return nil
	}
	return err
}
