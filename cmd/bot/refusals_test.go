package main

import (
	"slices"
	"testing"

	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

const otherBot = `version: 1
apis: {shop: {base_url: "${{ env.SHOP_URL }}"}}
tools:
  wipe: {description: Wipe it., request: {api: shop, method: POST, path: /wipe}, approval: {summary: Wipe}}
`

// with is the place with more variables, which win over its own.
func (p *place) with(env ...string) *place {
	return &place{t: p.t, dir: p.dir, env: slices.Concat(p.env, env)}
}

// bothRefuse checks that the doctor finds what stops `bot run`.
func (p *place) bothRefuse(words ...string) {
	p.t.Helper()
	out, _ := p.bot(1, "doctor")
	contains(p.t, out, words...)
	_, said := p.bot(1, "run", "--http", "127.0.0.1:0")
	contains(p.t, said, words...)
}

func wipingPlace(t *testing.T, env ...string) *place {
	api, _ := counting(t)
	p := newPlace(t, append(env, "SHOP_URL="+api, "SHOP_TOKEN="+shopToken, "BOT_HTTP_TOKEN="+hostToken)...)
	p.write("bot.yaml", otherBot)
	return p
}

func TestDoctorAndRunRefuseTheSameServers(t *testing.T) {
	t.Parallel()
	server, p := pgtest.Own(t), wipingPlace(t)
	at := func(url string) *place { return p.with("DATABASE_URL=" + url) }
	pgtest.Exec(t, server.URL, `CREATE SCHEMA approvals`)
	const schema = "&search_path=approvals"

	at(pgtest.Pooler(t, server.URL, "pool_mode = transaction")+schema).bothRefuse("transaction or statement mode", "pool_mode")
	pooled := pgtest.Pooler(t, server.URL)
	at(pooled+"&search_path=absent").bothRefuse("absent", "CREATE SCHEMA")
	out, _ := at(pooled+schema).bot(0, "doctor")
	contains(t, out, "schema approvals", "no tables yet")

	r := at(pooled + schema).run()
	r.call(200, "POST", "/v1/invoke", `{"user":"ada","session":"s","tool":"wipe"}`)
	r.stop()

	standby := pgtest.StandbyOf(t, server)
	at(standby.URL + schema).bothRefuse("read-only")
	out, _ = at(standby.URL+schema).bot(0, "audit", "export")
	contains(t, out, `"wipe"`)
	pgtest.SetReadOnly(t, server, true)
	at(server.URL + schema).bothRefuse("read-only")
	at(server.URL).bothRefuse("read-only") // Here there is still something to migrate.
}

func TestDoctorAndRunRefuseTheSameBots(t *testing.T) {
	t.Parallel()
	url, key := pgtest.URL(t), keyring.Generate()
	p := wipingPlace(t, "DATABASE_URL="+url, "BOT_CREDENTIAL_KEYS="+key)
	r := p.run()
	r.call(200, "POST", "/v1/invoke", `{"user":"ada","session":"s","tool":"wipe"}`)
	const row = `SELECT concat(xmin, bot) FROM bot`
	before := pgtest.Value[string](t, url, row)
	out, _ := p.with("BOT_CREDENTIAL_KEYS="+keyring.Generate()+","+key).bot(0, "doctor")
	contains(t, out, "belongs to this bot")

	p.write("bot.yaml", sampleShop(t))
	out, _ = p.bot(1, "doctor")
	contains(t, out, "no tool in common")
	r.stop()
	p.bot(0, "doctor")

	p.write("bot.yaml", "name: second\n"+otherBot)
	p.bothRefuse(`"default"`, `"second"`, "--rename second")
	p.write("bot.yaml", otherBot)
	p.with("BOT_CREDENTIAL_KEYS="+keyring.Generate()).bothRefuse("BOT_CREDENTIAL_KEYS", "lacks the key", "a second bot", "BOT_DATA_DIR")
	if after := pgtest.Value[string](t, url, row); after != before {
		t.Errorf("the owner's row went from %s to %s", before, after)
	}

	// The last release stored no check.
	pgtest.Exec(t, url, `UPDATE bot SET key_check = NULL`)
	p.bot(0, "doctor")
	p.with("BOT_CREDENTIAL_KEYS=").bothRefuse("BOT_CREDENTIAL_KEYS", "lacks the key")
}

func TestDoctorLooksIntoThePrivatePostgres(t *testing.T) {
	t.Parallel()
	p := wipingPlace(t, "BOT_DATA_DIR="+pgtest.Own(t).Dir)
	p.bot(0, "migrate", "--rename", "first")
	p.bothRefuse(`"first"`, `"default"`)
}
