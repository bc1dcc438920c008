package main

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/app/shop"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// owner is the database's owner, whom no trigger stops.
type owner struct {
	t    *testing.T
	conn *pgx.Conn
}

func (p *place) databaseURL() string {
	at := slices.IndexFunc(p.env, func(v string) bool { return strings.HasPrefix(v, "DATABASE_URL=") })
	return strings.TrimPrefix(p.env[at], "DATABASE_URL=")
}

func (p *place) owner() owner {
	conn, err := pgx.Connect(p.t.Context(), p.databaseURL())
	must(p.t, err)
	p.t.Cleanup(func() { _ = conn.Close(p.t.Context()) })
	o := owner{p.t, conn}
	o.run("SET session_replication_role = replica", "")
	return o
}

// run takes ID in the statements for the id.
func (o owner) run(statements, id string) {
	o.t.Helper()
	_, err := o.conn.Exec(o.t.Context(), strings.ReplaceAll(statements, "ID", "'"+id+"'"))
	must(o.t, err)
}

func (o owner) holds(condition string) (yes bool) {
	o.t.Helper()
	must(o.t, o.conn.QueryRow(o.t.Context(), "SELECT "+condition).Scan(&yes))
	return yes
}

// rehash gives a chain another approver, and then the hashes and the head that a bot without keys would have.
func (o owner) rehash(id string) {
	o.t.Helper()
	o.run(`UPDATE audit_events SET actor = 'http:user:eve' WHERE confirmation_id = ID AND seq = 2`, id)
	rows, _ := o.conn.Query(o.t.Context(), `SELECT confirmation_id, seq, at, kind, tool, actor, detail, hash FROM audit_events WHERE confirmation_id = $1 ORDER BY seq`, id)
	events, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (e state.AuditEvent, err error) {
		return e, row.Scan(&e.Confirmation, &e.Seq, &e.At, &e.Kind, &e.Tool, &e.Actor, (*[]byte)(&e.Detail), &e.Hash)
	})
	must(o.t, err)
	var hash []byte
	for _, event := range events {
		hash = audit.Hash(&keyring.Keyring{}, hash, event)
		o.run(fmt.Sprintf(`UPDATE audit_events SET hash = '\x%x' WHERE confirmation_id = ID AND seq = %d`, hash, event.Seq), id)
	}
	o.run(fmt.Sprintf(`UPDATE confirmation_statuses SET detail = detail::jsonb || jsonb_build_object('audit_hash', encode('\x%x', 'base64')) WHERE id = ID`, hash), id)
}

func (r *running) refund() string {
	id := r.card("sam", "1")
	r.call(http.StatusOK, "POST", "/v1/confirm", press("sam", id))
	return id
}

const (
	removeEvents       = "DELETE FROM audit_events WHERE confirmation_id = ID"
	removeConfirmation = "DELETE FROM confirmations WHERE id = ID; DELETE FROM confirmation_statuses WHERE id = ID; "
)

func withAndWithoutKeys(t *testing.T, test func(*testing.T, *place)) {
	t.Parallel()
	for name, keys := range map[string]string{"keys": keyring.Generate(), "no keys": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, shopPlace(t, shop.New(shopToken)).with("BOT_CREDENTIAL_KEYS="+keys))
		})
	}
}

func TestAuditVerifyFindsTampering(t *testing.T) {
	withAndWithoutKeys(t, func(t *testing.T, p *place) {
		r, o := p.run(), p.owner()
		cases := []struct{ statement, problem, id string }{
			{statement: "UPDATE audit_events SET actor = 'http:user:eve' WHERE confirmation_id = ID AND seq = 2", problem: "event 2 was altered"},
			{statement: removeEvents + " AND seq = 1", problem: "event 1 was removed"},
			{statement: removeEvents + " AND seq = 2", problem: "event 2 was removed"},
			{statement: removeEvents + " AND seq = 4", problem: "only 3 of its 4 events"},
			{statement: removeEvents, problem: "only 0 of its 4 events"},
			{statement: removeConfirmation + removeEvents + " AND seq > 2", problem: "only 2 of its 4 events"},
			{statement: removeConfirmation + removeEvents, problem: "only 0 of its 4 events"},
		}
		for i := range cases {
			cases[i].id = r.refund()
		}
		rehashed := r.refund()
		r.stop()
		out, _ := p.bot(0, "audit", "verify")
		contains(t, out, "32 events of 8 confirmations", "The trail is intact.")
		if strings.Contains(out, "Waiting") {
			t.Errorf("the bot made no checkpoint as it stopped:\n%s", out)
		}

		o.rehash(rehashed)
		wants := []string{rehashed + ": its events were altered and hashed again"}
		for _, c := range cases {
			o.run(c.statement, c.id)
			wants = append(wants, c.id+": "+c.problem)
		}
		o.run("DELETE FROM countersign_migrations WHERE version_id = 6 AND ID <> ''", rehashed)
		out, said := p.bot(1, "audit", "verify")
		contains(t, out, wants...)
		contains(t, said, "broken in 8 confirmations")
	})
}

func TestAuditVerifyTellsRetentionFromRemoval(t *testing.T) {
	withAndWithoutKeys(t, func(t *testing.T, p *place) {
		o := p.owner()
		// A bot prunes at its first sweep.
		prune := func(retention, until string) {
			p.write("bot.yaml", sampleShop(t)+"\nretention: "+retention+"\n")
			r := p.run()
			for deadline := time.Now().Add(patience); !o.holds(until); time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("nothing was pruned:\n%s", r.logged())
				}
			}
			r.stop()
		}
		r := p.run()
		r.refund()
		r.stop()
		prune("{audit: 1ms}", "NOT EXISTS (SELECT FROM audit_events)")
		out, _ := p.bot(0, "audit", "verify")
		contains(t, out, "0 events", "Retention may have removed", "The trail is intact.")

		p.write("bot.yaml", sampleShop(t))
		r = p.run()
		cut, removed := r.refund(), r.refund()
		r.stop()
		prune("{confirmations: 1ms}", "NOT EXISTS (SELECT FROM confirmations)")
		p.bot(0, "audit", "verify")
		o.run(removeEvents+" AND kind IN ('executing', 'succeeded')", cut)
		o.run(removeEvents, removed)
		out, _ = p.bot(1, "audit", "verify")
		contains(t, out, cut+": only 2 of its 4 events", removed+": only 0 of its 4 events")
	})
}

func TestAuditVerifyNeedsTheKeyAndTakesAnAnchor(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken)).with("BOT_CREDENTIAL_KEYS=" + keyring.Generate())
	r, o := p.run(), p.owner()
	o.run("CREATE TABLE saved AS SELECT signature FROM audit_signature", "")
	id := r.refund()
	logged := r.awaitLog(`msg="audit checkpoint" checkpoint=(\S+) chains=1`)[1]
	r.stop()

	readOnly := p.with("DATABASE_URL=" + p.databaseURL() + "&default_transaction_read_only=on")
	out, _ := readOnly.bot(0, "audit", "verify", "--checkpoint", logged)
	contains(t, out, "Checkpoints have been signed since", "The trail is intact.")
	printed := regexp.MustCompile(`(?m)^The latest checkpoint, of \S+, is (\S+)$`).FindStringSubmatch(out)[1]
	if out, _ := readOnly.bot(0, "audit", "export"); strings.Count(out, "\n") != 4 {
		t.Errorf("exported:\n%s", out)
	}
	for _, keys := range []string{"", keyring.Generate()} {
		out, said := p.with("BOT_CREDENTIAL_KEYS="+keys).bot(1, "audit", "verify")
		if contains(t, said, "cannot be checked", "BOT_CREDENTIAL_KEYS"); out != "" {
			t.Errorf("it claimed:\n%s", out)
		}
	}
	p.bot(2, "audit", "verify", "--checkpoint", printed[:20])

	o.run(removeConfirmation+removeEvents+"; DELETE FROM audit_checkpoints WHERE number > 1", id)
	out, said := p.bot(1, "audit", "verify")
	contains(t, out+said, "checkpoints: the newest checkpoint does not match the signature", "broken in its checkpoints")
	o.run("UPDATE audit_signature SET signature = (SELECT signature FROM saved)", "")
	p.bot(0, "audit", "verify")
	out, _ = p.bot(1, "audit", "verify", "--checkpoint", printed)
	contains(t, out, "put back to an earlier state")
}

func TestAuditCommandsRefuseADatabaseThatNoBotHasUsed(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	for _, command := range []string{"verify", "export"} {
		_, said := p.bot(1, "audit", command)
		contains(t, said, "no bot has used the database at DATABASE_URL")
	}
	if p.owner().holds("EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema())") {
		t.Error("tables were made")
	}
	p.bot(0, "migrate")
	_, said := p.bot(1, "audit", "verify")
	contains(t, said, "no bot has used")
}
