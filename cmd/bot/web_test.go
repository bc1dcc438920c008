package main

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign-bot/countersign/internal/app/shop"
)

func TestThePlaygroundEndsWithTheConversation(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	out, _ := p.bot(0, "demo")
	contains(t, out, "in your browser: http://127.0.0.1:")
	p.stdin = "/quit"
	out, _ = p.bot(0, "chat", "--web")
	contains(t, out, "in your browser: http://127.0.0.1:")
	if out, _ = p.bot(0, "chat"); strings.Contains(out, "browser") {
		t.Errorf("chat served a playground unasked:\n%s", out)
	}
	_, complaint := p.bot(2, "chat", "--web-address", "0.0.0.0:0")
	contains(t, complaint, "only on loopback")
}

func TestChatWebOutlastsPipedInputAndLeavesTheDatabaseAlone(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	p.write("bot.yaml", sampleShop(t)+`
  ping:
    description: Ping the shop.
    request: {api: shop, method: POST, path: /ping}
`)
	p.stdin = "list orders"
	r := &running{t: t, cmd: p.command("chat", "--web")}
	r.cmd.Stdout, r.cmd.Stderr = r, r
	must(t, r.cmd.Start())
	t.Cleanup(func() { _ = r.cmd.Process.Signal(syscall.SIGTERM) })
	r.url = r.awaitLog(`in your browser: (\S+)`)[1]
	r.awaitLog("Customer email")
	r.call(200, "POST", "api/act", `{"as":"http:user:fay","channel":"general","text":"/bot run ping"}`)
	for !strings.Contains(r.call(200, "GET", "api/messages?as=http:user:fay", ""), "Waiting for approval") {
		continue
	}
	r.stop()
	if trail, _ := p.bot(0, "audit", "export"); strings.Contains(trail, "ping") {
		t.Errorf("the playground's card is in the shared database:\n%s", trail)
	}
}

func TestRunServesTheOperatorViewOnlyWithItsOwnToken(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	off := p.run()
	id := off.card("sam", "600")
	off.call(http.StatusNotFound, "GET", "/ops/", "")
	off.stop()

	p.env = append(p.env, "BOT_OPERATOR_TOKEN="+hostToken)
	_, complaint := p.bot(1, "run", "--http", "127.0.0.1:0")
	contains(t, complaint, "must differ")

	p.env = append(p.env, "BOT_OPERATOR_TOKEN=operator-token")
	p.run().call(http.StatusUnauthorized, "GET", "/ops/", "")

	// The rig always sends hostToken, which is now the operator's alone.
	p.env = append(p.env, "BOT_OPERATOR_TOKEN="+hostToken, "BOT_HTTP_TOKEN=")
	on := p.run()
	contains(t, on.call(200, "GET", "/ops/", ""), id, "2 from finance")
	on.call(http.StatusNotFound, "POST", "/ops/api/act", `{"as":"http:user:fay"}`)
}
