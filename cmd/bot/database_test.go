package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func TestMigrateMakesTheTablesThatDoctorLooksFor(t *testing.T) {
	t.Parallel()
	api, _ := counting(t)
	database := pgtest.URL(t)
	p := newPlace(t, "SHOP_URL="+api, "SHOP_TOKEN="+shopToken, "DATABASE_URL="+database)
	p.write("bot.yaml", sampleShop(t))
	says := func(code int, command, want string) {
		t.Helper()
		out, said := p.bot(code, command)
		contains(t, out+said, want)
	}
	conn, err := pgx.Connect(t.Context(), database)
	must(t, err)
	defer conn.Close(t.Context())
	alter := func(sql string) {
		t.Helper()
		_, err := conn.Exec(t.Context(), sql)
		must(t, err)
	}

	for range 2 { // The first look must not have made them.
		says(0, "doctor", "no tables yet")
	}
	for range 2 {
		says(0, "migrate", "The tables are up to date in the database at DATABASE_URL.")
	}
	says(0, "doctor", "the tables are up to date")

	alter(`DELETE FROM countersign_migrations WHERE version_id > 1`)
	says(0, "doctor", "from an earlier release")
	alter(`INSERT INTO countersign_migrations (version_id, is_applied) VALUES (9999, true)`)
	says(1, "doctor", "A later release")
	says(1, "migrate", "upgrade the program")
}

func TestAClosedPipeLeavesNoPostgresBehind(t *testing.T) {
	t.Parallel()
	pgtest.URL(t) // Skips where none is installed.
	data := t.TempDir()
	p := newPlace(t, "BOT_DATA_DIR="+data)
	reader, writer, err := os.Pipe()
	must(t, errors.Join(err, reader.Close()))
	defer writer.Close()
	var said strings.Builder
	cmd := p.command("audit", "export", "--format", "csv")
	cmd.Stdout, cmd.Stderr = writer, &said
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != exitFailure {
		t.Errorf("it ended with %v", err)
	}
	if want := "DATABASE_URL is not set, so this is the trail of the private Postgres in " + data + ".\n"; said.String() != want {
		t.Errorf("it said %q", said.String())
	}
	if _, err := os.Stat(filepath.Join(data, "postgres", "postmaster.pid")); err == nil {
		t.Error("the private Postgres is still running")
		p.bot(0, "migrate") // Adopts and stops it.
	}
}

// hidePostgres runs the place's commands in a mount namespace where the server's folders are empty.
func (p *place) hidePostgres() {
	const script = `for dir in /usr/lib/postgresql /usr/pgsql-* /usr/libexec/postgresql* /usr/local/pgsql; do
	[ ! -d "$dir" ] || mount -t tmpfs none "$dir" || exit
done
PATH= exec "$@"`
	p.wrapper = []string{"unshare", "--map-root-user", "--mount", "/bin/sh", "-c", script, "sh"}
	if out, err := exec.CommandContext(p.t.Context(), p.wrapper[0], append(p.wrapper[1:], "/bin/sh", "-c", ":")...).CombinedOutput(); err != nil {
		p.t.Skipf("no private mount namespace can be made here: %v %s", err, out)
	}
}

func TestWithNoPostgresInstalled(t *testing.T) {
	t.Parallel()
	api, _ := counting(t)
	p := newPlace(t, "SHOP_URL="+api, "SHOP_TOKEN="+shopToken)
	p.hidePostgres()
	p.write("bot.yaml", sampleShop(t))
	const inMemory = "State is kept in memory, because no Postgres is installed. It is gone when you leave."

	p.stdin = "refund an order\nada@example.com\n20\n1\n/approve\n"
	out, _ := p.bot(0, "demo")
	contains(t, out, inMemory, "Refunded: 20")

	p.stdin = "/run\n"
	out, _ = p.bot(0, "chat")
	contains(t, out, inMemory, "Refund an order")

	for _, line := range []string{"run --http 127.0.0.1:0", "migrate", "audit verify", "doctor"} {
		out, said := p.bot(1, strings.Fields(line)...)
		contains(t, strings.ToLower(out+said), "install", "set database_url")
	}
}
